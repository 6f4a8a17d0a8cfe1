"""Serving the per-state models of Galdo Seara and de Carvalho, without scikit-learn."""

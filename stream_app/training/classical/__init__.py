"""Training the per-state models of Galdo Seara and de Carvalho, with scikit-learn."""

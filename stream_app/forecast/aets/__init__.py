"""Serving the auto-encoded transition system of Ni et al., without torch."""

"""Training the auto-encoded transition system of Ni et al. The only code that needs torch."""

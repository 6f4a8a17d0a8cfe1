"""Measuring predictors on cases that they have not seen, always beside baselines."""

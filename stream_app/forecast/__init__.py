"""Features, the predictors' inference and the bundle format."""

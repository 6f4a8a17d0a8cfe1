"""Serving the auto-encoded transition system of Ni et al., with numpy alone."""

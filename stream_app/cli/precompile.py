"""`python -m stream_app.cli.precompile`: fill numba's cache, as part of an installation."""

from importlib import import_module
from pkgutil import walk_packages

from stream_app import engine, forecast

if __name__ == "__main__":
    # A predictor is imported only once a bundle names it.
    for package in (engine, forecast):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)

"""Fitting `aets`, with one setting or with a search."""

from dataclasses import asdict
from importlib.util import find_spec

from stream_app.errors import InputError
from stream_app.forecast.aets.network import Aets
from stream_app.progress import task
from stream_app.training.aets.settings import RANGES, Settings, alternatives
from stream_app.training.material import Material

if not find_spec("torch"):
    raise InputError("training `aets` needs PyTorch: install the extra with `pip install 'casecast[aets]'`")

from stream_app.training.aets.network import Network, train_network


def fit_aets(material: Material) -> Aets:
    """`options["aets"]` may hold fields of `Settings`."""
    settings = Settings(**material.options.get("aets", {}))
    network = train_network(material, settings)
    if material.options.get("search"):
        settings, network = _search(material, settings, network)
    material.notes["aets"] = asdict(settings)
    return network.export()


def _search(material: Material, settings: Settings, best: Network) -> tuple[Settings, Network]:
    """One setting at a time, keeping the best of each: 15 more networks, where the whole grid has 900."""
    with task("Searching settings", total=sum(len(values) - 1 for values in RANGES.values())) as advance:
        for name in RANGES:
            for candidate in list(alternatives(settings, name)):
                network = train_network(material, candidate)
                if network.error < best.error:
                    settings, best = candidate, network
                advance(1)
    return settings, best

"""Fitting `aets`, with one setting or with a search."""

from dataclasses import asdict

from stream_app.errors import InputError
from stream_app.forecast.aets.network import Aets
from stream_app.progress import task
from stream_app.training.aets.settings import RANGES, Settings, alternatives
from stream_app.training.material import Material

try:
    from stream_app.training.aets.network import Network, train_network
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    raise InputError("training `aets` needs PyTorch: run `pip install 'casecast[aets]'`") from None


def fit_aets(material: Material) -> Aets:
    """`options["aets"]` may hold fields of `Settings`."""
    settings = Settings(**material.options.get("aets", {}))
    network = train_network(material, settings)
    if material.options.get("search"):
        settings, network = _search(material, settings, network)
    material.notes["aets"] = asdict(settings)
    return network.export()


def _search(material: Material, settings: Settings, best: Network) -> tuple[Settings, Network]:
    """One setting at a time, keeping the best of each: 16 more networks, where the whole grid has 1,800."""
    with task("Searching settings", total=sum(len(values) - 1 for values in RANGES.values())) as advance:
        for name in RANGES:
            for candidate in list(alternatives(settings, name)):
                network = train_network(material, candidate)
                if network.error < best.error:
                    settings, best = candidate, network
                advance(1)
    return settings, best

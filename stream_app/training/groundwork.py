"""What the trees for time and lateness start from: the states' own figures, and features in bins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Binning, Table
from stream_app.forecast.boosted import table_of
from stream_app.forecast.features import Features, category_sizes
from stream_app.forecast.predictors import Floats
from stream_app.forecast.waits import MIDDLE, Waits
from stream_app.training.average import members
from stream_app.training.binning import learn_binning
from stream_app.training.examples import Examples
from stream_app.training.material import Material, events_of
from stream_app.training.sampling import recency
from stream_app.training.waits import fit_waits

_MILD_HALF_LIFE = 0.5
_SHORT_HALF_LIVES = (0.3, 0.1, 0.03)
_DRIFT_GAIN = 0.15  # a smaller change is as likely to be undone as to last
_NEGLIGIBLE = 0.01
_SHORTEST_FOR_TREES = 0.2


class Memory(NamedTuple):
    half_life: float | None = None
    """Of a case's weight, as a share of the cases. None if all count alike."""
    drifting: bool = False

    def weights(self, included: NDArray[np.bool_]) -> Floats:
        """For trees, which need more cases than a median does."""
        return recency(included, self.half_life and max(self.half_life, _SHORTEST_FOR_TREES))


class Groundwork:
    def __init__(self, material: Material) -> None:
        self.material = material
        self.features = Features(material.process.timezone)
        self._events = events_of(material.examples)
        self._members = list(members(self._events, material.states))

    def waits(self, included: NDArray[np.bool_], memory: Memory) -> Waits:
        return fit_waits(self._events, self._members, recency(included, memory.half_life))

    def table(self, examples: Examples, waits: Waits) -> Table:
        return table_of(examples.moments, self.features, waits)

    def binning(self, table: Table, examples: Examples) -> Binning:
        sizes = category_sizes(examples.moments.vocabulary, self.material.states.head_count)
        return learn_binning(table, sizes, np.sqrt(examples.remaining), examples.case)

    def choose_memory(self) -> Memory:
        """By how well the states' own medians do with it on the validation cases."""
        held_out = events_of(self.material.validation)
        earlier = self.material.taught & ~self.material.held_out

        def error(half_life: float | None) -> float:
            waits = fit_waits(self._events, self._members, recency(earlier, half_life))
            return float(np.abs(waits.outlook(held_out.moments)[MIDDLE] - held_out.remaining).mean())

        errors = {half_life: error(half_life) for half_life in _SHORT_HALF_LIVES}
        least, unweighted = min(errors.values()), error(None)
        if least < (1 - _DRIFT_GAIN) * unweighted:
            longest = next(life for life in errors if errors[life] <= (1 + _NEGLIGIBLE) * least)
            return Memory(longest, drifting=True)
        return Memory(_MILD_HALF_LIFE if least < (1 - _NEGLIGIBLE) * unweighted else None)

"""What trees know of a moment.

No feature is a date, so none can learn where a file ends. `vintage` is 1 for every case that is forecast.
Training may give older cases less, so that trees can set aside what no longer holds.
"""

from dataclasses import dataclass

import numpy as np

from stream_app.forecast.binning import Table
from stream_app.forecast.clock import idle_seconds, share_used, slack_seconds
from stream_app.forecast.moments import Moments
from stream_app.forecast.parts import Part
from stream_app.forecast.vocabulary import FIRST_CODE, Vocabulary
from stream_app.process.event import LIFECYCLES
from stream_app.process.local_time import local_millis
from stream_app.process.times import DAY, SECOND

MOST_COUNTS = 64  # of the commonest activities
_STEPS = 4
_GAPS = 2
_COPIED = ("seq", "steps", "running", "phase", "allowed", "outcome", "head")
_WEEK = 7 * DAY
_MONDAY = 4 * DAY  # the first after 1970 began

NAMES = (
    *("base_low", "base_middle", "base_high", "moved_on", "base_risk"),
    *("share_used", "slack", "idle", "elapsed", "elapsed_at_event"),
    *("week_now", "week_of_event", "day_now", "vintage"),
    *(f"gap_{number}" for number in range(1, _GAPS + 1)),
    *("worked", "repeats"),
    *_COPIED,
    *("activity", "lifecycle"),
    *(f"step_{number}" for number in range(_STEPS)),
)
"""Then come the attributes, and how often each activity has occurred."""
AT = {name: place for place, name in enumerate(NAMES)}


@dataclass(frozen=True)
class Features(Part):
    timezone: str

    def __call__(self, moments: Moments) -> Table:
        """The `base_` features and `moved_on` are left at 0, for the predictor that has them."""
        rows, trail = moments.rows, moments["trail"]
        values, counts = rows["values"], rows["counts"][:, FIRST_CODE : FIRST_CODE + MOST_COUNTS]
        table = np.zeros((len(NAMES) + values.shape[1] + counts.shape[1], len(rows)), np.float32)
        times = np.array([rows["as_of"], rows["last"]])
        table[AT["idle"]] = moments.derived(idle_seconds)
        table[AT["elapsed"] : AT["week_now"]] = (times - rows["started"]) / SECOND
        table[AT["share_used"]] = moments.derived(share_used)
        table[AT["slack"]] = moments.derived(slack_seconds)
        in_week = (local_millis(times, self.timezone) - _MONDAY) % _WEEK
        table[AT["week_now"] : AT["day_now"]] = in_week
        table[AT["day_now"]] = in_week[0] % DAY
        table[AT["vintage"]] = 1
        when = trail["time"].T[: _GAPS + 1]
        table[AT["gap_1"] : AT["worked"]] = np.where(when[1:] == 0, -1, when[:-1] - when[1:])
        latest, steps = trail[:, 0], rows["path"][:, :_STEPS].T
        table[AT["worked"]] = latest["worked"]
        table[AT["repeats"]] = rows["counts"][np.arange(len(rows)), steps[0]]
        for name in _COPIED:
            table[AT[name]] = rows[name]
        table[AT["activity"]] = moments.vocabulary.codes_of_keys(latest["key"])
        table[AT["lifecycle"]] = latest["lifecycle"]
        table[AT["step_0"] : len(NAMES)] = steps
        table[len(NAMES) : len(NAMES) + values.shape[1]] = values.T
        table[len(NAMES) + values.shape[1] :] = counts.T
        return table


def category_sizes(vocabulary: Vocabulary, heads: int) -> dict[int, int]:
    """The features that are codes, and how many codes each has."""
    sizes = dict.fromkeys(range(AT["activity"], len(NAMES)), FIRST_CODE + len(vocabulary.activities))
    sizes |= {AT["head"]: heads, AT["lifecycle"]: len(LIFECYCLES)}
    attributes = enumerate(vocabulary.categories.values(), len(NAMES))
    return sizes | {place: FIRST_CODE + len(names) for place, names in attributes}

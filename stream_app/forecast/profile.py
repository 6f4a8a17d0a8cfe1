"""A case in one model's terms, kept up to date so that a moment costs the same however long the case is."""

from array import array
from collections.abc import Mapping
from math import nan

from msgspec import Struct

from stream_app.forecast.moments import MAX_COUNT, PATH_BYTES, PATH_CODE
from stream_app.forecast.state_index import Position, StateIndex
from stream_app.forecast.vocabulary import ABSENT, FIRST_CODE, UNSEEN, Vocabulary, codes_of
from stream_app.process.case import Case
from stream_app.process.event import Value


class Profile(Struct, gc=False):
    """Everything beside `case` follows from it, and is never stored."""

    case: Case
    position: Position
    path: bytes
    counts: bytearray
    values: "array[float]"


class Profiler:
    def __init__(self, vocabulary: Vocabulary, states: StateIndex) -> None:
        self._locate = states.locate
        self._codes = vocabulary.activity_codes
        self._packed = [PATH_CODE.pack(code) for code in range(FIRST_CODE + len(self._codes))]
        self._blank = array("f", [ABSENT] * len(vocabulary.categories) + [nan] * len(vocabulary.numbers))
        self._places: dict[str, tuple[int, Mapping[Value, int] | None]] = {
            name: (
                place,
                dict(codes_of(vocabulary.categories[name]).items())
                if name in vocabulary.categories
                else None,
            )
            for place, name in enumerate(vocabulary.attributes)
        }

    def profile(self, case: Case) -> Profile:
        code = self._codes.get
        counts = bytearray(len(self._packed))
        for activity, count in case.path.counts.items():
            place = code(activity, UNSEEN)
            count += counts[place]
            counts[place] = count if count < MAX_COUNT else MAX_COUNT
        path = b"".join([self._packed[code(activity, UNSEEN)] for activity in reversed(case.path.recent)])
        profile = Profile(case, self._locate(case.path), path, counts, self._blank[:])
        self.note_attributes(profile, case.attributes)
        return profile

    def note_step(self, profile: Profile) -> None:
        """Catch up with the one activity that has just moved the case."""
        code = self._codes.get(profile.case.activity, UNSEEN)
        if profile.counts[code] < MAX_COUNT:
            profile.counts[code] += 1
        profile.path = (self._packed[code] + profile.path)[:PATH_BYTES]
        profile.position = self._locate(profile.case.path)

    def note_attributes(self, profile: Profile, attributes: Mapping[str, Value]) -> None:
        for name, value in attributes.items():
            if name in self._places:
                place, categories = self._places[name]
                if categories is not None:
                    profile.values[place] = categories.get(value, UNSEEN)
                elif not isinstance(value, str):  # text here was stored under another bundle
                    profile.values[place] = value

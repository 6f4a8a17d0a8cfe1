"""The activities, categories and outcomes that a model knows, and the numbers that stand for them."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from stream_app.process.case import activity_key

ABSENT = 0
UNSEEN = 1
FIRST_CODE = 2


def codes_of(names: tuple[str, ...]) -> dict[str, int]:
    return {name: code for code, name in enumerate(names, FIRST_CODE)}


class Vocabulary(Struct, dict=True):
    """Activities and each attribute's values are listed commonest first, and coded from `FIRST_CODE`."""

    activities: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]
    numbers: tuple[str, ...]
    classes: tuple[str, ...]
    """The outcomes, coded from 0."""

    @property
    def attributes(self) -> tuple[str, ...]:
        """In the order of a moment's `values`."""
        return (*self.categories, *self.numbers)

    @cached_property
    def activity_codes(self) -> dict[str, int]:
        return codes_of(self.activities)

    def codes_of_keys(self, keys: NDArray[np.uint32]) -> NDArray[np.uint16]:
        """Activity codes for the keys in a trail."""
        known, codes = self._key_table
        places = known.searchsorted(keys, side="right") - 1
        return np.where(known[places] == keys, codes[places], UNSEEN)

    @cached_property
    def _key_table(self) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
        table = {activity_key(name): code for name, code in self.activity_codes.items()} | {0: ABSENT}
        keys = sorted(table)
        return np.array(keys, dtype=np.uint32), np.array([table[key] for key in keys], dtype=np.uint16)

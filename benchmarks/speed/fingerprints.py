"""Checking that two sets of records are equal, in whatever order, without keeping them."""

from array import array
from collections.abc import Iterable

import numpy as np
from xxhash import xxh3_64_intdigest


class WrongOutputError(Exception):
    pass


class Fingerprints:
    """A 64-bit hash of each record's key and value."""

    def __init__(self) -> None:
        self._hashes = array("Q")

    def __len__(self) -> int:
        return len(self._hashes)

    def add(self, records: Iterable[tuple[bytes, bytes]]) -> None:
        self._hashes.extend(map(xxh3_64_intdigest, map(b"\n".join, records)))

    def check(self, records: Iterable[tuple[bytes, bytes]], what: str) -> None:
        found = Fingerprints()
        found.add(records)
        ours, theirs = np.sort(self._hashes), np.sort(found._hashes)
        if not np.array_equal(ours, theirs):
            missing, strange = np.setdiff1d(ours, theirs).size, np.setdiff1d(theirs, ours).size
            counts = f"expected {ours.size:,} records, found {theirs.size:,}"
            raise WrongOutputError(f"{what}: {counts}; {missing:,} missing, {strange:,} unexpected")

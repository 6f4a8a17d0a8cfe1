"""The partition on which a case lives: murmur2 of its id, as Kafka's Java client places a key."""

from collections.abc import Sequence

import numba
import numpy as np
from numpy.typing import NDArray

_SEED = 0x9747B28C
_MIX = 0x5BD1E995
_WORD = 0xFFFFFFFF


def homes(keys: Sequence[bytes], partitions: int) -> NDArray[np.int64]:
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    hashes: NDArray[np.int64] = _murmur2(np.frombuffer(b"".join(keys), np.uint8), lengths)
    return (hashes & 0x7FFFFFFF) % partitions


@numba.njit(cache=True)
def _murmur2(joined: NDArray[np.uint8], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    hashes = np.empty(len(lengths), np.int64)
    start = 0
    for index, length in enumerate(lengths):
        value = _SEED ^ length
        for at in range(start, start + length, 4):
            size = min(4, start + length - at)
            word = np.int64(0)
            for byte in range(size):
                word |= np.int64(joined[at + byte]) << 8 * byte
            if size == 4:
                word = word * _MIX & _WORD
                value = (value * _MIX ^ (word ^ word >> 24) * _MIX) & _WORD
            else:
                value = (value ^ word) * _MIX & _WORD
        value = (value ^ value >> 13) * _MIX & _WORD
        hashes[index] = value ^ value >> 15
        start += length
    return hashes

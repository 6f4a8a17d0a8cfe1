"""The partition on which a case lives: murmur2 of its id, as Kafka's Java client places a key."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_SEED = np.uint32(0x9747B28C)
_MIX = np.uint32(0x5BD1E995)


def homes(keys: Sequence[bytes], partitions: int) -> NDArray[np.uint32]:
    lengths = np.fromiter(map(len, keys), np.uint32, len(keys))
    whole_words = lengths >> 2
    # A row of words for each key. Zeros fill it up, so the word after the whole ones is the key's tail.
    width = int(whole_words.max(initial=0)) + 1
    words = np.array(keys, f"S{4 * width}").view("<u4").reshape(-1, width)
    mixed = words * _MIX
    mixed = (mixed ^ mixed >> 24) * _MIX
    hashes = lengths ^ _SEED
    for column in range(width - 1):
        hashes = np.where(whole_words > column, hashes * _MIX ^ mixed[:, column], hashes)
    hashes = np.where(lengths & 3, (hashes ^ words[np.arange(len(keys)), whole_words]) * _MIX, hashes)
    hashes = (hashes ^ hashes >> 13) * _MIX
    return ((hashes ^ hashes >> 15) & 0x7FFFFFFF) % np.uint32(partitions)

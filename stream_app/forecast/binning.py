"""Features as bytes, so that every split of a tree is one comparison."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_app.compiled.kernels import ByteMatrix, Bytes, Float32Matrix, Float32s, Int32Matrix, kernel
from stream_app.forecast.parts import Part

Table = NDArray[np.float32]
Bins = NDArray[np.uint8]
"""Both by feature and row."""

CATEGORY = -1


@dataclass(frozen=True, eq=False)
class Binning(Part):
    """A number's bin is how many edges it reaches, so 0 if it is missing. A category's is looked up."""

    columns: NDArray[np.int32]
    """For each: its feature, its number of edges or else `CATEGORY`, and where those or its codes start."""
    edges: NDArray[np.float32]
    ranks: NDArray[np.uint8]

    def bins(self, table: Table) -> Bins:
        bins = np.zeros((len(self.columns), table.shape[1]), np.uint8)
        _fill(table, self.columns, self.edges, self.ranks, bins)
        return bins


@kernel
def _fill(
    table: Float32Matrix, columns: Int32Matrix, edges: Float32s, ranks: Bytes, bins: ByteMatrix
) -> None:
    for column in range(len(columns)):
        feature, start = np.uint32(columns[column, 0]), columns[column, 2]
        if columns[column, 1] == CATEGORY:
            for row in range(table.shape[1]):
                bins[column, row] = ranks[np.uint32(start + np.int32(table[feature, row]))]
        for place in range(columns[column, 1]):
            edge = edges[start + place]
            for row in range(table.shape[1]):
                bins[column, row] += table[feature, row] >= edge

"""A layer's sums, a moment at a time: BLAS would round differently as the size of the batch changed.

Both loops take four inputs at once, which quarters the writes.
"""

import numpy as np

from stream_app.compiled.kernels import Float32Cube, Float32Matrix, Int16Matrix, Int32s, fused_kernel, kernel


@kernel
def add_rows(blocks: Int16Matrix, weights: Float32Matrix, total: Float32Matrix) -> None:
    """A one-hot block times a matrix is one of its rows. Row 0 is zeros, and fills up the last four."""
    count = len(blocks)
    for moment in range(len(total)):
        for block in range(0, count, 4):
            first = np.uint16(blocks[block, moment])
            second = np.uint16(blocks[block + 1, moment] if block + 1 < count else 0)
            third = np.uint16(blocks[block + 2, moment] if block + 2 < count else 0)
            fourth = np.uint16(blocks[block + 3, moment] if block + 3 < count else 0)
            for unit in range(total.shape[1]):
                pair = weights[first, unit] + weights[second, unit]
                total[moment, unit] += pair + (weights[third, unit] + weights[fourth, unit])


@fused_kernel
def add_products(signal: Float32Matrix, weights: Float32Cube, heads: Int32s, total: Float32Matrix) -> None:
    """Each moment's signal times its head's matrix."""
    inputs, units = weights.shape[1:]
    for moment in range(len(total)):
        head = np.uint32(heads[moment])
        for four in range(inputs // 4):
            at = 4 * four
            first, second = signal[moment, at], signal[moment, at + 1]
            third, fourth = signal[moment, at + 2], signal[moment, at + 3]
            for unit in range(units):
                pair = first * weights[head, at, unit] + second * weights[head, at + 1, unit]
                rest = third * weights[head, at + 2, unit] + fourth * weights[head, at + 3, unit]
                total[moment, unit] += pair + rest
        for at in range(inputs - inputs % 4, inputs):
            for unit in range(units):
                total[moment, unit] += signal[moment, at] * weights[head, at, unit]

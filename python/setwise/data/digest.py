"""Digests of inputs, by which a result records what it was made from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 256


def digest(*arrays: NDArray[Any], columns: NDArray[Any] | slice = slice(None)) -> str:
    """A 128-bit XXH3 of numbers and text, the same for any layout in memory.

    Of a matrix, only `columns` count.
    """
    import xxhash

    state = xxhash.xxh3_128()
    for values in arrays:
        is_matrix = values.ndim == 2
        shape = (len(values), values[:0, columns].shape[1]) if is_matrix else values.shape
        state.update(str(shape).encode())
        if values.dtype == object:
            state.update("\0".join(values.tolist()).encode(errors="replace"))
        elif is_matrix:
            for start in range(0, len(values), _ROWS_AT_ONCE):
                rows = values[start : start + _ROWS_AT_ONCE]
                rows = rows[:, columns] if isinstance(columns, slice) else rows.take(columns, 1)
                state.update(np.ascontiguousarray(rows).data)
        else:
            state.update(np.ascontiguousarray(values).data)
    return state.hexdigest()

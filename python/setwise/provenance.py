"""What a result records of how it was made."""

from typing import Any

import numpy as np
import pandas as pd

from setwise import _core


def digest(*arrays: np.ndarray[Any, Any]) -> str:
    """A 128-bit XXH3 of numbers and text, the same for any layout in memory."""
    import xxhash

    state = xxhash.xxh3_128()
    for values in arrays:
        state.update(str(values.shape).encode())
        if values.dtype == object:
            state.update("\0".join(values.tolist()).encode(errors="replace"))
        elif values.ndim == 2:
            for start in range(0, len(values), 256):
                state.update(np.ascontiguousarray(values[start : start + 256]).data)
        else:
            state.update(np.ascontiguousarray(values).data)
    return state.hexdigest()


def params(settings: dict[str, Any], **inputs: str) -> dict[str, Any]:
    """`settings`, with the versions that ran and the digests of the inputs."""
    versions = {"setwise": _core.VERSION, "numpy": np.__version__, "pandas": pd.__version__}
    return {**settings, "versions": versions, "digests": inputs}


def set_settings(sets: Any, min_size: int, max_size: int) -> dict[str, Any]:
    """The settings that every analysis of gene sets records."""
    return {"min_size": int(min_size), "max_size": int(max_size), "sets_source": dict(sets.source)}


def way_in(id_map: Any, **choices: Any) -> dict[str, Any]:
    """How the data was read. The id map's path stays out of what may be shared."""
    return {"id_map": id_map is not None, **{k: v and str(v) for k, v in choices.items()}}

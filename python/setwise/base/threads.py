"""The threads and vector instructions that the Rust core works with."""

import os
from collections.abc import Callable

from setwise import _core
from setwise.base import checks


def new_runner(
    threads: int | None = None, progress: Callable[[int], None] | None = None
) -> _core.Runner:
    """With the processor's widest vector instructions, unless SETWISE_SIMD names others."""
    available = _core.instruction_sets()
    chosen = os.environ.get("SETWISE_SIMD") or available[0]
    return _core.Runner(threads, checks.choice("SETWISE_SIMD", chosen, available), progress)

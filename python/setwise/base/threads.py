"""The threads and vector instructions that the Rust core works with."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from setwise import _core
from setwise.base import checks

_turn = Lock()
#: One for each call that is under way. The first holds NumPy's own setting.
_limits: list[Any] = []


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """After even a small product, NumPy's other threads would spin on the cores that Rust needs."""
    with _turn:
        _limits.append(_blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _turn:
            _limits.pop().restore_original_limits()


def new_runner(
    threads: int | None = None, progress: Callable[[int], None] | None = None
) -> _core.Runner:
    """With the processor's widest vector instructions, unless SETWISE_SIMD names others."""
    available = _core.instruction_sets()
    chosen = os.environ.get("SETWISE_SIMD") or available[0]
    return _core.Runner(threads, checks.choice("SETWISE_SIMD", chosen, available), progress)

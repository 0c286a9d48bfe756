"""Where a call's work runs, and how its progress shows."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event, Lock
from typing import Any, Self

from setwise import _core
from setwise.base.arrays import Integers, divide_rounding_up
from setwise.base.threads import new_runner
from setwise.engine import cluster

_QUIET_SECONDS = 1.0
_MOST_SHARDS = 256
#: Each shard uses all the threads in the core, so few are needed to keep those busy.
_AT_ONCE = 3


class _Bar:
    """A progress bar that appears, and costs an import, only once the work has run for a moment."""

    def __init__(self, progress: bool | None) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._wanted = watched if progress is None else progress
        self._due = time.monotonic() + (0 if progress else _QUIET_SECONDS)
        self._shown: Any = None
        self._stage: tuple[str, int | None] | None = None
        self._done, self._turn = 0, Lock()

    def start(self, label: str, total: int | None) -> None:
        self.close()
        self._stage, self._done = (label, total), 0

    def advance(self, units: int) -> None:
        with self._turn:
            self._advance(units)

    def _advance(self, units: int) -> None:
        if self._shown is not None:
            self._shown.update(units)
            return
        self._done += units
        if self._wanted and self._stage and time.monotonic() >= self._due:
            from tqdm import tqdm

            label, total = self._stage
            self._shown = tqdm(desc=label, total=total, initial=self._done, unit="", leave=False)

    def close(self) -> None:
        if self._shown is not None:
            self._shown.close()
        self._shown = self._stage = None


class Work:
    """The threads, progress bar and executor of one call."""

    def __init__(
        self, threads: int | None = None, progress: bool | None = False, executor: object = None
    ) -> None:
        self.threads = threads
        self.bar = _Bar(progress)
        self.runner = new_runner(self.threads, self.bar.advance)
        self.cluster = None if executor is None else cluster.Cluster(executor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
        if self.cluster:
            self.cluster.close()

    def split[Units: (range, list[Any], Integers)](self, units: Units, least: int) -> list[Units]:
        """One shard, or for an executor many of `least` units or more."""
        count = len(units)
        size = max(least, divide_rounding_up(count, _MOST_SHARDS)) if self.cluster else count
        return [units[start : start + size] for start in range(0, count, size)]

    def map[Payload, Shard, Part](
        self,
        function: Callable[[Payload, _core.Runner, Shard], Part],
        payload: Payload,
        shards: Iterable[Shard],
        units: Callable[[Any], int] = len,
    ) -> Iterator[Part]:
        """`function` on each shard, in order. On an executor it gets one thread by default."""
        if self.cluster is None:
            yield from (function(payload, self.runner, shard) for shard in shards)
            return
        for shard, part in self.cluster.map(_Task(function, self.threads or 1), payload, shards):
            self.bar.advance(units(shard))
            yield part

    def map_side_by_side[Payload, Shard, Part](
        self,
        function: Callable[[Payload, _core.Runner, Shard], Part],
        payload: Payload,
        shards: Iterable[Shard],
        units: Callable[[Any], int] = lambda _: 1,
    ) -> Iterator[Part]:
        """Like `map`, for many short shards: one's Python runs while another is in the core."""
        if is_alone := isinstance(shards, Sized) and len(shards) == 1:
            self.bar.start("Draws", None)
        if self.cluster is not None or is_alone:
            yield from self.map(function, payload, shards, units)
            return
        has_ended = Event()

        def stop_if_ended(_: int) -> None:
            # Only the main thread sees Ctrl-C.
            if has_ended.is_set():
                raise CancelledError
            # This lets the bar appear before the first shard is done.
            self.bar.advance(0)

        runner, threads = (
            new_runner(self.threads, stop_if_ended),
            min(self.threads or _AT_ONCE, _AT_ONCE),
        )
        with ThreadPoolExecutor(threads) as pool:
            try:
                for count, part in pool.map(
                    lambda shard: (units(shard), function(payload, runner, shard)),
                    shards,
                    buffersize=threads,
                ):
                    self.bar.advance(count)
                    yield part
            finally:
                has_ended.set()


class _Task:
    def __init__(self, function: Callable[[Any, _core.Runner, Any], Any], threads: int) -> None:
        self.function, self.threads = function, threads

    def __call__(self, payload: Any, shard: Any) -> Any:
        return self.function(payload, Work(self.threads).runner, shard)

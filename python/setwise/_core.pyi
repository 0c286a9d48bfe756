from collections.abc import Callable, Sequence
from typing import Self, final

import numpy as np
from numpy.typing import NDArray

_F64 = NDArray[np.float64]
_F32 = NDArray[np.float32]
_I64 = NDArray[np.int64]
_I32 = NDArray[np.int32]
_U64 = NDArray[np.uint64]
_U32 = NDArray[np.uint32]

__all__ = [
    "MOST_DRAWS", "MOST_GENES", "SHARE_UNIT", "SUM_UNIT", "VERSION", "Corpus", "Engine", "Genes",
    "Labellings", "Links", "Pursuit", "Ranking", "Runner", "Sets", "Source", "Sweeps", "Validation",
    "descending", "gram_times", "gsva", "instruction_sets", "log_fisher_tails",
    "rank_overlaps", "rank_sums_dense", "rank_sums_sparse",
]  # fmt: skip

VERSION: str
MOST_GENES: int
MOST_DRAWS: int
SUM_UNIT: float
SHARE_UNIT: int

def instruction_sets() -> list[str]: ...

@final
class Runner:
    def __new__(
        cls, threads: int | None, instruction_set: str, progress: Callable[[int], None] | None
    ) -> Self: ...

@final
class Sets:
    def __new__(cls, offsets: _I64, members: _U32) -> Self: ...
    def __getnewargs__(self) -> tuple[_I64, _U32]: ...
    def __len__(self) -> int: ...
    def offsets(self) -> _I64: ...
    def sizes(self) -> _I64: ...
    def members(self) -> _U32: ...
    def get(self, index: int) -> _U32: ...
    def tuples(self, names: Sequence[str]) -> NDArray[np.object_]: ...
    def select(self, chosen: _I64) -> Sets: ...
    def renumber(self, targets: _I64) -> Sets: ...
    def sorted(self, genes: int) -> Sets: ...

@final
class Labellings:
    def __new__(
        cls, blocks: Sequence[int], kinds: Sequence[int], permutations: int, seed: int
    ) -> Self: ...
    @property
    def enumerated(self) -> int | None: ...

@final
class Source:
    @staticmethod
    def two_class(
        runner: Runner,
        matrix: _F64,
        rows: _U32,
        in_first: Sequence[bool],
        labellings: Labellings,
        metric: str,
        sd_floor: float,
    ) -> Source: ...
    @staticmethod
    def linear(
        runner: Runner,
        matrix: _F64,
        rows: _U32,
        design: _F64,
        labellings: Labellings,
        metric: tuple[str, float],
        rotate: bool,
    ) -> Source: ...
    @staticmethod
    def shuffled_genes(scores: _F64, seed: int) -> Source: ...
    def observed(self, runner: Runner) -> _F64: ...

@final
class Engine:
    def __new__(
        cls, runner: Runner, source: Source, sets: Sets | None, power: float, reading: str
    ) -> Self: ...
    def run(
        self, runner: Runner, start: int, stop: int, scales: _F64 | None, keep: str
    ) -> tuple[dict[str, _I64], _F32]: ...
    def recount(self, runner: Runner, kept: _F32, scales: _F64) -> dict[str, _I64]: ...

def descending(values: _F64) -> _U32: ...

@final
class Ranking:
    def __new__(cls, scores: _F64, power: float, join_ties: bool) -> Self: ...
    def profile(self, places: _U32) -> _F64: ...
    def enrichment(self, runner: Runner, sets: Sets, reading: str) -> tuple[_F64, _I64, Sets]: ...
    def test(
        self, runner: Runner, sets: Sets, reading: str, draws: int, seed: int, flip: bool
    ) -> tuple[_F64, _F64, _F64, _I64, NDArray[np.bool_]]: ...

def log_fisher_tails(
    runner: Runner, overlap: _I64, marked: _I64, drawn: _I64, total: _I64
) -> _F64: ...
def rank_overlaps(
    runner: Runner, lists: Sets, sets: Sets, genes: int, fewer: bool
) -> tuple[_U32, _F64, Sets]: ...
def rank_sums_dense(runner: Runner, matrix: _F64, sets: Sets, top_share: float | None) -> _F64: ...
def rank_sums_sparse(
    runner: Runner,
    offsets: _I64,
    rows: _I32,
    values: _F64,
    genes: int,
    sets: Sets,
    top_share: float | None,
) -> _F64: ...
def gsva(runner: Runner, matrix: _F64, sets: Sets) -> _F64: ...

@final
class Corpus:
    def __new__(cls, stop_words: Sequence[str]) -> Self: ...
    def add(self, text: str) -> int: ...
    def weigh(self, runner: Runner, papers: Sets) -> tuple[_I64, _U32, _F32, list[str]]: ...

def gram_times(runner: Runner, offsets: _I64, rows: _I32, values: _F32, x: _F32) -> _F32: ...

@final
class Links:
    def __new__(cls, runner: Runner, bits: _U64, genes: _U32) -> Self: ...
    def linked_pairs(self, runner: Runner, sets: Sets) -> _U64: ...
    def sampled_means(
        self, runner: Runner, sets: Sets, sizes: _U32, unit: str, samples: int, seed: int
    ) -> _F64: ...
    def random_sets_as_linked(
        self, runner: Runner, sets: Sets, linked: _U64, strata: _U32, draws: int, seed: int
    ) -> _U64: ...
    def judge_probes(
        self,
        runner: Runner,
        profiles: _F32,
        probe_genes: _U32,
        targets: Sequence[tuple[int, int]],
        windows: Sequence[int],
        absolute: bool,
        shuffles: int,
        seed: int,
    ) -> tuple[_U32, _I64, _I64, _F64]: ...

@final
class Pursuit:
    def __new__(cls, solver: str, residual: float, most_genes: int) -> Self: ...
    def solve(self, runner: Runner, genes: _F64, response: Sequence[float]) -> _F64: ...

@final
class Sweeps:
    def __new__(
        cls, pursuit: Pursuit, window: int, tolerance: float, most_sweeps: int, seed: int
    ) -> Self: ...

@final
class Genes:
    def __new__(cls, runner: Runner, matrix: _F64, rows: _U32) -> Self: ...
    def select(
        self, runner: Runner, response: Sequence[float], sweeps: Sweeps
    ) -> tuple[_F64, _U32, _F64, bool]: ...

@final
class Validation:
    def __new__(
        cls,
        genes: Genes,
        labels: Sequence[bool],
        srvs: tuple[Sweeps, int] | None,
        order: Sequence[int] | None,
        most_genes: int,
        folds: int,
        seed: int,
    ) -> Self: ...
    def rank(self, runner: Runner) -> list[int]: ...
    def trial(self, runner: Runner) -> tuple[list[list[int]], list[int]]: ...
    def permutation_test(
        self, runner: Runner, observed: Sequence[int], permutations: int, enough_hits: int
    ) -> tuple[float, int]: ...
    def random_sets(self, runner: Runner, size: int, draws: int) -> list[list[int]]: ...

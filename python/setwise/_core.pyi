from collections.abc import Callable, Sequence
from typing import Final, Protocol, Self, final, type_check_only

import numpy as np
from numpy.typing import NDArray

_F64 = NDArray[np.float64]
_F32 = NDArray[np.float32]
_I64 = NDArray[np.int64]
_I32 = NDArray[np.int32]
_U64 = NDArray[np.uint64]
_U32 = NDArray[np.uint32]
_U8 = NDArray[np.uint8]
_Objects = NDArray[np.object_]
_Bool = NDArray[np.bool_]

__all__ = [
    "MOST_DRAWS", "MOST_GENES", "VERSION", "Corpus", "Draws", "Engine", "Enrichments", "Estimates",
    "Fit", "Genes", "Judgements", "Labellings", "Links", "Overlaps", "Pairs", "Pursuit",
    "RandomSets", "Ranking", "Runner", "Selection", "Sets", "SharedTerms", "Source", "Squares",
    "Statistic", "Sums", "Survey", "Sweeps", "Tails", "Tally", "TermWeights", "Trial", "Validation",
    "add_to_groups", "best_terms", "central_genes", "clusters", "descending", "fit_model",
    "gram_times", "gsva", "instruction_sets", "log_fisher_tails", "rank_overlaps", "rank_sums",
    "similar_pairs", "slopes", "sum_tails", "summed_squares", "survey",
]  # fmt: skip

VERSION: str
MOST_GENES: int
MOST_DRAWS: int

def instruction_sets() -> list[str]: ...

@final
class Runner:
    def __new__(
        cls, threads: int | None, instruction_set: str, progress: Callable[[int], None] | None
    ) -> Self: ...

@final
class Survey:
    def __new__(cls, is_ascii: _Bool, first: _U8, last: _U8, is_marked: _Bool) -> Self: ...
    is_ascii: Final[_Bool]
    first: Final[_U8]
    last: Final[_U8]
    is_marked: Final[_Bool]

def survey(items: _Objects, marks: str) -> Survey: ...

@final
class Sets:
    def __new__(cls, offsets: _I64, members: _U32) -> Self: ...
    @staticmethod
    def of_lists(lists: Sequence[Sequence[object]]) -> tuple[Sets, list[object]]: ...
    @staticmethod
    def of_lines(lines: Sequence[str]) -> tuple[Sets, list[str]]: ...
    def __len__(self) -> int: ...
    def offsets(self) -> _I64: ...
    def sizes(self) -> _I64: ...
    def members(self) -> _U32: ...
    def get(self, index: int) -> _U32: ...
    def tuples(self, names: _Objects) -> _Objects: ...
    def select(self, chosen: _I64) -> Sets: ...
    def renumber(self, targets: _I64) -> Sets: ...
    def sorted(self, genes: int) -> Sets: ...

@final
class Labellings:
    def __new__(
        cls, blocks: Sequence[int], kinds: Sequence[int], permutations: int, seed: int
    ) -> Self: ...
    enumerated: Final[int | None]

@final
class Source:
    @staticmethod
    def two_class(
        runner: Runner,
        picked: tuple[_F64, _U32, _U32],
        in_first: Sequence[bool],
        labellings: Labellings,
        metric: str,
        sd_floor: float,
    ) -> Source: ...
    @staticmethod
    def linear(
        runner: Runner,
        picked: tuple[_F64, _U32, _U32],
        design: _F64,
        labellings: Labellings,
        metric: str,
        fudge: float,
        rotate: bool,
    ) -> Source: ...
    @staticmethod
    def shuffled_genes(scores: _F64, seed: int) -> Source: ...
    def observed(self, runner: Runner) -> _F64: ...

@final
class Statistic:
    @staticmethod
    def genes() -> Statistic: ...
    @staticmethod
    def running_sum(sets: Sets, power: float, reading: str) -> Statistic: ...
    @staticmethod
    def sizes(sets: Sets, weights: _F64) -> Statistic: ...

@final
class Tally:
    def __new__(cls, items: int, sum_step: float, packed: bytes) -> Self: ...
    def __add__(self, other: Tally, /) -> Tally: ...
    def __radd__(self, other: Tally, /) -> Tally: ...
    positive: Final[_I64]
    negative: Final[_I64]
    above: Final[_I64]
    below: Final[_I64]
    pooled: Final[_I64]
    highest: Final[_I64]
    lowest: Final[_I64]
    largest: Final[_I64]
    positive_draws: Final[_I64]
    negative_draws: Final[_I64]
    positive_sum: Final[_F64]
    negative_sum: Final[_F64]
    positive_share: Final[_F64]
    negative_share: Final[_F64]

@final
class Draws:
    def __new__(cls, tally: Tally, kept: _F32) -> Self: ...
    tally: Final[Tally]
    kept: Final[_F32]

@final
class Engine:
    def __new__(cls, runner: Runner, source: Source, statistic: Statistic) -> Self: ...
    observed: Final[_F32]
    def run(
        self, runner: Runner, start: int, stop: int, scales: tuple[_F64, bool] | None, keep: str
    ) -> Draws: ...
    def recount(self, runner: Runner, kept: _F32, scales: tuple[_F64, bool]) -> Tally: ...

@final
class Fit:
    def __new__(
        cls,
        coefficients: _F64,
        t: _F64,
        df: _F64,
        mean: _F64,
        residuals: _F32,
        prior_df: float,
        prior_variances: _F64,
    ) -> Self: ...
    coefficients: Final[_F64]
    t: Final[_F64]
    df: Final[_F64]
    mean: Final[_F64]
    residuals: Final[_F32]
    prior_df: Final[float]
    prior_variances: Final[_F64]

def fit_model(
    runner: Runner,
    matrix: _F64,
    blocks: Sequence[int],
    designs: Sequence[_F64],
    weights: _F64,
    trend: bool,
) -> Fit: ...

@final
class Squares:
    def __new__(cls, together: _F64, apart: _F64) -> Self: ...
    together: Final[_F64]
    apart: Final[_F64]

def summed_squares(
    runner: Runner,
    rows: NDArray[np.float32 | np.int8],
    row_of: _I64,
    sets: Sets,
    weights: _F64 | None,
) -> Squares: ...
def descending(values: _F64) -> _U32: ...

@final
class Sums:
    def __new__(cls, z: _F64, noise_share: _F64) -> Self: ...
    z: Final[_F64]
    noise_share: Final[_F64]

def sum_tails(
    runner: Runner,
    scores: Sequence[_F64],
    bands: _U8,
    noise: Sequence[float],
    sets: Sets,
    weights: _F64 | None,
    falls: _Bool,
) -> Sums: ...

@final
class Enrichments:
    def __new__(cls, score: _F64, walked: _I64, leading_edges: Sets) -> Self: ...
    score: Final[_F64]
    walked: Final[_I64]
    leading_edges: Final[Sets]

@final
class Estimates:
    def __new__(
        cls, log_p: _F64, log_error: _F64, null_size: _F64, same_sign: _I64, is_bound: _Bool
    ) -> Self: ...
    log_p: Final[_F64]
    log_error: Final[_F64]
    null_size: Final[_F64]
    same_sign: Final[_I64]
    is_bound: Final[_Bool]

@final
class RandomSets:
    def __new__(cls, genes: int, size: int, count: int, seed: int) -> Self: ...

@final
class Ranking:
    def __new__(cls, scores: _F64, power: float, join_ties: bool) -> Self: ...
    def profile(self, places: _U32) -> _F64: ...
    def enrichment(self, runner: Runner, sets: Sets, reading: str) -> Enrichments: ...
    def test(
        self, runner: Runner, sets: Sets, reading: str, random: RandomSets, flip: bool
    ) -> Estimates: ...

@final
class Overlaps:
    def __new__(cls, sets: _U32, log_p: _F64, log_independent: _F64, shared: Sets) -> Self: ...
    log_independent: Final[_F64]
    sets: Final[_U32]
    log_p: Final[_F64]
    shared: Final[Sets]

def log_fisher_tails(
    runner: Runner, overlap: _I64, marked: _I64, drawn: _I64, total: _I64
) -> _F64: ...

@type_check_only
class _Noise(Protocol):
    @property
    def correlations(self) -> _F64: ...
    @property
    def df(self) -> _F64: ...
    @property
    def spreads(self) -> _F64: ...
    @property
    def bands(self) -> Sequence[_U8]: ...

def rank_overlaps(
    runner: Runner, lists: Sets, sets: Sets, genes: int, fewer: bool, noise: _Noise | None
) -> Overlaps: ...

@final
class Pairs:
    def __new__(cls, first: _U32, second: _U32, shared: _I64) -> Self: ...
    first: Final[_U32]
    second: Final[_U32]
    shared: Final[_I64]

def similar_pairs(
    runner: Runner, sets: Sets, genes: int, min_jaccard: float, most: int
) -> Pairs | None: ...
def clusters(
    runner: Runner, sets: Sets, genes: int, batches: Sets, min_similarity: float
) -> _U32: ...

_Block = _F64 | tuple[_I64, _I32, _F32 | _F64, int]

def rank_sums(runner: Runner, block: _Block, sets: Sets, method: str, top: float) -> _F64: ...
def slopes(runner: Runner, block: _Block, sets: Sets, weights: _F64, genes: int) -> _F64: ...
def add_to_groups(runner: Runner, block: _Block, groups: Sets, sums: _F64) -> None: ...
def gsva(runner: Runner, matrix: _F64, sets: Sets) -> _F64: ...

@final
class TermWeights:
    def __new__(cls, offsets: _I64, columns: _U32, values: _F32, terms: list[str]) -> Self: ...
    offsets: Final[_I64]
    columns: Final[_U32]
    values: Final[_F32]
    terms: Final[list[str]]

@final
class Corpus:
    def __new__(cls, stop_words: Sequence[str]) -> Self: ...
    def add(self, text: str) -> int: ...
    def weigh(self, runner: Runner, papers: Sets) -> TermWeights: ...

def gram_times(runner: Runner, offsets: _I64, rows: _I32, values: _F32, x: _F32) -> _F32: ...

type _ProbeArray = tuple[_F32, _U32, Sequence[int], bool]

@final
class Judgements:
    def __new__(
        cls, neighbours: _U32, size: _I64, linked: _I64, hits: _I64, draws: _I64
    ) -> Self: ...
    neighbours: Final[_U32]
    size: Final[_I64]
    linked: Final[_I64]
    hits: Final[_I64]
    draws: Final[_I64]

@final
class SharedTerms:
    def __new__(cls, terms: Sets, holders: _I64, scores: _F64) -> Self: ...
    terms: Final[Sets]
    holders: Final[_I64]
    scores: Final[_F64]

def best_terms(
    runner: Runner, terms: int, entries: tuple[_I64, _U32, _F32], sets: Sets, count: int
) -> SharedTerms: ...
def central_genes(runner: Runner, vectors: _F32, sets: Sets, count: int) -> Sets: ...

@final
class Tails:
    def __new__(cls, p: _F64, hits: _F64) -> Self: ...
    p: Final[_F64]
    hits: Final[_F64]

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
    def neighbours(self, runner: Runner, array: _ProbeArray, probes: Sequence[int]) -> _U32: ...
    def tails(
        self,
        runner: Runner,
        array: _ProbeArray,
        probes: Sequence[int],
        shares: Sequence[float],
        lowest_p: float,
        seed: int,
    ) -> Tails: ...
    def judge_probes(
        self,
        runner: Runner,
        array: _ProbeArray,
        targets: Sequence[tuple[int, int]],
        shuffles: int,
        seed: int,
    ) -> Judgements: ...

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
class Selection:
    def __new__(cls, weights: _F64, chosen: _U32, trace: _F64, converged: bool) -> Self: ...
    weights: Final[_F64]
    chosen: Final[_U32]
    trace: Final[_F64]
    converged: Final[bool]

@final
class Genes:
    def __new__(cls, runner: Runner, matrix: _F64, rows: _U32) -> Self: ...
    def select(self, runner: Runner, response: Sequence[float], sweeps: Sweeps) -> Selection: ...

@final
class Trial:
    def __new__(
        cls, curve: list[list[int]], nested: list[int], scores: _F64, chosen: _U32
    ) -> Self: ...
    curve: Final[list[list[int]]]
    nested: Final[list[int]]
    scores: Final[_F64]
    chosen: Final[_U32]

@final
class Validation:
    def __new__(
        cls,
        genes: Genes,
        labels: Sequence[bool],
        *,
        sweeps: Sweeps | None,
        screen: int,
        order: Sequence[int] | None,
        most_genes: int,
        folds: int,
        seed: int,
        blocks: Sequence[int],
        covariates: Sequence[Sequence[float]],
        whole_panel: bool,
    ) -> Self: ...
    def rank(self, runner: Runner) -> list[int]: ...
    def trial(self, runner: Runner, repeat: int) -> Trial: ...
    def every_gene(self, runner: Runner, repeat: int) -> list[int]: ...
    def least_p_value(self, permutations: int) -> tuple[float, bool]: ...
    def shuffled(
        self, runner: Runner, first: int, permutations: int, observed: float, enough_hits: int
    ) -> list[float]: ...
    def random_sets(self, runner: Runner, size: int, draws: int) -> list[list[int]]: ...

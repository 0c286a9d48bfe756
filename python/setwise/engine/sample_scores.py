"""Scores of sets in blocks of samples, which have a row for each sample."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Integers
from setwise.data.matrix import Block, for_the_core, is_sparse
from setwise.data.sets import membership

#: Adding this rounds a double to steps of 2⁻³⁶.
_GRID_OFFSET = 1.5 * 2.0**16


class Moments(NamedTuple):
    """Of each gene's values that are not missing."""

    present: Floats
    mean: Floats
    sd: Floats


def moments_of(blocks: Iterable[Block], genes: int) -> Moments:
    """Merged a block at a time, by the pairwise update of means and sums of squares."""
    count, mean, squares = np.zeros((3, genes))
    for block in blocks:
        added, centre, spread = _sparse_sums(block) if is_sparse(block) else _dense_sums(block)
        share = added / np.maximum(count + added, 1)
        squares += spread + np.square(centre - mean) * count * share
        mean += (centre - mean) * share
        count += added
    sd = np.sqrt(squares / np.maximum(count - 1, 1))
    more_than_rounding = sd > 1e-13 * np.abs(mean)
    return Moments(count, mean, sd * more_than_rounding)


def _dense_sums(block: Block) -> tuple[Any, Floats, Floats]:
    """Each gene's count, mean and sum of squares about that mean."""
    known = ~np.isnan(block)
    count = known.sum(axis=0)
    mean = block.sum(axis=0, where=known) / np.maximum(count, 1)
    return count, mean, np.square(block - mean).sum(axis=0, where=known)


def _sparse_sums(block: Block) -> tuple[Any, Floats, Floats]:
    samples, width = block.shape
    known = ~np.isnan(block.data)
    genes, values = block.indices[known], block.data[known].astype(float)
    count = samples - np.bincount(block.indices[~known], minlength=width)
    mean = np.bincount(genes, values, width) / np.maximum(count, 1)
    zeros = count - np.bincount(genes, minlength=width)
    stored_squares = np.bincount(genes, np.square(values - mean[genes]), width)
    return count, mean, stored_squares + zeros * mean**2


@dataclass(frozen=True)
class Ranks:
    """ssGSEA or AUCell."""

    sets: _core.Sets
    method: str
    top_share: float

    def score(self, runner: _core.Runner, block: Block) -> Floats:
        scores = _core.rank_sums(
            runner, for_the_core(block), self.sets, self.method, self.top_share
        )
        return scores.reshape(-1, len(self.sets))


@dataclass(frozen=True)
class Ucell:
    """The score of a set's up genes less that of its down genes, and at least 0."""

    #: Every set's up genes, and then every set's down genes.
    halves: _core.Sets
    #: Of those halves, with the genes that the data lacks, which count as unexpressed.
    sizes: Integers
    max_rank: int

    def score(self, runner: _core.Runner, block: Block) -> Floats:
        leads = _core.rank_sums(runner, for_the_core(block), self.halves, "ucell", self.max_rank)
        highest = np.maximum(self.sizes * (self.max_rank - (self.sizes + 1) / 2), 1)
        up, down = np.hsplit(leads.reshape(-1, len(self.sizes)) / highest, 2)
        return np.maximum(up - down, 0)


@dataclass(frozen=True)
class Slopes:
    sets: _core.Sets
    weights: Floats
    #: How many take part. The rest are 0 in every sample.
    genes: int

    def score(self, runner: _core.Runner, block: Block) -> Floats:
        scores = _core.slopes(runner, for_the_core(block), self.sets, self.weights, self.genes)
        return scores.reshape(-1, len(self.sets))


@dataclass(frozen=True)
class Standardised:
    """The sum of the members' standardised values, over their number or its root."""

    sets: _core.Sets
    moments: Moments
    as_mean: bool

    def score(self, _: _core.Runner, block: Block) -> Floats:
        held = membership(self.sets, len(self.moments.mean)).T.tocsr()
        scale = 1 / np.where(self.moments.sd > 0, self.moments.sd, np.inf)
        summing = self._sum_sparse if is_sparse(block) else self._sum_dense
        sums, missing = summing(block, scale, held)
        sizes = self.sets.sizes()
        present = np.where(sizes > missing, sizes - missing, np.nan)
        return sums / (present if self.as_mean else np.sqrt(present))

    def _sum_dense(self, block: Block, scale: Floats, held: Any) -> tuple[Floats, Any]:
        """By sample and set: the sum, and the number of members that are missing."""
        gaps = np.isnan(block)
        sums = _on_grid(np.where(gaps, 0, (block - self.moments.mean) * scale)) @ held
        return sums, gaps @ held if gaps.any() else 0

    def _sum_sparse(self, block: Block, scale: Floats, held: Any) -> tuple[Floats, Any]:
        # Zeros stay zeros, as the mean is taken off afterwards. Gaps stand at the mean.
        mean, gaps = self.moments.mean, np.isnan(block.data)
        scaled, missing = block.copy(), block.copy()
        scaled.data = _on_grid(
            np.where(gaps, mean[block.indices], block.data) * scale[block.indices]
        )
        missing.data = gaps.astype(float)
        missing.eliminate_zeros()
        return (scaled @ held).toarray() - _on_grid(mean * scale) @ held, (missing @ held).toarray()


def _on_grid(values: Floats) -> Floats:
    """Rounded in place to steps whose sums are exact, and so the same in any order of the rows."""
    values += _GRID_OFFSET
    values -= _GRID_OFFSET
    return values


Scorer = Ranks | Ucell | Slopes | Standardised


def score(scorer: Scorer, runner: _core.Runner, block: Block) -> Floats:
    return scorer.score(runner, block)

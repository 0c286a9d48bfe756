"""What the genes of a set have in common: their terms, and the genes at their centre."""

from functools import cached_property

import numpy as np

from setwise.analyses.literature.building import Vocabulary
from setwise.base.arrays import Floats, Integers, Places, Singles


class TermScores:
    """The mean product of a term's weights in two genes of a set, less that in any two genes."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @cached_property
    def _usual(self) -> Floats:
        return self._products(np.arange(len(self.vocabulary.spans)))[1]

    def _products(self, rows: Places) -> tuple[Integers, Floats]:
        terms, spans, columns, weights = self.vocabulary
        starts, ends = spans[rows].T
        lengths = ends - starts
        entries = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        columns, weights = columns[entries], weights[entries].astype(float)
        sums, squares = (np.bincount(columns, own, len(terms)) for own in (weights, weights**2))
        pairs = max(len(rows) * (len(rows) - 1), 1)
        return np.bincount(columns, minlength=len(terms)), (sums**2 - squares) / pairs

    def best(self, rows: Places, count: int) -> tuple[Integers, Integers, Floats]:
        """Of the terms that two of the genes have: their places, their genes and their scores."""
        holders, products = self._products(rows)
        shared = np.flatnonzero(holders > 1)
        scores = products[shared] - self._usual[shared]
        order = np.argsort(-scores, kind="stable")[:count]
        return shared[order], holders[shared[order]], scores[order]


def most_central(vectors: Singles, count: int) -> Integers:
    """The places of the genes that are most like the others, on average."""
    return np.argsort(-(vectors @ vectors.sum(axis=0)).round(4), kind="stable")[:count]

"""What the genes of a set have in common: their terms, and the genes at their centre."""

import numpy as np

from setwise import _core
from setwise.analyses.literature.building import Vocabulary
from setwise.base.arrays import Ids, Integers, Singles
from setwise.data.sets import IndexedSets, decode, encode

_TERMS, _CENTRAL_GENES = 5, 5


def best_terms(
    vocabulary: Vocabulary, rows: _core.Sets, count: int, runner: _core.Runner
) -> _core.SharedTerms:
    """A score is the mean product of a term's weights in two genes of a set, less that in any."""
    terms, spans, columns, weights = vocabulary
    entries = spans.astype(np.int64).ravel(), columns.astype(np.uint32), weights.astype(np.float32)
    return _core.best_terms(runner, len(terms), entries, rows, count)


def descriptions(
    vectors: Singles,
    vocabulary: Vocabulary | None,
    rows: Integers,
    sets: IndexedSets,
    runner: _core.Runner,
) -> dict[str, Ids]:
    """The columns `terms central_genes`. `rows` has the model's row for each of the sets' genes."""
    members = sets.members.sorted(len(sets.genes))
    central = _core.central_genes(runner, vectors[rows], members, _CENTRAL_GENES)
    terms = decode(encode(np.zeros(len(sets), int), []), sets.genes)
    if vocabulary:
        best = best_terms(vocabulary, members.renumber(rows.astype(np.int64)), _TERMS, runner)
        found = IndexedSets(sets.names, vocabulary.terms, best.terms)
        terms = decode(found.with_members(best.scores > 0).members, vocabulary.terms)
    return {"terms": terms, "central_genes": decode(central, sets.genes)}

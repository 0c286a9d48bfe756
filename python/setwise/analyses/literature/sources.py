"""From each kind of literature to a sparse matrix of genes by terms."""

from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.literature.stop_words import STOP_WORDS
from setwise.annotation import bundle
from setwise.annotation.collections import CollectionName, bundled
from setwise.base.arrays import Ids, Integers, places_in
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import Matrix, incomplete_rows
from setwise.data.sets import encode
from setwise.engine.work import Work
from setwise.inputs.literature.texts import Documents, read_articles

#: With GO's processes and functions too, well-studied genes look alike whatever they do.
_DESCRIBING: tuple[CollectionName, ...] = ("go_cc", "reactome")
#: A larger set, such as the cytoplasm, says little of any one gene.
_MOST_GENES_DESCRIBED = 2000


@dataclass
class Terms:
    #: In the order of their hashes, so that the order of the input has no effect.
    genes: Ids
    terms: Ids
    #: A SciPy matrix in compressed rows, or embeddings as they are.
    weights: Any
    #: How much is written about each gene.
    amounts: Integers | None
    #: Other ids of the genes, by gene, if the source has any.
    other_ids: pd.Series | None = None


def _grouped(genes: Ids, items: Integers) -> tuple[Ids, _core.Sets]:
    codes, distinct = pd.factorize(genes)
    order = ids.hash_order(distinct)
    codes = places_in(order)[codes]
    return distinct[order], encode(np.bincount(codes), items[np.argsort(codes, kind="stable")])


def _weighed(corpus: _core.Corpus, genes: Ids, texts: Integers, work: Work) -> Terms:
    from scipy import sparse

    genes, papers = _grouped(genes, texts)
    weighed = corpus.weigh(work.runner, papers)
    offsets = weighed.offsets.astype(np.int32) if len(weighed.values) < 2**31 else weighed.offsets
    stored = weighed.values, weighed.columns.view(np.int32), offsets
    terms = ids.array(weighed.terms)
    return Terms(genes, terms, sparse.csr_array(stored, (len(genes), len(terms))), papers.sizes())


def of_documents(documents: Documents, work: Work) -> Terms:
    corpus = _core.Corpus(STOP_WORDS)
    numbers = np.array([corpus.add(text) for text in documents.texts])
    terms = _weighed(corpus, documents.genes, numbers, work)
    terms.amounts = np.diff(terms.weights.indptr).astype(np.int64)
    terms.other_ids = documents.other_ids
    return terms


def of_medline(pairs: pd.DataFrame, paths: list[Path], notes: Notes, work: Work) -> Terms:
    latest = dict.fromkeys(pairs["pmid"].tolist(), -1)
    # A paper's versions are revised and deleted one by one, and the highest that is left counts.
    versions: dict[tuple[str, int], int] = {}
    corpus, revised, deleted = _core.Corpus(STOP_WORDS), 0, 0
    work.bar.start("Citations", None)
    for path in paths:
        for pmid, version, text in read_articles(path):
            work.bar.advance(1)
            if pmid not in latest:
                continue
            if text is None:
                deleted += versions.pop((pmid, version), None) is not None
            else:
                revised += (pmid, version) in versions
                versions[pmid, version] = corpus.add(text)
    for pmid, version in sorted(versions, key=itemgetter(1)):
        latest[pmid] = versions[pmid, version]
    texts = np.fromiter(map(latest.__getitem__, pairs["pmid"].tolist()), np.int64)
    found = sum(text >= 0 for text in latest.values())
    notes.append(
        f"Found {found:,} of the {len(latest):,} linked papers in {counted(len(paths), 'file')},"
        f" after {revised:,} were revised and {deleted:,} deleted."
    )
    if not found:
        raise InputError(
            f"None of the papers linked to genes, such as {listed(latest, 3)}, is in the XML."
        )
    return _weighed(corpus, ids.array(pairs["gene"])[texts >= 0], texts[texts >= 0], work)


def of_embeddings(matrix: Matrix) -> Terms:
    order = ids.hash_order(matrix.genes)
    vectors = np.where(incomplete_rows(matrix.values)[:, None], 0, matrix.values)[order]
    return Terms(matrix.genes[order], ids.array([]), vectors, None)


def of_summaries(work: Work) -> Terms:
    """The bundle has the words of each human gene's summary, but not their order."""
    terms = bundle.as_text(bundle.column("summaries", "term"))
    genes, counts = (
        bundle.column("summaries_genes", name).to_numpy() for name in ("gene", "count")
    )
    words = terms.repeat(bundle.column("summaries", "size").to_numpy()).repeat(counts)
    genes = genes.repeat(counts)
    described, sizes = np.unique(genes, return_counts=True)
    texts = np.split(words[np.argsort(genes, kind="stable")], sizes.cumsum()[:-1])
    symbols, entrez = (bundle.names("human", scheme)[described] for scheme in ("symbol", "entrez"))
    documents = Documents(symbols, ids.array(map(" ".join, texts)), pd.Series(entrez, symbols))
    return of_documents(documents, work)


def of_annotation(species: bundle.Species, work: Work) -> Terms:
    corpus, genes, texts = _core.Corpus(STOP_WORDS), [], []
    for name in _DESCRIBING:
        sets = bundled(name, species)
        sets = sets.select(np.flatnonzero(sets.sizes <= _MOST_GENES_DESCRIBED))
        genes.append(sets.genes[sets.members.members()])
        texts.append(np.repeat([corpus.add(text) for text in sets.descriptions], sets.sizes))
    return _weighed(corpus, np.concatenate(genes), np.concatenate(texts), work)

"""A score for each set in each sample."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.call import Call
from setwise.analyses.enrichment.scores.result import (
    BY_RANKS,
    FEW_GENES,
    MANY_SAMPLES,
    By,
    Method,
    SampleScores,
    SampleScoreSettings,
    column_of,
)
from setwise.base import limits, options
from setwise.base.arrays import Floats, Mask, places_in
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import as_dense
from setwise.data.sets import IndexedSets, encode
from setwise.data.weights import by_sign, refuse_weights
from setwise.engine import sample_scores
from setwise.engine.sample_scores import Moments, Ranks, Scorer, Slopes, Standardised, Ucell
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.cells.blocks import Cells, Use
from setwise.inputs.expression.single_cells import likely_cell_types
from setwise.inputs.study import Study
from setwise.results import naming


@public
def score_samples(
    expression: Annotated[
        arguments.MatrixLike | Study,
        Help(
            "Genes in rows and samples in columns: a path, DataFrame, `Study` or AnnData. That may"
            " be sparse, backed or in Dask; it is read a block at a time.",
            command="Genes in rows and samples in columns, or an h5ad file.",
        ),
    ],
    sets: arguments.Sets,
    *,
    method: Annotated[
        Method,
        Help(
            '"ssgsea", "aucell" and "ucell" rank the genes of each sample, and "ulm" fits them to'
            ' the sets\' weights. The others compare a sample with the rest. Only "ulm" takes'
            ' weights, and only it and "ucell" signs.'
        ),
    ] = "ssgsea",
    top_share: Annotated[
        float, Within(1e-6, 1), Help('For "aucell", how much of the top of the ranking counts.')
    ] = 0.05,
    max_rank: Annotated[
        int, Within(2), Help('For "ucell", the rank past which genes count as unexpressed.')
    ] = 1500,
    by: By = None,
    min_size: Annotated[
        int | None,
        Within(1),
        Help('Leave out sets with fewer genes in the data. The default is 1, or 5 for "ulm".'),
    ] = None,
    max_size: options.WeightedMaxSize = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
    **reading: Unpack[arguments.ExpressionOptions],
) -> SampleScores:
    """Score each set in each sample or cell.

    Returns
    -------
    SampleScores
        A row for each set, and a column for each sample.

    Examples
    --------
    >>> from setwise import example
    >>> scores = score_samples(example.EXPRESSION, "hallmark", id_map=example.PROBES)
    """
    call = Call(sets, **reading)
    sizes = call.sizes(min_size or (FEW_GENES if method == "ulm" else 1), max_size)
    source: object = expression
    if isinstance(expression, Study):
        source = replace(call.study(expression, None).rows, annotations=expression.sheet)
        call.notes.extend(expression.notes)
    collection = _usable_by(method, call.weighted_sets())
    use: Use = "ranks" if method in BY_RANKS else "fits" if method == "ulm" else "compares"
    with ExitStack() as files, Work(threads, progress, executor) as work:
        cells = Cells(source, call.options, call.notes, files, use)
        if by is not None:
            by = column_of(cells.annotations, by)
        elif len(cells.samples) > MANY_SAMPLES:
            by = likely_cell_types(cells.annotations)
        work.bar.start("Samples", len(cells.samples))
        moments, usable = None, np.ones(len(cells.genes), bool)
        if use == "compares":
            moments = _moments(cells, method, call.notes)
            usable = moments.sd > 0
        elif use == "fits":
            usable = cells.detected()
            call.notes.dropped(cells.genes[~usable], "gene", "that are 0 in every sample")
        matched = call.match(collection, cells.genes[usable], sizes, samples=cells.samples)
        matched = matched.in_order_of(collection)
        given = collection.named(matched.names)
        is_thin = (matched.sizes < FEW_GENES) & (matched.sizes < given.sizes)
        if is_thin.any():
            call.notes.append(
                f"The data lacks genes of {counted(is_thin.sum(), 'set')} whose scores now rest on"
                f" fewer than {FEW_GENES}: {listed(matched.names[is_thin])}. See sizes."
            )
        values = len(matched) * len(cells.samples)
        limits.check("The table of scores", values, limits.DENSE_VALUES, "values")
        members = matched.members.renumber(np.flatnonzero(usable))
        scorer: Scorer
        if moments is not None:
            scorer = Standardised(members, moments, method == "centroid")
        elif method == "ulm":
            scorer = Slopes(members, matched.unit_weights, int(usable.sum()))
        elif method == "ucell":
            scorer = _ucell(matched, given, max_rank)
        else:
            scorer = Ranks(members, method, top_share)
        if method == "gsva":
            scores = _gsva(cells, usable, matched, work)
        else:
            scores = _by_block(cells, scorer, len(matched), work, call.notes)
    call.digests["expression"] = cells.digest
    index = ids.index(matched.names, "set")
    return SampleScores(
        table=pd.DataFrame(scores.T, index, ids.index(cells.samples, "sample"), copy=False),
        settings=SampleScoreSettings(
            **sizes.as_dict(), method=method, top_share=top_share, max_rank=max_rank, by=by
        ),
        provenance=call.provenance(),
        notes=call.notes,
        sizes=pd.Series(matched.sizes, index, name="size"),
        names=naming.described(pd.DataFrame(index=index), matched.details),
        annotations=pd.DataFrame(cells.annotations).copy(),
        embeddings=cells.embeddings,
    )


def _usable_by(method: Method, sets: IndexedSets) -> IndexedSets:
    if method == "ucell" and sets.weights is not None:
        sizes = replace(sets, weights=np.abs(sets.weights))
        refuse_weights(sizes, "method='ucell'")
    return sets if method in ("ulm", "ucell") else refuse_weights(sets, f"method={method!r}")


def _ucell(matched: IndexedSets, given: IndexedSets, max_rank: int) -> Ucell:
    halves = by_sign(matched)
    found = np.concatenate([half.sizes for half in halves])
    sizes = np.maximum(found, np.concatenate([half.sizes for half in by_sign(given)]))
    if sizes.max() > max_rank:
        raise InputError(f"A set has {sizes.max():,} genes, so max_rank must be at least that.")
    return Ucell(
        encode(found, np.concatenate([half.members.members() for half in halves])), sizes, max_rank
    )


def _moments(cells: Cells, method: Method, notes: Notes) -> Moments:
    """With a standard deviation of 0 for each gene that the method cannot use."""
    if method == "gsva":
        limits.check_matrix("For GSVA, the dense matrix", len(cells.genes), len(cells.samples))
    moments = sample_scores.moments_of(cells.blocks(), len(cells.genes))
    reason = "that do not vary"
    if method == "gsva":
        moments.sd[moments.present < len(cells.samples)] = 0
        reason += " or have missing values"
    notes.dropped(cells.genes[moments.sd == 0], "gene", reason)
    if not moments.sd.any():
        raise InputError(f"method={method!r} needs genes that vary across samples.")
    return moments


def _gsva(cells: Cells, usable: Mask, sets: IndexedSets, work: Work) -> Floats:
    # GSVA leaves tied outliers in the order of the rows. Ours are in the order of their ids.
    order = np.argsort(sets.genes)
    rows, members = np.flatnonzero(usable)[order], sets.members.renumber(places_in(order))
    matrix = np.hstack([as_dense(block).T[rows] for block in cells.blocks()])
    return _core.gsva(work.runner, matrix, members).reshape(-1, len(sets))


def _by_block(cells: Cells, scorer: Scorer, sets: int, work: Work, notes: Notes) -> Floats:
    scores, totals, done = np.empty((len(cells.samples), sets)), np.zeros(sets), 0
    blocks = cells.blocks()
    for part in work.map_side_by_side(
        sample_scores.score, scorer, blocks, lambda own: own.shape[0]
    ):
        scores[done : done + len(part)] = part
        totals += part.sum(axis=0)
        done += len(part)
    if undefined := int(np.isnan(totals).sum()):
        notes.append(f"{counted(undefined, 'set')} score NaN in samples that miss all their genes.")
    return scores

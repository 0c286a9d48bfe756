"""Rankings from any of their forms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Unpack

import numpy as np
import pandas as pd

from setwise.base import limits
from setwise.base.arrays import Floats, Integers
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import is_path, suffix
from setwise.data import ids
from setwise.data.collapsing import Collapse
from setwise.data.spread import Spread
from setwise.formats.grids import Grid, as_pandas
from setwise.formats.table import only_counts
from setwise.inputs.arguments import RankingOptions, TableLike
from setwise.inputs.options import InputOptions
from setwise.inputs.rankings.cuts import Cut, cut_in
from setwise.inputs.rankings.gene_table import GeneTable
from setwise.inputs.rankings.markers import as_markers
from setwise.inputs.rankings.scores import refuse_positions, scores_in, with_finite_leaders
from setwise.inputs.rankings.spreads import spread_in
from setwise.inputs.roles import genes, names
from setwise.inputs.roles.evidence import interpret
from setwise.inputs.roles.statistics import Figures

#: The key of `attrs` under which a Series keeps `Ranking.noise`, or a DataFrame each column's.
NOISE = "noise"


@dataclass(frozen=True)
class Ranking:
    """One finite score for each gene, and what its source says of their noise."""

    scores: pd.Series
    spread: Spread
    #: What the scores are by their column's name.
    statistic: Literal["t", "z"] | None = None
    #: Whether the table's p-values took cells as replicates.
    of_cells: bool = False

    @property
    def noise(self) -> dict[str, Any]:
        return self.spread.as_dict() | {"statistic": self.statistic, "of_cells": self.of_cells}


#: A single one has the name `None`.
Rankings = dict[str | None, Ranking]


@public
def read_ranking(
    path: Annotated[TableLike, Help("An RNK file, or a table of differential expression.")],
    *,
    gene: Annotated[str | None, Help("Short for `gene_column`.")] = None,
    score: Annotated[str | None, Help("Short for `score_column`.")] = None,
    **reading: Unpack[RankingOptions],
) -> pd.Series | pd.DataFrame:
    """Read scores by gene from an RNK file or a table of differential expression.

    Returns
    -------
    pandas.Series
        In the file's order; or for several groups a DataFrame with a column each. Rows with no id
        or no score are dropped, and `attrs["notes"]` counts them.
    """
    reading["gene_column"] = reading.get("gene_column") or gene
    reading["score_column"] = reading.get("score_column") or score
    notes = Notes()
    rankings = as_rankings(path, InputOptions.of(notes, **reading), notes)
    if None in rankings:
        rankings[None].scores.attrs = {NOISE: rankings[None].noise}
        return notes.attach(rankings[None].scores)
    table = pd.concat({name: ranking.scores for name, ranking in rankings.items()}, axis=1)
    table.attrs = {NOISE: {name: ranking.noise for name, ranking in rankings.items()}}
    return notes.attach(table)


def as_scores(source: Any) -> pd.Series:
    """Scores by gene that only order or describe other results."""
    rankings = as_rankings(source, InputOptions(allow_cut=True), Notes())
    if len(rankings) > 1:
        raise InputError(f"Give one ranking, and not each of {listed(rankings)}.")
    return next(iter(rankings.values())).scores


def as_rankings(source: Any, options: InputOptions, notes: Notes) -> Rankings:
    source = as_pandas(as_markers(source, notes, allow_cut=options.allow_cut))
    if isinstance(source, Mapping) and any(map(_is_whole_ranking, source.values())):
        return _each_of(source, options, notes)
    if isinstance(source, Mapping):
        source = pd.Series(list(source.values()), ids.array(source), dtype=object)
    known = getattr(source, "attrs", {}).get(NOISE, {})
    if isinstance(source, pd.Series):
        notes.inherit(source)
        known = {None: known.get(source.name, known)}
        source = _as_table(source)

    def read(grid: Grid, notes: Notes) -> Rankings:
        return _from_grid(grid, known, options, notes)

    return interpret(source, "ranking", read, notes, options.sheet)


def _is_whole_ranking(value: object) -> bool:
    is_file = is_path(value) and suffix(value)[1:].isalpha()
    return is_file or isinstance(as_pandas(value), pd.Series | pd.DataFrame | Mapping)


def _each_of(sources: Mapping[Any, Any], options: InputOptions, notes: Notes) -> Rankings:
    rankings: Rankings = {}
    for name, source in sources.items():
        try:
            parts = as_rankings(source, options, notes)
        except InputError as error:
            raise InputError(f"In the ranking {name!r}: {error}") from None
        for part, ranking in parts.items():
            rankings[str(name) if len(parts) == 1 else f"{name}: {part}"] = ranking
    return rankings


def _as_table(scores: pd.Series) -> pd.DataFrame:
    """The Series's own name stays, as it may show that the scores are p-values."""
    if only_counts(scores.index):
        raise InputError("The ranking has no genes: its rows are only numbered. Index it by gene.")
    name = scores.name if isinstance(scores.name, str) and scores.name != "gene" else "score"
    return pd.DataFrame({"gene": ids.array(scores.index), name: scores.to_numpy()})


def _from_grid(
    grid: Grid, known: Mapping[str | None, Any], options: InputOptions, notes: Notes
) -> Rankings:
    """`known` has the noise of any rankings that were read before."""
    table = grid.table()
    if genes.header_is_data(table, options.evidence):
        table = table.without_header()
    if table.width < 2:
        raise InputError(f"{table.origin} should have rows, each with a gene and a score.")
    names_met = (
        options.evidence.genes_met(ids.array(table.names)) if table.width > len(table) else 0
    )
    if len(table) == 1 < table.width - 10 or names_met > max(len(table), 10):
        raise InputError(
            f"{table.origin} has its genes in columns ({listed(table.names[1:], 3)}). Transpose it,"
            " so that they are in rows."
        )
    read = GeneTable.of(table, options, notes, is_ranking=True)
    rankings: Rankings = {}
    by_gene = _ByGene(read, options, notes)
    for column, scores in scores_in(read.figures, read.layout, options.score_column, notes).items():
        statistic = _statistic_named(scores, read.figures)
        if np.isinf(scores).any():
            scores = with_finite_leaders(scores, read.figures.log_folds, notes)
        for group, rows in read.groups.items():
            cut = cut_in(read.figures, rows, scores)
            if not options.allow_cut:
                _refuse_severe(cut, read, group)
                refuse_positions(scores[rows], read.figures)
            if cut:
                notes.method(f"The ranking was cut ({cut.sign}), so its noise is unknown.")
            name = ": ".join(part for part in (group, column) if part is not None) or None
            rows = _with_scores(read, scores, rows, notes)
            if "by_band" in (noise := known.get(name, {} if name else known)):
                spread = Spread.from_dict(noise).of_genes(read.genes.ids[rows])
                by_row = Ranking(
                    pd.Series(scores[rows]), spread, noise["statistic"], noise["of_cells"]
                )
            else:
                spread = spread_in(read, rows, scores, is_cut=bool(cut))
                named = None if cut or read.layout.tests_cells else statistic
                by_row = Ranking(pd.Series(scores[rows]), spread, named, read.layout.tests_cells)
            rankings[name] = by_gene(by_row, rows)
    return rankings


def _statistic_named(scores: Floats, figures: Figures) -> Literal["t", "z"] | None:
    """A t or z is known by its column's name, never by how widely it spreads."""
    table = figures.table
    same = {
        c
        for c in figures.of("statistic")
        if np.array_equal(table.numbers(c), scores, equal_nan=True)
    }
    if same & set(names.named(table, "t")):
        return "t"
    return "z" if same & set(names.named(table, "z")) else None


def _refuse_severe(cut: Cut | None, read: GeneTable, group: str | None) -> None:
    if cut and cut.is_severe:
        part = "" if group is None else f" for {group!r}"
        remedy = " (in Seurat, logfc.threshold=0 and return.thresh=1)" * (
            read.layout.tool == "Seurat"
        )
        raise InputError(
            f"{read.figures.table.origin}{part} was cut: {cut.sign}. A ranking needs every gene"
            f" that was tested{remedy}. Test the hits with ora and its background, or insist"
            " with allow_cut=True."
        )


def _with_scores(read: GeneTable, scores: Floats, rows: Integers, notes: Notes) -> Integers:
    limits.check("The ranking", len(rows), limits.GENES, "genes")
    missing = np.isnan(scores[rows])
    if missing.all():
        raise InputError("The ranking has no scores.")
    notes.dropped(read.genes.ids[rows[missing]], "gene", "with no score (NaN)")
    return rows[~missing]


@dataclass
class _ByGene:
    """From scores by row. Columns that have the same rows, each a gene, share their ids."""

    read: GeneTable
    options: InputOptions
    notes: Notes
    _latest: tuple[Integers, Collapse, pd.Index] | None = None

    def __call__(self, by_row: Ranking, rows: Integers) -> Ranking:
        scores, latest = by_row.scores.to_numpy()[:, None], self._latest
        if latest is None or latest[1].changes_rows or not np.array_equal(latest[0], rows):
            own, aliases = self.read.genes
            aliases = None if aliases is None else aliases[rows]
            collapse = self.options.collapse(own[rows], aliases, "max_abs", self.notes, scores)
            self._latest = latest = rows, collapse, ids.index(collapse.genes, "gene")
        _, collapse, index = latest
        return replace(
            by_row,
            scores=pd.Series(collapse(scores)[:, 0], index, name="score"),
            spread=by_row.spread.onto(collapse.genes, collapse.places),
        )

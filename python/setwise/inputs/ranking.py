"""Rankings from any of their forms."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd

from setwise.base import limits, options
from setwise.base.arrays import Floats, Integers
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.base.paths import is_path, suffix
from setwise.data import ids
from setwise.formats.grids import Grid, as_pandas
from setwise.formats.table import only_counts
from setwise.inputs.arguments import TableLike
from setwise.inputs.gene_table import GeneTable
from setwise.inputs.markers import as_markers
from setwise.inputs.options import InputOptions
from setwise.inputs.roles import genes
from setwise.inputs.roles.evidence import interpret
from setwise.inputs.roles.genes import GeneIds
from setwise.inputs.roles.statistics import Figures
from setwise.inputs.scores import scores_in, with_finite_leaders
from setwise.inputs.spreads import CLUES, clues_in

#: Fewer rows than this may all be significant without having been picked for it.
_SURELY_CUT = 100

#: Scores by gene for each ranking. A single one has the name `None`.
Rankings = dict[str | None, pd.Series]


@public
def read_ranking(
    path: Annotated[TableLike, Help("An RNK file, or a table of differential expression.")],
    *,
    gene_column: options.GeneColumn = None,
    score_column: options.ScoreColumn = None,
    group_column: options.GroupColumn = None,
    duplicates: options.Duplicates = None,
    allow_cut: options.AllowCut = False,
    sheet: options.Sheet = None,
    gene: Annotated[str | None, Help("Short for `gene_column`.")] = None,
    score: Annotated[str | None, Help("Short for `score_column`.")] = None,
) -> pd.Series | pd.DataFrame:
    """Read scores by gene from an RNK file or a table of differential expression.

    Returns
    -------
    pandas.Series
        In the file's order; or for several groups a DataFrame with a column each. Rows with no id
        or no score are dropped, and `attrs["notes"]` counts them.
    """
    gene_column, score_column = gene_column or gene, score_column or score
    notes = Notes()
    rankings = as_rankings(path, InputOptions.among(locals(), notes), notes)
    if None in rankings:
        return notes.attach(rankings[None])
    table = pd.concat(rankings, axis=1)
    table.attrs = {CLUES: {name: scores.attrs[CLUES] for name, scores in rankings.items()}}
    return notes.attach(table)


def as_scores(source: Any) -> pd.Series:
    """Scores by gene that only order or describe other results."""
    rankings = as_rankings(source, InputOptions(allow_cut=True), Notes())
    if len(rankings) > 1:
        raise InputError(f"Give one ranking, and not each of {listed(rankings)}.")
    return next(iter(rankings.values()))


def as_rankings(source: Any, options: InputOptions, notes: Notes) -> Rankings:
    """One finite score for each gene, in each ranking."""
    source = as_pandas(as_markers(source, notes, allow_cut=options.allow_cut))
    if isinstance(source, Mapping) and any(map(_is_whole_ranking, source.values())):
        return _each_of(source, options, notes)
    if isinstance(source, Mapping):
        source = pd.Series(list(source.values()), ids.array(source), dtype=object)
    known = getattr(source, "attrs", {}).get(CLUES)
    if isinstance(source, pd.Series):
        notes.inherit(source)
        known = known and known.get(source.name, known)
        source = _as_table(source)

    def read(grid: Grid, notes: Notes) -> Rankings:
        return _from_grid(grid, options, notes)

    rankings = interpret(source, "ranking", read, notes, options.sheet)
    if known:
        for name, scores in rankings.items():
            scores.attrs[CLUES] = known if name is None else known.get(name, {})
    return rankings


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
        for part, scores in parts.items():
            rankings[str(name) if len(parts) == 1 else f"{name}: {part}"] = scores
    return rankings


def _as_table(scores: pd.Series) -> pd.DataFrame:
    """The Series's own name stays, as it may show that the scores are p-values."""
    if only_counts(scores.index):
        raise InputError("The ranking has no genes: its rows are only numbered. Index it by gene.")
    name = scores.name if isinstance(scores.name, str) and scores.name != "gene" else "score"
    return pd.DataFrame({"gene": ids.array(scores.index), name: scores.to_numpy()})


def _from_grid(grid: Grid, options: InputOptions, notes: Notes) -> Rankings:
    table = grid.table()
    if genes.header_is_data(table, options.evidence):
        table = table.without_header()
    if table.width < 2:
        raise InputError(f"{table.origin} should have rows, each with a gene and a score.")
    read = GeneTable.of(table, options, notes, is_ranking=True)
    rankings: Rankings = {}
    for column, scores in scores_in(read.figures, read.layout, options.score_column, notes).items():
        place = _column_with(scores, read.figures)
        if np.isinf(scores).any():
            scores = with_finite_leaders(scores, read.figures.log_folds, notes)
        for group, rows in read.groups.items():
            is_cut = _is_cut(read, rows)
            if is_cut and not options.allow_cut:
                raise _was_cut(read, rows, group)
            name = ": ".join(part for part in (group, column) if part is not None) or None
            rankings[name] = _tidy(read.genes, scores, rows, options, notes)
            rankings[name].attrs[CLUES] = clues_in(read, place, scores, rows, is_cut=is_cut)
    return rankings


def _column_with(scores: Floats, figures: Figures) -> int | None:
    numbers = figures.table.numbers
    same = (
        c for c in figures.of("statistic") if np.array_equal(numbers(c), scores, equal_nan=True)
    )
    return next(same, None)


def _is_cut(read: GeneTable, rows: Integers) -> bool:
    figures = read.figures
    p_values = figures.adjusted_p_values if figures.p_values is None else figures.p_values
    if p_values is None:
        return False
    known = p_values[rows][~np.isnan(p_values[rows])]
    return len(known) >= _SURELY_CUT and bool((known < LEVEL).all())


def _was_cut(read: GeneTable, rows: Integers, group: str | None) -> InputError:
    part = "" if group is None else f" for {group!r}"
    return InputError(
        f"All {len(rows):,} rows of {read.figures.table.origin}{part} have p < {LEVEL}, so the"
        " table was cut to its hits. A ranking needs every gene that was tested. Test the hits with"
        " ora and its background, or insist with allow_cut=True."
    )


def _tidy(
    found: GeneIds, scores: Floats, rows: Integers, options: InputOptions, notes: Notes
) -> pd.Series:
    limits.check("The ranking", len(rows), limits.GENES, "genes")
    missing = np.isnan(scores[rows])
    if missing.all():
        raise InputError("The ranking has no scores.")
    notes.dropped(found.ids[rows[missing]], "gene", "with no score (NaN)")
    rows = rows[~missing]
    aliases = None if found.aliases is None else found.aliases[rows]
    collapse = options.collapse(found.ids[rows], aliases, "max_abs", notes, scores[rows, None])
    [combined] = collapse(scores[rows, None]).T
    return pd.Series(combined, index=ids.index(collapse.genes, "gene"), name="score")

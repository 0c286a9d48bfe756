"""Several results as one, to see what they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import pandas as pd

from setwise.analyses.enrichment.competitive.competition import by_group
from setwise.base.arrays import Mask
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import PathLike, as_path, is_path
from setwise.data.sets import IndexedSets, SetDetails
from setwise.inputs.sets.files import files_named_by
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.output.figures import Directions
from setwise.results import naming
from setwise.results.result import load
from setwise.results.schema import result_schema
from setwise.results.set_result import SetResult
from setwise.results.settings import Provenance, Settings

#: By the column of effects, that of the genes that drive each row.
_DRIVERS = {"nes": "leading_edge", "odds_ratio": "genes"}


@dataclass(frozen=True, kw_only=True)
class CompareSettings(Settings):
    effect: str
    significance: str
    #: By result.
    methods: dict[str, str]
    #: The groups whose rows all point down, as a table's list of falling genes does.
    falling: list[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CompareResult(SetResult):
    """The result of `compare`."""

    schema = result_schema("compare", "size p_value direction", {"sets": GeneSets})
    title = "Results side by side"
    _group_axis = "result"
    _kinds_on_request = ("themes", "network")

    settings: CompareSettings

    @property
    def effect(self) -> str:  # type: ignore[override]
        return self.settings.effect

    @property
    def significance(self) -> str:  # type: ignore[override]
        return self.settings.significance

    @property
    def _drivers(self) -> str:  # type: ignore[override]
        return _DRIVERS[self.effect]

    @property
    def _directions(self) -> Directions:
        return Directions("up in its own comparison", "down in its own comparison")

    def _are_down(self, rows: pd.DataFrame) -> Mask:
        return super()._are_down(rows) | rows.index.isin(self.settings.falling, level=0)

    def _directions_of(self, rows: pd.DataFrame) -> list[str]:
        return rows["direction"].tolist()

    @property
    def procedure(self) -> str:
        each = " ".join(f"For {name}: {methods}" for name, methods in self.settings.methods.items())
        return f"{each} The results were set side by side, with their p-values as they were."


@public
def compare(
    results: Annotated[
        Mapping[str, SetResult | PathLike] | Sequence[PathLike],
        Help(
            "Results, or their saved folders, by name; or a list of folders.",
            command="Two or more folders that --out wrote. Each is called by its name.",
            repeats=True,
        ),
    ],
) -> CompareResult:
    """Set results side by side, with a group for each, and their p-values as they were.

    Returns
    -------
    CompareResult
        By (result, set): the columns that all of them have, and `direction` in words.

    Examples
    --------
    >>> from setwise import enrich, example, prerank
    >>> first = enrich(example.EXPRESSION, example.SAMPLES, "hallmark", id_map=example.PROBES)
    >>> compare({"samples": first, "table": prerank(first.genes, "hallmark")}).group_names
    ('samples', 'table')
    """
    given, notes = _by_name(results), Notes()
    opened = {name: _opened(name, result) for name, result in given.items()}
    effects, deciding = (
        {getattr(one, key) for one in opened.values()} for key in ("effect", "significance")
    )
    if len(effects) > 1 or not effects <= _DRIVERS.keys():
        raise InputError(
            "The results must all have an NES, as of enrich, prerank or gsea, or all be of ora."
        )
    significance = min(deciding) if len(deciding) == 1 else "p_adjusted"
    tables, falling = {}, []
    for name, result in opened.items():
        if result.significance != significance:
            notes.append(
                f"For {name}, p_adjusted is its {result.significance}, by which it is judged."
            )
        table = result.table.assign(
            direction=result._directions_of(result.table),  # noqa: SLF001
            **{significance: result.table[result.significance]},
        )
        for group in result.group_names or [""]:
            key = f"{name}: {group}" if len(result.group_names) > 1 else name
            if key in tables:
                raise InputError(f"Two groups would be called {key!r}. Rename a result.")
            tables[key] = table.loc[group] if group else table
            falling += [key] * bool(group and result._are_down(table.loc[[group]]).all())  # noqa: SLF001
    columns = [
        name for name in next(iter(tables.values())) if all(name in own for own in tables.values())
    ]
    table = by_group({name: own[columns] for name, own in tables.items()}, "result")
    if not table.index.get_level_values(-1).has_duplicates:
        raise InputError("The results have no set in common. Test the same sets in each.")
    sets = _united([result.sets.indexed for result in opened.values()])
    settings = CompareSettings(
        effect=min(effects),
        significance=significance,
        methods={name: result.methods for name, result in opened.items()},
        falling=falling,
    )
    return CompareResult(
        table=naming.described(
            table.drop(columns=["description", "collection"], errors="ignore"), sets.details
        ),
        settings=settings,
        provenance=Provenance(
            {}, {}, files=files_named_by(map(as_path, filter(is_path, given.values())))
        ),
        notes=notes,
        sets=GeneSets.of(sets),
    )


def _by_name(results: Any) -> dict[str, Any]:
    if isinstance(results, Mapping):
        pairs = [(str(name), result) for name, result in results.items()]
    elif isinstance(results, list | tuple) and all(map(is_path, results)):
        pairs = [(as_path(path).absolute().name, path) for path in results]
    else:
        raise InputError("Pass the results by name, as in {'liver': first, 'heart': second}.")
    if len(dict(pairs)) < max(len(pairs), 2):
        raise InputError(
            f"Pass two or more results of different names, not {listed(name for name, _ in pairs)}."
        )
    return dict(pairs)


def _opened(name: str, given: object) -> SetResult:
    result = load(given) if is_path(given) else given
    if not isinstance(result, SetResult) or result.table.empty:
        raise InputError(f"{name!r} is no result with a row for each gene set.")
    return result


def _united(parts: list[IndexedSets]) -> IndexedSets:
    """Each set with the genes that any of the results tested, by symbol where there is one."""
    genes: dict[str, dict[str, None]] = {}
    for part in (replace(one, genes=one.shown_genes) for one in parts):
        for name in part.names:
            genes.setdefault(name, {}).update(dict.fromkeys(part.genes_of(name)))
    descriptions, collections = (
        {name: text for part in parts[::-1] for name, text in getattr(part.details, key).items()}
        for key in ("descriptions", "collections")
    )
    return IndexedSets.of(
        {name: list(own) for name, own in genes.items()}, SetDetails(descriptions, collections)
    )

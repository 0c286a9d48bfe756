"""The genes that could have been picked, and lists cut to them."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.annotation.translation import find
from setwise.base.arrays import Ids, Integers
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.data.spread import Spread
from setwise.inputs.rankings.hits import Lists, TestedRows
from setwise.inputs.rankings.lists import as_background
from setwise.inputs.sets.matching import database_ids

Named = Literal["annotated", "measured and annotated"]
Kind = Literal["annotated", "given", "tested"]

#: A list that holds more of a large background than this was never picked from it.
_MOST_PICKED, _LARGE = 0.9, 100


@dataclass(frozen=True)
class Background:
    genes: Ids
    #: The ids that it was given by, and each one's place in `genes` or -1.
    names: Ids
    places: Integers
    call: Call
    kind: Kind
    only_annotated: bool
    #: The table of results that it was given as, if it was.
    table: TestedRows | None = None

    @classmethod
    def of(cls, given: object, lists: Lists, call: Call, *, only_annotated: bool) -> Self:
        word, table = given if isinstance(given, str) else None, None
        if word == "annotated":
            genes = call.sets().member_genes
            hits = np.concatenate(list(lists.members.values()))
            known = database_ids(call.sets(), hits) or dict(zip(genes, genes, strict=True))
            places = ids.lookup(genes, ids.array(known.values()))
            return cls(genes, ids.array(known), places, call, "annotated", only_annotated)
        kind: Kind = "tested" if given is None or word == "measured and annotated" else "given"
        if kind == "tested":
            names = _tested(lists)
        else:
            options = replace(call.options, group_column=None)
            names, table = as_background(given, "background", options, call.notes)
            _require_fitting(names, table, lists)
        names = ids.distinct(_mapped(names, call))
        places, genes = pd.factorize(call.options.united(names))
        if len(genes) < len(names):
            call.notes.append(f"The background's {len(names):,} ids are {len(genes):,} genes.")
        if only_annotated := only_annotated or word == "measured and annotated":
            is_annotated = call.match(call.sets(), genes, None).is_member
            call.notes.dropped(genes[~is_annotated], "gene", "of the background, as in no set")
            kept = np.where(is_annotated, np.cumsum(is_annotated) - 1, -1)
            genes, places = genes[is_annotated], kept[places]
        return cls(genes, names, places, call, kind, only_annotated, table)

    def cut(self, lists: IndexedSets) -> IndexedSets:
        """The lists, as places in `genes`."""
        notes, wanted = self.call.notes, _mapped(lists.genes, self.call)
        found = find(self.names, wanted, notes, translate=self.call.options.translate)
        if len(wanted):
            ids.require_overlap(found, {"the gene list": wanted, "the background": self.names})
        notes.dropped(wanted[(found < 0) & (wanted != "")], "listed gene", "not in the background")
        return lists.onto(self.genes, np.append(self.places, -1)[found])

    def spread_of(self, table: TestedRows) -> Spread:
        """A table's, on `genes`."""
        spread, id_map = table.spread, self.call.options.id_map
        wanted = spread.genes if id_map is None else id_map.translate(spread.genes, Notes())
        found = find(self.names, wanted, Notes(), translate=self.call.options.translate)
        return spread.onto(self.genes, np.append(self.places, -1)[found])


def _tested(lists: Lists) -> Ids:
    if not lists.tested:
        why = f"The table was cut: {lists.cut.sign}. " if lists.cut else ""
        if not lists.cut and not any(map(len, lists.members.values())):
            why = "The gene list is empty. If that is right: "
        raise InputError(
            f"{why}Pass background=, the genes that could have been picked, or 'annotated'. Only a"
            " table with all the genes that were tested, and their p-values, needs none."
        )
    return ids.distinct(np.concatenate([rows.genes for rows in lists.tested.values()]))


def _require_fitting(background: Ids, table: TestedRows | None, lists: Lists) -> None:
    if table and table.cut:
        raise InputError(
            f"The table that is to be the background was cut: {table.cut.sign}. Pass every gene"
            " that was tested; or, if these are all, their column alone."
        )
    if lists.called_by and all(
        2 * len(one.rows) < len(background) for one in lists.tested.values()
    ):
        raise InputError(
            f"The gene list has under half of the background, so its column {lists.called_by} may"
            " pick the hits or only describe them. Pass the hits' ids alone."
        )


def _mapped(genes: Ids, call: Call) -> Ids:
    ids.warn_of_dates(genes, "the genes", call.notes)
    id_map = call.options.id_map
    return genes if id_map is None or not len(genes) else id_map.translate(genes, call.notes)


def refuse_whole_background(lists: IndexedSets) -> None:
    total, largest = len(lists.genes), lists.sizes.max()
    if largest == total or (total >= _LARGE and largest > _MOST_PICKED * total):
        raise InputError(
            f"The list has {largest:,} of the background's {total:,} genes, so nothing was picked."
            " Pass only the hits, or a table of results with its p-values."
        )

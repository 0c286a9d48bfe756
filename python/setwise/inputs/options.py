"""The options that say how to read a call's data, carried together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, Unpack

import numpy as np

from setwise.annotation.translation import Translation, one_id_for_each_gene
from setwise.base.arrays import Floats, Ids
from setwise.base.notes import Notes
from setwise.base.options import Scale
from setwise.data import ids
from setwise.data.collapsing import Collapse, refuse_repeats
from setwise.data.id_map import IdMap
from setwise.inputs.arguments import AnyOptions
from setwise.inputs.id_maps.reading import as_id_map
from setwise.inputs.roles.evidence import Evidence

#: `id_map` takes this word for ids that are to be matched and shown just as they are.
NO_TRANSLATION = "none"


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    id_map: IdMap | None = None
    #: Whether ids may meet through the bundled table. An id map overrides that.
    translate: bool = True
    scale: Scale | None = None
    duplicates: str | None = None
    layer: str | None = None
    sheet: str | Sequence[str] | None = None
    gene_column: str | None = None
    score_column: str | None = None
    group_column: str | None = None
    label_column: str | Sequence[str] | None = None
    sample_column: str | None = None
    sample_columns: Sequence[str] | None = None
    exclude: str | Sequence[str] | None = None
    allow_cut: bool = False
    allow_flagged: bool = False
    normalize: bool | None = None
    #: Only the tests of samples take this option, and refuse cells unless it is given.
    allow_cells: bool = True
    evidence: Evidence = field(default_factory=Evidence)
    #: Those that the call takes, as its result records them.
    given: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def of(
        cls, notes: Notes, evidence: Evidence | None = None, **given: Unpack[AnyOptions]
    ) -> Self:
        values: dict[str, Any] = dict(given)
        id_map, evidence = values.pop("id_map", None), evidence or Evidence()
        # The id map's path stays out of what may be shared.
        record = {"id_map": id_map is not None} if "id_map" in given else {}
        values["given"] = record | {name: _plain(value) for name, value in values.items()}
        if id_map is None or (isinstance(id_map, str) and id_map == NO_TRANSLATION):
            return cls(**values, translate=id_map is None, evidence=evidence)
        id_map = as_id_map(id_map, notes, evidence)
        evidence = Evidence(genes=id_map.distinct_sources)
        # Transcripts lead to Ensembl's genes, which have yet to meet the sets.
        translate = all(gene.startswith("ENS") for gene in id_map.targets[:5])
        return cls(**values, id_map=id_map, translate=translate, evidence=evidence)

    @classmethod
    def meeting(cls, genes: Ids) -> Self:
        """For a further input that the call's options are not about."""
        return cls(evidence=Evidence(genes=genes))

    @property
    def label_columns(self) -> list[str | None]:
        """Several make a class of each combination."""
        given = self.label_column
        return list(given) if isinstance(given, list | tuple) and given else [given]  # type: ignore[list-item]

    @property
    def excluded(self) -> set[str]:
        return set(ids.clean(np.atleast_1d(self.exclude or [])))

    @property
    def normalizes(self) -> bool:
        return self.normalize is not False

    def without_id_map(self) -> Self:
        """For an analysis that keeps each probe's row, and applies the map itself."""
        return replace(self, id_map=None)

    def collapse(
        self,
        names: Ids,
        aliases: Ids | None,
        translated: str,
        notes: Notes,
        values: Floats | None = None,
    ) -> Collapse:
        """How rows become genes. Only repeats that translation makes are combined unasked."""
        rows = names if aliases is None else aliases
        absorbed = (united := self.united(rows, values)) != rows
        # Ids that the user repeats are still theirs to settle.
        if absorbed.any() and (aliases is not None or self.duplicates or ids.are_distinct(rows)):
            notes.record(rows[absorbed], "id", "combined with another id of its gene")
            aliases = united
        is_translated = self.id_map is not None or aliases is not None
        how = self.duplicates or (translated if is_translated else "error")
        collapse = Collapse(names, aliases, self.id_map, how, notes)
        if how == "sum" and aliases is None and not self.duplicates:
            # A row that was pasted twice would double its gene's counts.
            refuse_repeats(names[collapse.repeat_rows])
        return collapse

    def united(self, names: Ids, values: Floats | None = None) -> Ids:
        """If the ids will need translating, one id for all those of each gene."""
        genes = self.evidence.genes
        if not self.translate or genes is None:
            return names
        will_translate = self.evidence.were_combined or Translation.between(names, genes)
        return one_id_for_each_gene(names, values) if will_translate else names


def _plain(value: Any) -> object:
    if value is None or isinstance(value, bool | str):
        return value
    return list(map(str, value)) if hasattr(value, "__iter__") else str(value)

"""One call of an analysis: from its arguments to data, and from what it did to its record."""

from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from setwise.annotation.kinds import symbols_by_id
from setwise.base import limits
from setwise.base.arrays import Ids
from setwise.base.declarations import path_arguments
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.data.sets import IndexedSets
from setwise.data.weights import refuse_weights
from setwise.inputs.arguments import AnyOptions
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.expression.scales import comparable
from setwise.inputs.options import InputOptions
from setwise.inputs.roles.evidence import Evidence
from setwise.inputs.sets.files import SetOptions, files_named_by, names_of_files
from setwise.inputs.sets.matching import match_sets
from setwise.inputs.sets.reading import as_sets
from setwise.inputs.study import Study, as_study
from setwise.results import naming
from setwise.results.settings import Provenance, SetSettings

INDEPENDENCE = (
    "This test takes genes to be independent. They are not, so its p-values are too small for sets"
    " of co-expressed genes. enrich, prerank and ora allow for that by default."
)
#: The options for reading that still count once a study has been read.
_OF_TESTS = "allow_cells", "allow_flagged", "normalize"


class Call:
    """It has the options that say how to read the data, and gathers the notes and digests."""

    def __init__(self, sets: object = None, **reading: Unpack[AnyOptions]) -> None:
        self._files = files_named_by(path_arguments.get([]))
        self._file_names = names_of_files(path_arguments.get([]))
        self._symbols: pd.Series | None = None
        self.notes = Notes()
        #: Of the inputs, by name. An analysis adds those of any that it reads itself.
        self.digests: dict[str, str] = {}
        # The sets come first, as their genes show which column of the data holds its own.
        self._sets, self._evidence = None, Evidence()
        if sets is not None:
            self._sets = as_sets(sets, self.notes, SetOptions(sheet=reading.get("sheet")))
            self._evidence, self.digests["sets"] = Evidence.of_sets(self._sets), self._sets.digest
            if release := self._sets.details.source.get("release"):
                self.notes.method(f"The sets were from {release}.")
        self.options = InputOptions.of(self.notes, self._evidence, **reading)

    def matrix(self, expression: object, *, by_gene: bool = True) -> Matrix:
        """With samples that can be compared. Unless `by_gene`, probes stay apart."""
        options = self.options if by_gene else self.options.without_id_map()
        return comparable(as_expression(expression, options, self.notes), self.notes)

    def study(
        self,
        expression: Any,
        labels: Any,
        blocks: Any = None,
        covariates: Any = None,
        *,
        as_broad: bool = False,
    ) -> Study:
        """The study that was given, whose options then count; or else one read from its parts."""
        if not isinstance(expression, Study):
            study = as_study(
                expression, labels, blocks, covariates, self.options, as_broad=as_broad
            )
            self._symbols = study.rows.symbols
            return study
        parts = {"labels": labels, "blocks": blocks, "covariates": covariates}
        spare = [name for name, value in parts.items() if value is not None]
        spare += [
            name for name, value in self.options.given.items() if value and name not in _OF_TESTS
        ]
        if spare:
            raise InputError(f"The study is read already, so pass {listed(spare)} to read_study.")
        own = expression.options
        self.options = replace(
            own,
            evidence=self._evidence if own.id_map is None else own.evidence,
            allow_cells=own.allow_cells or self.options.allow_cells,
            allow_flagged=own.allow_flagged or self.options.allow_flagged,
            normalize=own.normalizes and self.options.normalizes,
        )
        self._files += expression.files
        self._file_names = expression.file_names + self._file_names
        self._symbols = expression.rows.symbols
        return expression

    def sets(self) -> IndexedSets:
        """For an analysis that takes all members alike."""
        return refuse_weights(self.weighted_sets(), "this analysis")

    def weighted_sets(self) -> IndexedSets:
        if self._sets is None:
            raise InputError("Pass the gene sets.")
        return self._sets

    def sizes(self, min_size: int | None, max_size: int | None) -> SetSettings:
        sets = self.weighted_sets()
        # A regulator's few targets still make a test, and its many are no vague category.
        least, most = (5, limits.GENES) if sets.are_weighted.all() else (15, 500)
        source = dict(sets.details.source)
        return SetSettings(
            min_size=min_size or least, max_size=max_size or most, sets_source=source
        )

    def match(
        self,
        sets: IndexedSets,
        genes: Ids,
        sizes: SetSettings | None,
        *,
        samples: Ids | None = None,
        data: str = "the data",
    ) -> IndexedSets:
        """Those of `sets` that have a fit number of `genes`. Without `sizes`, any, and no notes."""
        translate = self.options.translate
        if sizes is None:
            return match_sets(sets, genes, Notes(), data=data, translate=translate)
        least, most = sizes.min_size, sizes.max_size
        return match_sets(
            sets, genes, self.notes, least, most, samples=samples, data=data, translate=translate
        )

    def with_symbols(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table by gene, with the symbols of any Entrez or Ensembl ids."""
        symbols = symbols_by_id(ids.array(table.index)) if self.options.translate else {}
        return self.with_own_ids(naming.with_symbols(table, symbols))

    def with_own_ids(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table by gene, with the ids and the symbols that the data gave side by side."""
        return table if self._symbols is None else naming.with_own_ids(table, self._symbols)

    def provenance(self) -> Provenance:
        return Provenance(
            inputs=dict(self.options.given),
            digests=dict(self.digests),
            preparation=list(dict.fromkeys(self.notes.methods)),
            files=self._files,
            file_names=list(self._file_names),
        )


def labels_and_sets(expression: object, labels: Any, sets: Any) -> tuple[Any, Any]:
    """A study has its own labels, so its sets may come second."""
    return (None, labels) if isinstance(expression, Study) and sets is None else (labels, sets)

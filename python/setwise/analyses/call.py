"""One call of an analysis: from its arguments to data, and from what it did to its record."""

from collections.abc import Mapping
from typing import Any, TypeVar

import pandas as pd

from setwise.annotation.kinds import symbols_by_id
from setwise.base import limits
from setwise.base.arrays import Ids
from setwise.base.declarations import path_arguments
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.matrix import Matrix
from setwise.data.sets import IndexedSets
from setwise.data.weights import refuse_weights
from setwise.engine.work import Work
from setwise.inputs.cells.by_donor import Studies, pooled_studies
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.expression.scales import comparable
from setwise.inputs.options import InputOptions, recorded
from setwise.inputs.roles.evidence import Evidence
from setwise.inputs.sets.files import SetOptions, files_named_by
from setwise.inputs.sets.matching import match_sets
from setwise.inputs.sets.reading import as_sets
from setwise.inputs.study import StudyArguments, as_study
from setwise.results import naming
from setwise.results.settings import Provenance, Settings

_Settings = TypeVar("_Settings", bound=Settings)

INDEPENDENCE = (
    "This test takes genes to be independent. They are not, so its p-values are too small for sets"
    " of co-expressed genes. enrich, prerank and ora allow for that by default."
)


class Call:
    """An analysis opens with `call = Call(locals())`.

    The shared arguments have the same names everywhere, so the call finds them itself, and no
    analysis forwards or records one by hand.
    """

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self._values = dict(arguments)
        self._files = files_named_by(path_arguments.get([]))
        self.notes = Notes()
        #: Of the inputs, by name. An analysis adds those of any that it reads itself.
        self.digests: dict[str, str] = {}
        # The sets come first, as their genes show which column of the data holds its own.
        self._sets = None if arguments.get("sets") is None else self._read_sets()
        evidence = None if self._sets is None else Evidence.of_sets(self._sets)
        self.options = InputOptions.among(arguments, self.notes, evidence)

    def _read_sets(self) -> IndexedSets:
        options = SetOptions(sheet=self._values.get("sheet"))
        sets = as_sets(self._values["sets"], self.notes, options)
        self.digests["sets"] = sets.digest
        # A regulator's few targets still make a test, and its many are no vague category.
        defaults = (5, limits.GENES) if sets.are_weighted.all() else (15, 500)
        for name, default in zip(("min_size", "max_size"), defaults, strict=True):
            self._values[name] = self._values.get(name) or default
        self.settle(sets_source=dict(sets.details.source))
        if release := sets.details.source.get("release"):
            self.notes.method(f"The sets were from {release}.")
        return sets

    def matrix(self, *, by_gene: bool = True) -> Matrix:
        """`expression`, with samples that can be compared. Unless `by_gene`, probes stay apart."""
        options = self.options if by_gene else self.options.without_id_map()
        return comparable(
            as_expression(self._values["expression"], options, self.notes), self.notes
        )

    def study(
        self, *, continuous: bool | None = None, modelled: bool = False, for_folds: bool = False
    ) -> Comparison:
        """`expression` and `labels`, with any `contrast`, `blocks` and `covariates`."""
        study = as_study(
            StudyArguments.among(self._values),
            self.options,
            continuous=continuous,
            modelled=modelled,
            for_folds=for_folds,
        )
        self.notes.extend(study.notes)
        self.settle_design(study, modelled=modelled)
        return study

    def pooled_studies(self, work: Work) -> tuple[Studies, pd.DataFrame]:
        """Cells as samples, by `replicates`, `by` and `min_cells`; and the sheet of the samples."""
        replicates, by, least = (self._values[name] for name in ("replicates", "by", "min_cells"))
        given = StudyArguments.among(self._values)
        return pooled_studies(given, self.options, replicates, by, least, work.runner, self.notes)

    def settle_design(self, study: Comparison, *, modelled: bool) -> None:
        weights = {one.name: dict(one.weights) for one in study.phenotype.contrasts}
        self.settle(
            contrast=(weights or None) if modelled else study.phenotype.classes,
            blocks=study.design.block_name,
            covariates=list(study.design.covariate_names),
        )

    def sets(self) -> IndexedSets:
        """`sets`, for an analysis that takes all members alike."""
        return refuse_weights(self.weighted_sets(), "this analysis")

    def weighted_sets(self) -> IndexedSets:
        """`sets`, as they were given."""
        if self._sets is None:
            raise InputError("Pass the gene sets.")
        return self._sets

    def match(
        self,
        sets: IndexedSets,
        genes: Ids,
        *,
        samples: Ids | None = None,
        data: str = "the data",
        of_any_size: bool = False,
    ) -> IndexedSets:
        """Those of `sets` with from `min_size` to `max_size` of `genes`."""
        if of_any_size:
            return match_sets(sets, genes, Notes(), data=data, translate=self.options.translate)
        sizes = {name: self._values[name] for name in ("min_size", "max_size")}
        return match_sets(
            sets,
            genes,
            self.notes,
            samples=samples,
            data=data,
            translate=self.options.translate,
            **sizes,
        )

    def with_symbols(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table by gene, with the symbols of any Entrez or Ensembl ids."""
        symbols = symbols_by_id(ids.array(table.index)) if self.options.translate else {}
        return naming.with_symbols(table, symbols)

    def work(self) -> Work:
        return Work(*map(self._values.get, ("threads", "progress", "executor")))

    def settle(self, **values: object) -> None:
        """Record what an argument came to mean, or a setting that is no argument."""
        self._values.update(values)

    def settings(self, kind: type[_Settings]) -> _Settings:
        return kind.among(self._values)

    def provenance(self) -> Provenance:
        return Provenance.of_this_run(
            recorded(self._values),
            dict(self.digests),
            list(dict.fromkeys(self.notes.methods)),
            self._files,
        )

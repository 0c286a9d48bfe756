"""Did a sample fail, or get copied or swapped?"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import pandas as pd

from setwise.analyses.call import Call
from setwise.analyses.quality import views
from setwise.analyses.quality.checked import COLUMNS, Checked
from setwise.base.declarations import public
from setwise.base.errors import InputError, counted
from setwise.inputs import arguments
from setwise.inputs.comparisons import faults_of, genes_of, of_all_samples
from setwise.inputs.samples.labels import of_all_labels
from setwise.inputs.study import ExpressionOrStudy
from setwise.output.summary import Figures, SampleView
from setwise.results.result import Result
from setwise.results.schema import Columns, result_schema
from setwise.results.settings import Settings


@dataclass(frozen=True, kw_only=True)
class SampleCheckSettings(Settings):
    blocks: str | None
    covariates: list[str]
    #: Whether noisy and swapped samples were looked for too.
    modelled: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampleCheck(Result):
    """The result of `check_samples`.

    Attributes
    ----------
    components
        By sample, its first two principal components, and their shares of the variance.
    correlations
        Of every two samples. Of over 200 samples, an even share is kept.
    """

    schema = result_schema(
        "check_samples",
        " ".join(COLUMNS),
        {"components": Columns("pc1 pc2 share1 share2"), "correlations": pd.DataFrame},
    )
    title = "Check of the samples"

    settings: SampleCheckSettings
    components: pd.DataFrame
    correlations: pd.DataFrame

    @property
    def finding(self) -> str:
        samples, flagged = counted(len(self.table), "sample"), (self.table["flag"] != "").sum()
        sentences = views.remarks_of(self.table)
        sentences.append(
            f"{flagged:,} of {samples} are flagged."
            if flagged > 1
            else f"{'One' if flagged else 'None'} of {samples} is flagged."
        )
        if not self.settings.modelled:
            sentences.append("Noisy and swapped samples were not looked for; the notes say why.")
        return " ".join(sentences)

    @property
    def procedure(self) -> str:
        return (
            "Each sample's reads, genes detected and correlation were compared with the others'."
            + " Its variance was estimated from the residuals of a linear model (Ritchie et al."
            " 2006), and the samples that fitted worst were tried in each other's places."
            * self.settings.modelled
        )

    def _sample_views(self) -> dict[str, SampleView]:
        checked = Checked(self.table, self.components, self.correlations)
        return {"": views.view_of(checked, self.table["label"], (), "The samples")}

    def figures(self, top: int | None = None) -> Figures:
        view, kinds = self._sample_views()[""], views.kinds_of(self.table, self.components)
        return {kind: partial(views.figure_of, view, kind) for kind in kinds}

    def _first_rows(self) -> pd.DataFrame:
        return self.table[COLUMNS[:-1]].sort_values("flag", ascending=False, kind="stable").head()


@public
def check_samples(
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    *,
    blocks: arguments.Blocks = None,
    covariates: arguments.Covariates = None,
    **reading: Unpack[arguments.StudyOptions],
) -> SampleCheck:
    """Find samples that failed, are copies, are far noisier than the rest, or may be swapped.

    Returns
    -------
    SampleCheck
        By sample: `label reads genes_detected correlation weight flag remark`, and then the sheet's
        columns that can colour a plot. `flag` is empty for a sound sample.

    Examples
    --------
    >>> from setwise import example
    >>> check_samples(example.EXPRESSION, example.SAMPLES).finding
    'None of 38 samples is flagged.'
    """
    call = Call(**reading)
    study = call.study(expression, labels, blocks, covariates)
    call.notes.extend(study.notes)
    matrix = genes_of(study, call.options, call.notes)
    phenotype = of_all_labels(study.labels, matrix.samples, call.notes)
    faults, checked = faults_of(matrix, phenotype), None
    if faults.remarks and not call.options.allow_flagged:
        call.notes.append(
            "A failed or copied sample hides other faults. Exclude it, and check again."
        )
    else:
        try:
            options = replace(call.options, allow_flagged=True)
            checked = Checked.of(of_all_samples(study, matrix, phenotype, options, call.notes))
        except InputError as error:
            call.notes.warn(f"No model of the samples could be fitted. {error}")
    settings = SampleCheckSettings(
        blocks=None if study.blocks is None else str(study.blocks.name or "blocks"),
        covariates=[] if study.covariates is None else list(map(str, study.covariates)),
        modelled=checked is not None,
    )
    checked = checked or Checked.without_model(matrix, phenotype, faults)
    return SampleCheck(
        table=checked.table,
        settings=settings,
        provenance=call.provenance(),
        notes=call.notes,
        components=checked.components,
        correlations=checked.correlations,
    )

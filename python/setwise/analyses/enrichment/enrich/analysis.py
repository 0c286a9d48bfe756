"""From counts or logged values and a sample sheet to pathways."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import pandas as pd

from setwise.analyses.call import INDEPENDENCE, Call
from setwise.analyses.enrichment.competitive.competition import (
    SETS_PER_PERMUTATION,
)
from setwise.analyses.enrichment.enrich.groups import (
    Outcomes,
    StudyOutcome,
    each_testable,
    joined,
    test_study,
)
from setwise.analyses.enrichment.enrich.result import (
    COLUMNS,
    Alternative,
    EnrichResult,
    EnrichSettings,
)
from setwise.base import options
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError
from setwise.data.comparison import Comparison
from setwise.data.weights import refuse_weights
from setwise.inputs import arguments
from setwise.inputs.arguments import Name
from setwise.inputs.references import as_reference
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.results import naming

Contrasts = Annotated[
    tuple[Name, Name] | Sequence[tuple[Name, Name]] | Mapping[str, Mapping[Name, float]] | None,
    Help(
        "What to compare: (a, b), where positive means higher in a; a list of such pairs; or"
        " {name: {class: weight}}, as for an interaction. Two classes need none.",
        command="Positive scores mean higher in A. Give it once for each contrast.",
        repeats=True,
    ),
]


@public
def enrich(
    expression: arguments.Expression,
    labels: arguments.Labels = None,
    sets: arguments.SetsAfterLabels = None,
    *,
    label_column: Annotated[
        str | Sequence[str] | None,
        Help(
            "The sample sheet's column of classes. Several make a class of each combination, such"
            " as Day8_Male.",
            metavar="COLUMN",
            repeats=True,
        ),
    ] = None,
    contrast: Contrasts = None,
    blocks: arguments.Blocks = None,
    covariates: arguments.Covariates = None,
    replicates: Annotated[
        str | Sequence[str] | None,
        Help(
            "For single cells, the column of donors. Each donor's cells of one class are added up,"
            " and donors that have every class are paired.",
            metavar="COLUMN",
            repeats=True,
        ),
    ] = None,
    by: Annotated[
        str | None,
        Help(
            "With `replicates`, the column of cell types, each of which is tested.",
            metavar="COLUMN",
        ),
    ] = None,
    min_cells: options.MinCells = 10,
    alternative: Annotated[
        Alternative,
        Help('"mixed" finds sets whose genes move both ways; "greater" and "less" look one way.'),
    ] = "two-sided",
    correlation: Annotated[
        Literal["atlas", "samples", "none"] | arguments.MatrixLike,
        Help(
            'What the samples\' own correlation is shrunk towards: "atlas", the bundled one; a'
            ' matrix of other samples; or "samples" for nothing. "none" takes genes as'
            " independent.",
            metavar="atlas|samples|none|FILE",
        ),
    ] = "atlas",
    scale: options.GivenScale = None,
    trend: Annotated[
        bool | None,
        Help("Whether low genes are taken to be noisier. The default is so for counts and TPM."),
    ] = None,
    permutations: Annotated[
        int,
        Within(100, 1_000_000),
        Help("How precisely `nes` and `p_independent` are estimated; and the mixed test's draws."),
    ] = 1000,
    seed: options.Seed = 0,
    min_size: options.WeightedMinSize = None,
    max_size: options.WeightedMaxSize = None,
    id_map: arguments.IdMap = None,
    duplicates: options.Duplicates = None,
    sample_column: options.SampleColumn = None,
    allow_cells: options.AllowCells = False,
    layer: options.Layer = None,
    gene_column: options.GeneColumn = None,
    sample_columns: options.SampleColumns = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
) -> EnrichResult:
    """Find the pathways that change, from counts or logged values and a sample sheet.

    The null hypothesis is that a set's genes change as random genes of like mean do, with noise
    that is correlated as in the samples and in an atlas of many studies.

    Returns
    -------
    EnrichResult
        By set, or by (contrast or cell type, set), smallest p first: `size es nes p_value
        p_adjusted p_independent inflation higher_in leading_edge peak`.

    Examples
    --------
    >>> from setwise import example
    >>> result = enrich(example.EXPRESSION, example.SAMPLES, example.SETS, id_map=example.PROBES)
    >>> result.table.loc["granulocyte migration", "higher_in"]
    'AML'
    """
    call = Call(locals())
    source, reference = as_reference(correlation, ("atlas", "samples", "none"), call.notes)
    if by is not None and not replicates:
        raise InputError("by tests each cell type, so needs replicates, the column of donors.")
    collection = call.weighted_sets()
    if alternative == "mixed":
        collection = refuse_weights(collection, "alternative='mixed'")
    call.digests.update(reference.digests if reference else {})
    call.settle(
        correlation=source,
        weight=1.0,
        draws=permutations * (1 if alternative == "mixed" else SETS_PER_PERMUTATION),
        replicates=[replicates] if isinstance(replicates, str) else list(replicates or []),
    )
    with call.work() as work:

        def test(study: Comparison) -> StudyOutcome:
            call.settle_design(study, modelled=True)
            call.settle(trend=study.has_trend if trend is None else trend)
            settings = call.settings(EnrichSettings)
            return test_study(study, collection, settings, reference, call.options.translate, work)

        if not replicates:
            outcomes: Outcomes = {None: test(call.study(modelled=True))}
            samples = pd.DataFrame()
        else:
            studies, samples = call.pooled_studies(work)
            outcomes = each_testable(studies, test, call.notes)
    whole = joined(outcomes, lambda genes: call.match(collection, genes, of_any_size=True))
    call.digests.update(whole.digests)
    call.notes.extend(whole.tested.notes)
    call.settle(coverage=whole.tested.coverage)
    if source == "none" and alternative != "mixed":
        call.notes.append(INDEPENDENCE)
    table = whole.tested.table
    columns = [name for name in [*COLUMNS.split(), "peak"] if name in table]
    return EnrichResult(
        table=naming.described(table[columns], collection.details),
        settings=call.settings(EnrichSettings),
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(whole.tested.sets),
        ranking=whole.tested.ranking,
        labels=whole.labels,
        design=whole.design,
        genes=whole.genes,
        one_class_only=whole.one_class_only,
        samples=samples,
        components=whole.components,
    )

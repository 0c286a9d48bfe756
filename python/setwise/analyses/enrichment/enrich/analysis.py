"""From counts or logged values and a sample sheet to pathways."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal, Unpack

import pandas as pd

from setwise.analyses.call import Call, labels_and_sets
from setwise.analyses.enrichment.enrich.gene_tests import GeneTests
from setwise.analyses.enrichment.enrich.groups import Outcomes, StudyOutcome, each_testable, joined
from setwise.analyses.enrichment.enrich.result import COLUMNS, EnrichResult, set_test_for
from setwise.analyses.enrichment.enrich.set_test import Alternative, EnrichSettings, Task
from setwise.base import options
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import OptionError
from setwise.data.comparison import Comparison
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.arguments import Name
from setwise.inputs.cells.by_donor import pooled_studies
from setwise.inputs.references import as_reference
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.sets.matching import match_sets
from setwise.inputs.study import ExpressionOrStudy, comparison_of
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
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    sets: arguments.SetsAfterLabels = None,
    *,
    contrast: Contrasts = None,
    blocks: arguments.Blocks = None,
    covariates: arguments.Covariates = None,
    replicates: Annotated[
        str | Sequence[str] | None,
        Help(
            "For single cells, the column of donors. Each donor's cells of one class are added up,"
            " and donors that have every class are paired. For lanes or runs, the column of"
            " samples.",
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
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
    **reading: Unpack[arguments.StudyOptions],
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
    labels, sets = labels_and_sets(expression, labels, sets)
    call = Call(sets, **reading)
    source, reference = as_reference(correlation, ("atlas", "samples", "none"), call.notes)
    if by is not None and not replicates:
        raise OptionError("by", "tests each cell type, so needs replicates=, the column of donors.")
    set_test, sizes = set_test_for(alternative), call.sizes(min_size, max_size)
    collection = set_test.usable(call.weighted_sets())
    call.digests.update(reference.digests if reference else {})

    def test(study: Comparison) -> StudyOutcome:
        """What it notes joins the study's own notes."""
        settings = EnrichSettings(
            **sizes.as_dict(),
            weight=1.0,
            contrast={one.name: dict(one.weights) for one in study.phenotype.contrasts} or None,
            blocks=study.design.block_name,
            covariates=list(study.design.covariate_names),
            alternative=alternative,
            correlation=source,
            trend=study.has_trend if trend is None else trend,
            permutations=permutations,
            draws=permutations * set_test.draws_per_permutation,
            seed=seed,
            replicates=[replicates] if isinstance(replicates, str) else list(replicates or []),
            by=by,
            min_cells=min_cells,
        )
        genes = GeneTests.of(study, work.runner, study.notes, trend=settings.trend)
        matched = match_sets(
            collection,
            genes.ids,
            study.notes,
            sizes.min_size,
            sizes.max_size,
            samples=study.matrix.samples,
            translate=call.options.translate,
        )
        parts = set_test.run(Task(genes, matched, settings, reference, study.notes), work)
        return StudyOutcome(
            study, settings, genes, matched, dict(zip(genes.contrasts, parts, strict=True))
        )

    with Work(threads, progress, executor) as work:
        if not replicates:
            given = call.study(expression, labels, blocks, covariates)
            outcomes: Outcomes = {
                None: test(comparison_of(given, contrast, call.options, modelled=True))
            }
            samples = pd.DataFrame()
        else:
            of_cells = expression, labels, contrast, blocks, covariates, call.options
            studies, samples = pooled_studies(
                *of_cells, replicates, by, min_cells, work.runner, call.notes
            )
            outcomes = each_testable(studies, test, call.notes)
    whole = joined(outcomes, lambda genes: call.match(collection, genes, None))
    call.digests.update(whole.digests)
    call.notes.extend(whole.tested.notes)
    table = whole.tested.table
    columns = [name for name in [*COLUMNS.split(), "peak"] if name in table]
    return EnrichResult(
        table=naming.described(table[columns], collection.details),
        settings=replace([*outcomes.values()][-1].settings, coverage=whole.tested.coverage),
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

"""From counts or logged values and a sample sheet to pathways."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Unpack

import pandas as pd

from setwise.analyses.call import Call, labels_and_sets
from setwise.analyses.enrichment.enrich import any_change
from setwise.analyses.enrichment.enrich.gene_tests import GeneTests
from setwise.analyses.enrichment.enrich.groups import Part, StudyOutcome, each_testable, joined
from setwise.analyses.enrichment.enrich.result import COLUMNS, EnrichResult, set_test_for
from setwise.analyses.enrichment.enrich.set_test import Alternative, EnrichSettings, Task
from setwise.analyses.quality.views import remarks_of
from setwise.base import options
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import OptionError
from setwise.base.notes import Notes
from setwise.base.threads import one_blas_thread
from setwise.data.comparison import Comparison
from setwise.engine.work import Work
from setwise.inputs import arguments, contrast_files
from setwise.inputs.arguments import Name
from setwise.inputs.cells.by_donor import Studies, pooled_studies
from setwise.inputs.comparisons import modelled
from setwise.inputs.contrast_files import Plan
from setwise.inputs.options import InputOptions
from setwise.inputs.references import as_reference
from setwise.inputs.samples.contrasts import ANY
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.sets.matching import match_sets
from setwise.inputs.study import ExpressionOrStudy, Study
from setwise.results import naming

Contrasts = Annotated[
    tuple[Name, Name]
    | Sequence[tuple[Name, Name]]
    | Mapping[str, Mapping[Name, float]]
    | Literal["any"]
    | arguments.TableLike
    | None,
    Help(
        "What to compare: (a, b), where positive means higher in a; a list of such pairs;"
        ' ("each", b); "any", for any change among the classes; or {name: {class: weight}}, as for'
        " an interaction. Or nf-core's table of contrasts. Two classes need none.",
        command="Positive scores mean higher in A. Give it once for each contrast. A may be 'each'."
        " One word is nf-core's file of contrasts, or 'any' for any change among the classes.",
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
    plans = (
        contrast_files.read_plans(contrast, Notes()) if contrast_files.is_table(contrast) else []
    )
    if plans and not isinstance(expression, Study):
        reading["label_column"] = list(dict.fromkeys(plan.variable for plan in plans))
    call = Call(sets, **reading)
    source, reference = as_reference(correlation, ("atlas", "samples", "none"), call.notes)
    if by is not None and not replicates:
        raise OptionError("by", "tests each cell type, so needs replicates=, the column of donors.")
    asks_any = isinstance(contrast, str) and contrast == ANY
    if asks_any and alternative in ("greater", "less"):
        raise OptionError(
            "alternative", f"cannot be {alternative!r}, as any change has no one way."
        )
    set_test, sizes = set_test_for(alternative), call.sizes(min_size, max_size)
    collection = set_test.usable(call.weighted_sets())
    call.digests.update(reference.digests if reference else {})

    def test(study: Comparison) -> StudyOutcome:
        """What it notes joins the study's own notes."""
        settings = EnrichSettings(
            **sizes.as_dict(),
            weight=1.0,
            contrast={one.name: dict(one.weights) for one in study.phenotype.contrasts} or None,
            any_change=asks_any and len(study.phenotype.contrasts) > 1,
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
        tested = set_test.run(Task(genes, matched, settings, reference, study.notes), work)
        symbols = matched.details.symbols
        if settings.any_change:
            by_gene = any_change.of_genes(genes, symbols, work.runner)
            by_set = any_change.of_sets(tested, genes, matched, by_gene["F"])
            lone = pd.concat(genes.one_class_only).sort_values("p_value", kind="stable")
            parts = {ANY: Part(by_set, by_gene, lone[~lone.index.duplicated()])}
        else:
            parts = {
                name: Part(tested[place], genes.table(place, symbols), genes.one_class_only[place])
                for place, name in enumerate(genes.contrasts)
            }
        parts = {
            name: Part(own, *map(call.with_own_ids, tables))
            for name, (own, *tables) in parts.items()
        }
        return StudyOutcome(study, settings, genes.ids, matched, parts)

    with one_blas_thread(), Work(threads, progress, executor) as work:
        if not replicates:
            given = call.study(expression, labels, blocks, covariates)
            studies: Studies = {None: partial(_comparisons, given, contrast, plans, call.options)}
            pooled = pd.DataFrame()
        else:
            if plans:
                contrast, covariates = _as_options(plans, covariates)
            of_cells = expression, labels, contrast, blocks, covariates, call.options
            studies, pooled = pooled_studies(
                *of_cells, replicates, by, min_cells, work.runner, call.notes
            )
        outcomes = each_testable(studies, test, call.notes)
        whole = joined(outcomes, lambda genes: call.match(collection, genes, None))
    call.digests.update(whole.digests)
    call.notes.extend(whole.tested.notes)
    table = whole.tested.table
    columns = COLUMNS.replace("higher_in", "higher_in lower_in").split()
    columns = [name for name in [*columns, "peak"] if name in table]
    columns += [name for name in table if name.startswith(any_change.COURSE)]
    samples = whole.checked.table
    if len(pooled):
        samples = pooled.join(samples.drop(columns=pooled.columns, errors="ignore"))
        samples = samples.fillna({"flag": "", "remark": ""})
    for remark in remarks_of(samples[samples["flag"] != "noisy"]):
        call.notes.warn(remark)
    return EnrichResult(
        table=naming.described(table[columns], collection.details),
        settings=_settings_of([*outcomes.values()][-1], whole.tested.coverage),
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(whole.tested.sets),
        ranking=whole.tested.ranking,
        labels=whole.labels,
        design=whole.design,
        genes=whole.genes,
        one_class_only=whole.one_class_only,
        samples=samples,
        components=whole.checked.components,
        correlations=whole.checked.correlations,
    )


def _comparisons(
    study: Study, contrast: object, plans: list[Plan], reading: InputOptions
) -> list[Comparison]:
    asked: list[tuple[Study, object]] = [(plan.applied_to(study), plan.contrasts) for plan in plans]
    comparisons = [
        one
        for own, contrasts in asked or [(study, contrast)]
        for one in modelled(own, contrasts, reading)
    ]
    for one in comparisons if len(comparisons) > 1 else ():
        if terms := [*filter(None, [one.design.block_name]), *one.design.covariate_names]:
            one.notes.method(f"The model was adjusted for {', '.join(terms)}.")
    return comparisons


def _as_options(plans: list[Plan], covariates: Any) -> tuple[Any, Any]:
    """The contrasts and covariates, for columns that are first added up by their class."""
    plan = plans[0]
    if len(plans) > 1 or plan.excluded[0] or (plan.blocking and covariates is not None):
        raise OptionError(
            "contrast",
            "must have one variable and one blocking, with no exclusions or further covariates, to"
            " go with replicates=. Add the columns up with pseudobulk first.",
        )
    return plan.contrasts, list(plan.blocking) or covariates


def _settings_of(outcomes: list[StudyOutcome], coverage: float) -> EnrichSettings:
    """Those of one study's comparisons, with the terms that all their models have."""
    each = [outcome.settings for outcome in outcomes]
    return replace(
        each[0],
        contrast={name: own for one in each for name, own in (one.contrast or {}).items()} or None,
        blocks=each[0].blocks if len({one.blocks for one in each}) == 1 else None,
        covariates=[
            name for name in each[0].covariates if all(name in one.covariates for one in each)
        ],
        coverage=coverage,
    )

"""How well the top genes of a ranking classify samples that they were not chosen on."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Unpack, get_args

import numpy as np
import pandas as pd

from setwise.analyses.biomarkers.candidates import (
    CandidateGenes,
    Candidates,
    as_candidates,
    highest_first,
)
from setwise.analyses.biomarkers.cohort import preparation_of
from setwise.analyses.biomarkers.likeness import remembered
from setwise.analyses.biomarkers.panel import learn_panel
from setwise.analyses.biomarkers.performance import area_under, performance, roc_curve
from setwise.analyses.biomarkers.sweeps import Solver
from setwise.analyses.biomarkers.trials import (
    Learnt,
    Outcome,
    Protocol,
    Ranker,
    Trials,
    ValidationSettings,
    held_out_together,
)
from setwise.analyses.biomarkers.validation_result import OPTIMISTIC, ValidationResult
from setwise.analyses.call import Call
from setwise.base import options
from setwise.base.arrays import Floats, divide_rounding_up
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, counted
from setwise.base.notes import Notes
from setwise.base.paths import is_path
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.design import Design
from setwise.data.digest import digest
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.comparisons import comparison_of
from setwise.inputs.rankings.lists import as_gene_list
from setwise.inputs.rankings.reading import as_scores
from setwise.inputs.sets.matching import match_list
from setwise.inputs.study import ExpressionOrStudy

type RankBy = Learnt | arguments.Scores | arguments.GeneList
FoldBlocks = Annotated[
    arguments.BySample | None,
    Help(
        "The sample sheet's column of patients, pairs or other blocks, each of which stays in one"
        " fold; or a label for each sample.",
        command="The sample sheet's column of patients or pairs, each of which stays in one fold.",
        metavar="COLUMN",
    ),
]
_LEAST_IN_A_CLASS = 3


@public
def validate_biomarkers(
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    *,
    candidates: CandidateGenes = None,
    rank_by: Annotated[
        RankBy | Mapping[str, RankBy],
        Help(
            '"srvs" or "t", which are learnt inside each fold; or a ranking made without these'
            " labels, as scores by gene (highest first), their path, or a list. A dict of these by"
            " name compares them on the same folds.",
            command="srvs, t, or a ranking made without these labels. Repeat it to compare them.",
            metavar="NAME_OR_FILE",
            repeats=True,
        ),
    ] = "srvs",
    contrast: arguments.Contrast = None,
    blocks: FoldBlocks = None,
    covariates: arguments.Covariates = None,
    protocol: Protocol = "nested",
    folds: Annotated[
        int | Literal["loo"],
        Within(2),
        Help('A number of stratified folds, or "loo" to leave out one sample or block at a time.'),
    ] = 5,
    repeats: Annotated[
        int, Within(1, 1000), Help("How many divisions into folds to average over.")
    ] = 10,
    max_genes: Annotated[int, Within(1), Help("The most genes to classify with.")] = 50,
    screen: Annotated[
        int,
        Within(2, 5000),
        Help("Inside each fold, SRVS sees only this many genes: those with the largest |t| there."),
    ] = 200,
    solver: Solver = "omp",
    permutations: options.Permutations = 200,
    fixed_draws: Annotated[
        bool, Help("Test one division into folds and stop at `permutations`, even near p = 0.05.")
    ] = False,
    random_sets: Annotated[
        int, Within(1, 10_000_000), Help("How many random sets of genes to compare with.")
    ] = 5000,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    progress: options.Progress = None,
    **reading: Unpack[arguments.StudyOptions],
) -> ValidationResult:
    """Estimate how well the top genes would classify new samples, and test that against chance.

    The null hypothesis is that the candidates' expression is unrelated to the classes.

    Returns
    -------
    ValidationResult
        By number of genes: `accuracy balanced_accuracy`.

    Examples
    --------
    >>> from setwise import example, read_study
    >>> study = read_study(example.EXPRESSION, example.SAMPLES, id_map=example.PROBES)
    >>> panel = validate_biomarkers(study, rank_by="t").panel
    """
    call = Call(**reading)
    given = call.study(expression, labels, blocks, covariates)
    if protocol == "published" and given.covariates is not None:
        raise InputError("protocol='published' takes no covariates, as the paper has none.")
    study = comparison_of(given, contrast, call.options, continuous=False, for_folds=True)
    call.notes.extend(study.notes)
    assert study.phenotype.classes is not None
    study.phenotype.require(_LEAST_IN_A_CLASS)
    pool, design = as_candidates(study, candidates, call.notes), study.design
    together = held_out_together(design)
    fold_count = _fold_count("loo" if protocol == "published" else folds, design)
    settings = ValidationSettings(
        contrast=study.phenotype.classes,
        blocks=design.block_name,
        covariates=list(design.covariate_names),
        protocol=protocol,
        solver=solver,
        permutations=permutations,
        fixed_draws=fixed_draws,
        random_sets=random_sets,
        seed=seed,
        folds=fold_count,
        # There is only one way to leave out each in turn.
        repeats=1 if fold_count > together.max() else repeats,
        max_genes=min(max_genes, len(pool.genes)),
        screen=min(screen, len(pool.genes)),
    )
    if protocol == "published":
        call.notes.warn(OPTIMISTIC)
    rankings, are_named = _by_name(rank_by)
    with Work(threads, progress) as work:
        trials = Trials(pool, design, settings, work)
        outcomes = {
            name: trials.run(_as_ranker(ranking, pool, call.notes))
            for name, ranking in rankings.items()
        }
        baseline = trials.without_selection()
    call.digests.update(pool.digests)
    if not design.is_plain:
        call.digests["design"] = digest(design.covariates, design.blocks)
    first, in_first = next(iter(outcomes.values())), study.phenotype.values == 1
    curves = {name: outcome.curve for name, outcome in outcomes.items()}
    comparison = pd.DataFrame(
        [outcome.verdict for outcome in outcomes.values()], ids.index(list(outcomes), "ranking")
    )
    areas = [area_under(roc_curve(outcome.scores, in_first)) for outcome in outcomes.values()]
    panel, recipe = learn_panel(
        pool, first.verdict.genes, design.covariate_sheet, settings.contrast, preparation_of(study)
    )
    recipe["training"] = remembered(study.values, study.genes, first.verdict.genes)
    frequency = _frequency(first, pool)
    panel["frequency"] = frequency.reindex(panel.index, fill_value=0.0)
    return ValidationResult(
        table=pd.concat(curves, names=["ranking"]) if are_named else first.curve,
        settings=settings,
        provenance=call.provenance(),
        notes=call.notes,
        majority_accuracy=max(study.phenotype.class_sizes.values()) / pool.samples,
        least_p_value=first.least_p_value,
        comparison=comparison.assign(auc=areas, **baseline),
        performance=performance(first.scores, in_first, together),
        predictions=_predictions(first.scores, study, settings.contrast),
        roc=roc_curve(first.scores, in_first),
        panel=call.with_symbols(panel),
        frequency=call.with_symbols(frequency.to_frame()),
        recipe=dict(recipe),
        outside_rankings=tuple(name for name in rankings if not _is_learnt(rankings[name])),
        **first.verdict._asdict(),
    )


def _frequency(outcome: Outcome, pool: Candidates) -> pd.Series:
    shares = pd.Series(outcome.frequency, ids.index(pool.genes, "gene"), name="frequency")
    return shares[shares > 0].sort_values(ascending=False, kind="stable")


def _predictions(scores: Floats, study: Comparison, classes: tuple[str, str]) -> pd.DataFrame:
    """In the file's order."""
    scores, labels = scores[:, np.argsort(study.phenotype.columns)], study.labels
    mean = scores.mean(axis=0)
    return labels.to_frame().assign(
        predicted=np.where(mean > 0, *classes).tolist(),
        score=mean,
        share_right=((scores > 0) == (labels == classes[0]).to_numpy()).mean(axis=0),
    )


def _fold_count(folds: int | Literal["loo"], design: Design) -> int:
    together, phenotype = held_out_together(design), design.phenotype
    units = int(together.max()) + 1
    count = units if folds == "loo" else min(folds, units)
    for name in phenotype.class_sizes:
        size = len(set(together[phenotype.labels == name]))
        if size < _LEAST_IN_A_CLASS:
            raise InputError(
                f"The class {name!r} is in {counted(size, 'block')}, and holding blocks out needs"
                f" at least {_LEAST_IN_A_CLASS}. To adjust for a batch, pass it in covariates."
            )
        if size - divide_rounding_up(size, count) < 2:
            raise InputError(f"With folds={folds}, a class of {size} leaves too few to learn from.")
    return count


def _is_learnt(ranking: object) -> bool:
    return isinstance(ranking, str) and ranking in get_args(Learnt)


def _by_name(rank_by: object) -> tuple[dict[str, object], bool]:
    """The rankings, and whether they came named."""
    if isinstance(rank_by, Mapping) and not all(map(pd.api.types.is_number, rank_by.values())):
        return {str(name): ranking for name, ranking in rank_by.items()}, True
    return {str(rank_by) if _is_learnt(rank_by) else "the given ranking": rank_by}, False


def _as_ranker(ranking: Any, pool: Candidates, notes: Notes) -> Ranker:
    if _is_learnt(ranking):
        return ranking
    if is_path(ranking) or isinstance(ranking, Mapping | pd.Series):
        ranking = highest_first(as_scores(ranking)).index
    notes.append(
        "A given ranking is taken on trust: if these labels shaped it, the figures are optimistic."
    )
    genes = as_gene_list(ranking, "ranking")
    return match_list(genes, pool.genes, "the ranking", "the candidates", notes).tolist()

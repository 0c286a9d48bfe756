"""Cross-validation of one ranking of the candidates."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from setwise import _core
from setwise.analyses.biomarkers.candidates import Candidates
from setwise.analyses.biomarkers.sweeps import Solver, SweepSettings
from setwise.base.arrays import Floats, Integers, divide_rounding_up
from setwise.base.declarations import Help
from setwise.base.options import LEVEL
from setwise.data.design import Design
from setwise.engine import statistics
from setwise.engine.work import Work
from setwise.results.settings import Settings

#: Permutations stop once this many have done as well as the real labels.
ENOUGH_HITS = 20
#: While a p-value may be on either side of the level, the test goes on up to these.
MOST_PERMUTATIONS, _MOST_DIVISIONS = 5000, 200
_STANDARD_ERRORS = 2.5
#: So many of the shuffles' standard deviations above their mean, a result needs no more of them.
_FAR_BEYOND = 3.5
#: Inside a fold, the order of the top genes settles long before their weights do.
_FOLD_TOLERANCE = 0.01
_ROUNDING_DIGITS = 12

Protocol = Annotated[
    Literal["nested", "published"],
    Help('"published" reproduces the paper\'s, whose figures are optimistic.'),
]
Learnt = Literal["srvs", "t"]
#: A ranking to learn inside each fold, or the candidates' places in a given order.
Ranker = Learnt | list[int]


@dataclass(frozen=True, kw_only=True)
class ValidationSettings(Settings):
    contrast: tuple[str, str]
    protocol: Protocol
    folds: int
    max_genes: int
    screen: int
    solver: Solver
    permutations: int
    random_sets: int
    seed: int
    repeats: int = 1
    blocks: str | None = None
    covariates: list[str] = field(default_factory=list)
    #: True of results that were saved before there was a choice.
    fixed_draws: bool = True


class Verdict(NamedTuple):
    accuracy: float
    balanced_accuracy: float
    p_value: float
    random_p_value: float
    genes: tuple[str, ...]


class Outcome(NamedTuple):
    #: The accuracy for each number of genes.
    curve: pd.DataFrame
    verdict: Verdict
    least_p_value: float
    #: Held-out scores: a row for each repeat, with the samples in the pool's order.
    scores: Floats
    #: The share of folds that chose each candidate.
    frequency: Floats


def held_out_together(design: Design) -> Integers:
    """Each sample's block, which without blocks is its own."""
    return np.arange(len(design.blocks)) if design.block_name is None else design.blocks


def _in_doubt(merits: list[float], shuffled: Floats) -> bool:
    """Whether the level is within reach of the sampling errors of both."""
    if min(merits) > max(shuffled.max(), shuffled.mean() + _FAR_BEYOND * shuffled.std()):
        return False
    margin = _STANDARD_ERRORS * np.std(merits) / np.sqrt(max(len(merits) - 1, 1))
    edges = np.mean(merits) - 10.0**-_ROUNDING_DIGITS + np.array([margin, -margin])
    fewest, most = (shuffled >= edges[:, None]).mean(axis=1)
    error = _STANDARD_ERRORS * np.sqrt(LEVEL * (1 - LEVEL) / len(shuffled))
    return bool(fewest - error < LEVEL < most + error)


class _Rates(NamedTuple):
    accuracy: Floats
    balanced_accuracy: Floats


class Trials:
    def __init__(
        self, pool: Candidates, design: Design, settings: ValidationSettings, work: Work
    ) -> None:
        self._pool, self._design, self._settings, self._work = pool, design, settings, work
        self._genes = pool.standardised(work.runner)
        self._is_published = settings.protocol == "published"

    def run(self, ranker: Ranker) -> Outcome:
        runner, settings = self._work.runner, self._settings
        ranker = self._on_all_samples(ranker) if self._is_published else ranker
        validation = self._validation(ranker)
        self._work.bar.start("Folds", None)
        trials = [validation.trial(runner, repeat) for repeat in range(settings.repeats)]
        curve = np.mean([trial.curve for trial in trials], axis=0)
        chosen = np.concatenate([trial.chosen for trial in trials])
        folds = settings.folds * settings.repeats
        # The curve is often flat, so its peak moves with the seed far more than this mean does.
        size = round(len(chosen) / folds)
        if self._is_published:
            size = 1 + int(np.argmax(np.round(self._merit(curve), _ROUNDING_DIGITS)))
        panel = validation.rank(runner)[:size]
        if self._is_published:
            trials = [self._validation(panel, whole_panel=True).trial(runner, 0)]
        # Random sets are tried in the first division into folds alone.
        tested = trials[0].nested
        random = self._merit(validation.random_sets(runner, size, settings.random_sets))
        as_good = random >= self._merit(tested) - 10.0**-_ROUNDING_DIGITS
        p_value = random_p_value = float(statistics.sampled_p(as_good.sum(), len(random)))
        least_p_value = 1 / (len(random) + 1)
        if not self._is_published:
            merits = [float(self._merit(trial.nested)) for trial in trials]
            p_value, least_p_value = self._permutation_test(validation, merits)
        reached = self._rates(np.mean([trial.nested for trial in trials], axis=0))
        verdict = Verdict(
            accuracy=float(reached.accuracy),
            balanced_accuracy=float(reached.balanced_accuracy),
            p_value=p_value,
            random_p_value=random_p_value,
            genes=tuple(self._pool.genes[panel]),
        )
        sizes = pd.Index(np.arange(1, len(curve) + 1), name="genes")
        chosen = np.concatenate([trial.chosen for trial in trials])
        times_chosen = np.bincount(chosen, minlength=len(self._pool.genes))
        return Outcome(
            pd.DataFrame(self._rates(curve)._asdict(), sizes),
            verdict,
            least_p_value,
            np.array([trial.scores for trial in trials]),
            times_chosen / folds,
        )

    def _permutation_test(
        self, validation: _core.Validation, merits: list[float]
    ) -> tuple[float, float]:
        """The p-value of the mean of `merits`, and the least that it could be.

        A shuffle has one division into folds, so varies more than that mean: the test errs on the
        safe side. Doubt can come of too few shuffles or too few divisions, so both grow.
        """
        runner, settings = self._work.runner, self._settings
        draws, hits = settings.permutations, ENOUGH_HITS
        merits = merits[:1] if settings.fixed_draws else merits
        shuffled = np.zeros(0)
        while True:
            self._work.bar.start("Permutations", draws)
            observed = np.mean(merits) - 10.0**-_ROUNDING_DIGITS
            least, are_all = validation.least_p_value(draws)
            shuffled = shuffled[: 0 if are_all else None]
            wanted = draws if are_all else hits - int((shuffled >= observed).sum())
            more = validation.shuffled(runner, len(shuffled), draws, observed, max(wanted, 0))
            shuffled = np.r_[shuffled, more]
            # A run that ended early did so on a hit, so has no need of the extra one.
            extra = len(shuffled) == draws and not are_all
            p_value = max(((shuffled >= observed).sum() + extra) / (len(shuffled) + extra), least)
            is_last = draws >= MOST_PERMUTATIONS or (are_all and len(merits) >= _MOST_DIVISIONS)
            if settings.fixed_draws or least >= LEVEL or is_last or not _in_doubt(merits, shuffled):
                return float(p_value), least
            draws, hits = min(4 * draws, MOST_PERMUTATIONS), 4 * hits
            repeats = range(len(merits), min(4 * len(merits), _MOST_DIVISIONS))
            merits += [float(self._merit(validation.trial(runner, n).nested)) for n in repeats]

    def without_selection(self) -> dict[str, float]:
        """The accuracy of all the candidates together, in the same folds."""
        validation, repeats = self._validation("t"), range(self._settings.repeats)
        correct = [validation.every_gene(self._work.runner, repeat) for repeat in repeats]
        rates = self._rates(np.mean(correct, axis=0))._asdict()
        return {f"{name}_of_all": float(rate) for name, rate in rates.items()}

    def _rates(self, correct: ArrayLike) -> _Rates:
        """`correct` counts the samples rightly classed, in the second class and in the first."""
        in_first, samples = self._pool.phenotype.values.sum(), self._pool.samples
        by_class = np.divide(correct, [samples - in_first, in_first])
        return _Rates(np.asarray(correct).sum(axis=-1) / samples, np.mean(by_class, axis=-1))

    def _merit(self, correct: ArrayLike) -> Floats:
        """The paper goes by plain accuracy, and the default by balanced."""
        rates = self._rates(correct)
        return rates.accuracy if self._is_published else rates.balanced_accuracy

    def _on_all_samples(self, ranker: Ranker) -> list[int]:
        runner, pool = self._work.runner, self._pool
        if ranker != "srvs":
            return self._validation(ranker).rank(runner)
        sweeps = SweepSettings(solver=self._settings.solver, seed=self._settings.seed)
        sweeps = sweeps.fitted_to(len(pool.genes), pool.samples)
        weights = self._genes.select(runner, pool.response, sweeps.in_core()).weights
        return _core.descending(np.abs(weights)).tolist()

    def _validation(self, ranker: Ranker, *, whole_panel: bool = False) -> _core.Validation:
        settings = self._settings
        sweeps, order, most_genes = None, None, settings.max_genes
        if isinstance(ranker, list):
            order, most_genes = ranker, min(most_genes, len(ranker))
        elif ranker == "srvs":
            sweeps, most_genes = self._sweeps_in_a_fold(), min(most_genes, settings.screen)
        return _core.Validation(
            self._genes,
            (self._pool.phenotype.values == 1).tolist(),
            sweeps=sweeps,
            screen=settings.screen,
            order=order,
            most_genes=most_genes,
            folds=settings.folds,
            seed=settings.seed,
            blocks=held_out_together(self._design).tolist(),
            covariates=self._design.covariates.T.tolist(),
            whole_panel=whole_panel,
        )

    def _sweeps_in_a_fold(self) -> _core.Sweeps:
        settings, samples = self._settings, self._pool.samples
        training = samples - divide_rounding_up(samples, settings.folds)
        sweeps = SweepSettings(
            solver=settings.solver, seed=settings.seed, tolerance=_FOLD_TOLERANCE
        )
        return sweeps.fitted_to(settings.screen, training).in_core()

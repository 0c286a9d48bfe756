"""The engine's statistics, tallies and records, as Python sees them."""

import pickle

import numpy as np
import pytest

from setwise import _core

SCORES = np.random.default_rng(0).normal(scale=3000, size=40)
SETS = _core.Sets(np.array([0, 3, 8]), np.array([7, 2, 30, 1, 2, 3, 39, 20], np.uint32))
WEIGHTS = np.array([1, -2, 0.5, 3, 0, -1, 1, 4])
FIELDS = [name for name in dir(_core.Tally) if not name.startswith("_")]
STATISTICS = {
    "genes": _core.Statistic.genes(),
    "running sum": _core.Statistic.running_sum(SETS, 1, "greater"),
    "mean": _core.Statistic.sizes(SETS, WEIGHTS),
}


@pytest.fixture
def runner():
    return _core.Runner(2, _core.instruction_sets()[0], None)


def engine_of(runner, statistic):
    return _core.Engine(runner, _core.Source.shuffled_genes(SCORES, 0), statistic)


def sent(value):
    return pickle.loads(pickle.dumps(value))


def test_weights_follow_the_members(runner):
    terms = WEIGHTS * np.abs(SCORES[SETS.members()])
    starts = SETS.offsets()[:-1]
    expected = np.add.reduceat(terms, starts) / np.add.reduceat(np.abs(WEIGHTS), starts)
    assert engine_of(runner, STATISTICS["mean"]).observed[:2] == pytest.approx(expected)


@pytest.mark.parametrize("name", STATISTICS)
def test_a_tally_counts_the_kept_scores(runner, name):
    engine = engine_of(runner, STATISTICS[name])
    draws = engine.run(runner, 0, 100, None, "scores")
    tally, null = draws.tally, draws.kept.reshape(100, -1).astype(float)
    assert draws.kept is draws.kept
    assert tally.above is draws.tally.above
    assert tally.positive_sum == pytest.approx(np.maximum(null, 0).sum(axis=0))
    assert tally.negative_sum == pytest.approx(np.maximum(-null, 0).sum(axis=0))
    assert (tally.above == (null >= np.abs(engine.observed)).sum(axis=0)).all()
    assert (tally.below == (null <= -np.abs(engine.observed)).sum(axis=0)).all()


@pytest.mark.parametrize("name", STATISTICS)
def test_pickled_shards_add_up_to_the_whole(runner, name):
    engine, remote = engine_of(runner, STATISTICS[name]), engine_of(runner, sent(STATISTICS[name]))
    scales = np.full((len(engine.observed), 2), [0.5, 2]), True
    whole = engine.run(runner, 0, 100, scales, "scores")
    first, last = (sent(remote.run(runner, *span, scales, "scores")) for span in [(0, 9), (9, 100)])
    assert (np.concatenate([first.kept, last.kept]) == whole.kept).all()
    unscaled = engine.run(runner, 0, 100, None, "nothing").tally
    for tally in (first.tally + last.tally, unscaled + engine.recount(runner, whole.kept, scales)):
        for field in FIELDS:
            assert (getattr(tally, field) == getattr(whole.tally, field)).all()


def test_what_does_not_fit_is_refused(runner):
    for weights in (WEIGHTS[1:], WEIGHTS * np.nan):
        with pytest.raises(ValueError, match="finite weight"):
            _core.Statistic.sizes(SETS, weights)
    with pytest.raises(ValueError, match="out of range"):
        _core.Engine(runner, _core.Source.shuffled_genes(SCORES[:39], 0), STATISTICS["mean"])
    with pytest.raises(ValueError, match="scale for each sign"):
        engine_of(runner, STATISTICS["mean"]).run(runner, 0, 1, (np.ones((3, 2)), False), "nothing")
    mean, running_sum = (
        engine_of(runner, STATISTICS[name]).run(runner, 0, 1, None, "nothing").tally
        for name in ("mean", "running sum")
    )
    with pytest.raises(ValueError, match="different statistics"):
        mean + running_sum

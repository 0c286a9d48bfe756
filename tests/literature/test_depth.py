import numpy as np
import pytest
from scipy import stats

import made_up
import setwise as sw
from setwise.analyses.literature import depth
from setwise.base.notes import Notes


@pytest.mark.parametrize("seed", range(3))
def test_discoveries_are_those_of_the_exact_p_values(seed):
    exact = np.concatenate([[1e-7, 1e-5, 2e-4, 3e-3], np.linspace(0.01, 1, 296)])

    def draw(rows, count, seed):
        return np.random.default_rng(seed).binomial(count, exact[rows]), np.full(len(rows), count)

    hits, draws = draw(np.arange(300), 200, seed)
    found = depth.deepened((hits + 1) / 201, hits, draws, draw, seed, Notes())
    assert np.flatnonzero(stats.false_discovery_control(found) < 0.05).tolist() == [0, 1, 2]


def test_a_row_on_the_line_is_noted():
    def draw(rows, count, seed):
        return np.array([count // 20]), np.array([count])

    notes = Notes()
    [found] = depth.deepened(np.array([0.05]), *draw([0], 200, 0), draw, 0, notes)
    assert found == pytest.approx(0.05, abs=0.001)
    assert "another seed" in notes[0]


def test_shared_shuffles_agree_with_each_probes_own(model):
    array, id_map = made_up.probes()
    options = {"genes": made_up.genes(60), "windows": [20], "window": 20}
    shared = sw.probe_quality(array, id_map, model, permutations=20, **options).probes["p_value"]
    own = sw.probe_quality(array, id_map, model, permutations=3000, fixed_draws=True, **options)
    assert shared.min() < 1 / 21
    is_clear = ~own.probes["p_value"].between(0.002, 0.3)
    assert ((shared < 0.02)[own.probes.index] == (own.probes["p_value"] < 0.02))[is_clear].all()

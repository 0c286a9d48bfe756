import numpy as np
import pytest
from scipy import stats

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

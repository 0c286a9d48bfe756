import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import made_up
import setwise as sw


@given(
    st.integers(0, 1000), st.sampled_from([30, 400, 20_000]), st.sampled_from(["greater", "less"])
)
def test_matches_scipy(seed, total, alternative):
    random, names = np.random.default_rng(seed), np.array(made_up.genes(total))
    listed = set(
        random.choice(names[: total // 2], random.integers(1, min(total // 2, 900)), replace=False)
    )
    sets = made_up.random_sets(names, 5, (1, total), seed) | {
        "rich": [*sorted(listed)[:60], names[-1]]
    }
    table = sw.ora(
        listed, sets, background=names, alternative=alternative, min_size=1, max_size=total
    ).table
    for name, row in table.iterrows():
        shared, size = listed & set(sets[name]), len(sets[name])
        counts = [
            [len(shared), len(listed) - len(shared)],
            [size - len(shared), total - len(listed | set(sets[name]))],
        ]
        expected = stats.fisher_exact(counts, alternative)
        assert set(row["genes"]) == shared
        assert row["p_independent"] == pytest.approx(expected.pvalue, rel=1e-9, abs=1e-300)
        assert row["odds_ratio"] == pytest.approx(np.nan_to_num(expected.statistic, posinf=np.inf))
        assert row["expected"] == pytest.approx(size * len(listed) / total)
    assert table["p_value"].is_monotonic_increasing
    np.testing.assert_allclose(table["p_adjusted"], stats.false_discovery_control(table["p_value"]))


def test_list_and_sets_are_cut_to_the_background():
    sets = {"hit": made_up.genes(30), "missed": made_up.genes(20)[10:]}
    result = sw.ora(["G0", "G1", "G25"], sets, background=[*made_up.genes(20), "other"])
    assert result.table[["size", "overlap"]].to_numpy().tolist() == [[20, 2], [10, 0]]
    assert any("'G25'" in note for note in result.notes)
    assert (
        sw.ora(["G0"], sets | {"all": made_up.genes(35)[5:]}, background="annotated").params[
            "background_size"
        ]
        == 35
    )
    with pytest.raises(sw.InputError, match="Pass background="):
        sw.ora(["G0"], sets, background=None)


def test_each_of_many_lists_is_corrected_on_its_own(results):
    made_up.assert_same(results["ora_many"].table.loc["x"], results["ora"].table)


def test_random_lists_hold_the_level():
    names = made_up.genes(2000)
    table = sw.ora(
        made_up.random_sets(names, 200, (200, 400)),
        made_up.random_sets(names, 50, (100, 400), 1),
        background=names,
    ).table
    assert 0.025 < (table["p_independent"] < 0.05).mean() < 0.055
    assert (table["p_value"] < 0.05).mean() < 0.055

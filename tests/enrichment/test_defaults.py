"""Studies on which a careless default would give a wrong answer."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import made_up
import setwise as sw

CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize("convention", ["setwise", "broad"])
def test_three_a_side_is_too_small_to_permute(convention):
    files = CASES / "three_v_three.tsv", list("aaabbb"), CASES / "three_v_three.gmt"
    with pytest.warns(sw.SetwiseWarning, match="enrich"):
        result = sw.gsea(*files, min_size=5, convention=convention, sd_floor=0)
    assert result.table["fdr"].min() >= 0.05
    assert "too small" in result.finding
    assert "enrich" in result.finding
    assert "chance" not in result.finding


def test_genes_that_cannot_be_scored_leave_the_ranking(study):
    expression, labels, sets = study
    idle = pd.DataFrame(3.0, [f"idle{n}" for n in range(400)], expression.columns)
    idle.iloc[:200, 1:10] = np.nan
    idle.iloc[:200, 15] = 4
    result = sw.gsea(pd.concat([expression, idle]), labels, sets)
    assert set(result.dropped["item"]) == set(idle.index)
    assert result.table["es"].to_dict() == sw.gsea(*study).table["es"].to_dict()


def test_sets_that_no_draw_reached_tie_in_order_of_effect():
    data, sets = made_up.modules(0, samples=24, correlation=0)
    for name, shift in {"m1": 0.8, "m2": 4, "m3": 1.2}.items():
        data.loc[list(sets[name]), data.columns[:12]] += shift
    result = sw.gsea(data, list("a" * 12 + "b" * 12), sets, permutations=100)
    assert list(result.table.index[:3]) == ["m2", "m3", "m1"]
    assert "sets tie" in result.finding


def test_rank_genes_finds_many_modest_changes():
    data, _ = made_up.modules(0, samples=30, correlation=0)
    data.iloc[:30, :15] += 1.6
    table = sw.rank_genes(data, list("a" * 15 + "b" * 15), permutations=200).table
    called = set(table.index[table["p_adjusted"] < 0.05])
    assert len(called & set(data.index[:30])) >= 20
    assert len(called - set(data.index[:30])) <= 4
    welch = stats.ttest_ind(data.iloc[0, :15], data.iloc[0, 15:], equal_var=False).statistic
    assert table.at["G0", "score"] == pytest.approx(welch)


def test_a_small_noisy_class_still_shows_a_true_change():
    data, _ = made_up.modules(0, samples=42, correlation=0)
    data = (data - 8) * np.repeat([2, 1], [8, 34]) + 8
    data.iloc[0, :8] += 7
    table = sw.rank_genes(data, ["a"] * 8 + ["b"] * 34).table
    assert list(table.index[table["fwer"] < 0.05]) == ["G0"]


def test_halves_at_the_same_end_do_not_agree():
    ranking = pd.Series(np.linspace(3, -3, 1000), made_up.genes(1000))
    top, bottom = ranking.index[:60], ranking.index[-30:]
    sets = {"same_UP": top[::2], "same_DN": top[1::2], "apart_UP": top[::2], "apart_DN": bottom}
    table = sw.prerank(ranking, sets, halves=("_UP", "_DN"), correlation="none").table
    assert table.at["same", "p_value"] > 0.5
    assert table.at["apart", "p_value"] < 1e-20


def test_shuffled_labels_leave_no_independent_sets(study):
    expression, labels, _ = study
    shuffled = np.random.default_rng(1).permutation(labels.to_numpy())
    result = sw.gsea(expression, shuffled, made_up.random_sets(expression.index, 200))
    assert (result.table["p_value"] < 0.05).sum() > 3
    assert sw.explain_overlap(result, expression).independent == ()


def test_a_trait_that_is_true_for_responders_rises(study):
    expression, labels, sets = study
    scores = sw.score_samples(expression, sets, method="centroid")
    assert sw.regress_trait(scores, labels == "a").table.at["up", "coefficient"] > 0


def test_normalize_counts_filters_and_refuses_logs():
    counts = pd.DataFrame(
        np.random.default_rng(0).poisson([[100]] * 9 + [[1]], (10, 4))
    ).add_prefix("s")
    counts.index = made_up.genes(10)
    logged = sw.normalize_counts(counts)
    assert list(logged.index) == list(counts.index[:9])
    assert len(sw.normalize_counts(counts, keep_low=True)) == 10
    with pytest.raises(sw.InputError, match="logged already"):
        sw.normalize_counts(logged)


SHEET = pd.DataFrame({"pair": list(range(10)) * 2, "age": np.linspace(20, 70, 20)})
ANALYSES = {
    "gsea": lambda x, y, sets, _: sw.gsea(x, y, sets, permutations=50),
    "blocks": lambda x, y, sets, sheet: sw.gsea(x, y, sets, permutations=50, blocks=sheet["pair"]),
    "rotation": lambda x, y, sets, sheet: sw.gsea(
        x, y, sets, permutations=50, null="rotation", covariates=sheet[["age"]]
    ),
    "max_es": lambda x, y, sets, _: sw.max_es(x, y, sets, contrast=("a", "b"), permutations=50),
    "rank_genes": lambda x, y, *_: sw.rank_genes(x, y, permutations=50),
    "enrich": lambda x, y, sets, _: sw.enrich(x, y, sets, permutations=100),
    "mixed": lambda x, y, sets, _: sw.enrich(x, y, sets, permutations=100, alternative="mixed"),
    "srvs": lambda x, y, *_: sw.srvs(x[:60], y),
}


@pytest.mark.parametrize("analysis", ANALYSES)
@pytest.mark.parametrize("as_counts", [False, True])
def test_the_order_of_the_samples_changes_no_bit(analysis, as_counts, study):
    expression, labels, sets = study
    expression = (2 ** (expression - 3)).round() if as_counts else expression
    sheet, shuffled = (
        SHEET.set_axis(expression.columns),
        expression.sample(frac=1, axis=1, random_state=0),
    )
    found, expected = (ANALYSES[analysis](x, labels, sets, sheet) for x in (shuffled, expression))
    made_up.assert_same(found.table, expected.table)


@given(st.integers(0, 1000), st.sampled_from(["zscore", "centroid"]))
def test_z_scores_do_not_depend_on_the_order_of_rows_or_sets(seed, method):
    data, sets = made_up.modules(0, samples=6)
    expected = sw.score_samples(data, sets, method=method).table
    backwards = {name: sets[name][::-1] for name in reversed(sets)}
    found = sw.score_samples(data.sample(frac=1, random_state=seed), backwards, method=method).table
    made_up.assert_same(found.loc[expected.index], expected)


def test_a_significant_set_always_leads_the_table():
    for seed in range(30):
        data, sets = made_up.modules(seed, samples=16)
        data.iloc[:200, :8] += np.repeat([0.6, 0.8, 1, 1.2, 1.4], 40)[:, None]
        fdr = sw.gsea(data, list("a" * 8 + "b" * 8), sets, permutations=100).table["fdr"]
        assert (fdr < 0.05).is_monotonic_decreasing

from functools import partial
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import made_up
import setwise as sw
from naive import enrichment as naive

pytestmark = pytest.mark.filterwarnings("ignore:.*are tied:setwise.SetwiseWarning")

#: These tests are of the p-values against random sets, on which the corrected ones rest.
prerank = partial(sw.prerank, correlation="none")


def ranking_of(scores):
    return pd.Series(np.sort(scores)[::-1], made_up.genes(len(scores)))


NORMAL = ranking_of(np.random.default_rng(0).normal(size=3000))


def leaning_sets(count, genes=3000):
    """Sets that lean towards the top, from hardly to wholly."""
    random, names = np.random.default_rng(1), np.array(made_up.genes(genes))
    chances = (np.exp(-lean * np.arange(genes) / genes) for lean in np.linspace(0, 12, count))
    return {
        f"set{n}": random.choice(names, 15 + n, False, p / p.sum()) for n, p in enumerate(chances)
    }


@given(
    st.integers(0, 1000),
    st.sampled_from([0, 0.5, 1, 2]),
    st.sampled_from(["two-sided", "greater", "less"]),
)
def test_scores_match_the_twin(seed, weight, alternative):
    ranking = ranking_of(np.random.default_rng(seed).standard_t(2, 80))
    sets = made_up.random_sets(ranking.index, 4, (1, 79), seed)
    table = prerank(
        ranking, sets, weight=weight, alternative=alternative, min_size=1, permutations=50
    ).table
    expected = [
        naive.es(ranking.to_numpy(), ranking.index.isin(sets[n]), weight, alternative)
        for n in table.index
    ]
    np.testing.assert_allclose(table["es"], expected, atol=1e-12)


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
@pytest.mark.parametrize(
    ("shape", "seed"), [("normal", 2), ("positive", 2), ("positive", 8), ("huge", 2), ("huge", 7)]
)
def test_tails_agree_with_full_enumeration(shape, seed, alternative):
    scores = np.random.default_rng(seed).normal(size=36)
    scores = {
        "normal": scores,
        "positive": np.exp(scores),
        "huge": scores * np.where(scores > 1.2, 1000, 1),
    }[shape]
    ranking, places = ranking_of(scores), np.array(list(combinations(range(36), 5)))
    rises = np.abs(ranking.to_numpy())[places]
    after = rises.cumsum(axis=1) / rises.sum(axis=1, keepdims=True) - (places - np.arange(5)) / 31
    peak, trough = after.max(axis=1), (after - rises / rises.sum(axis=1, keepdims=True)).min(axis=1)
    null = peak if alternative == "greater" else np.where(peak + trough > 0, peak, trough)
    order = np.argsort(-null)[
        [0, 3, 30, 100, 300, 3000, 30_000] + [-1, -20, -400] * (alternative == "two-sided")
    ]
    sets = {str(row): ranking.index[places[row]] for row in order}
    table = prerank(ranking, sets, min_size=5, alternative=alternative).table
    for row in table.itertuples():
        same_sign = null if alternative == "greater" else np.abs(null[null * row.es > 0])
        exact = (same_sign >= abs(row.es) - 1e-12).mean()
        assert abs(np.log2(row.p_value / exact)) < 4 * row.log2_error + 0.05


def test_deep_tails_agree_with_the_exact_unweighted_ones():
    sets = leaning_sets(100)
    exact = prerank(NORMAL, sets, weight=0, alternative="greater").table
    sampled = prerank(NORMAL, sets, weight=1e-9, alternative="greater").table.loc[exact.index]
    errors = np.log2(sampled["p_value"] / exact["p_value"]) / sampled["log2_error"]
    assert exact["p_value"].min() < 1e-50
    assert errors.abs().max() < 4.5
    assert 0.7 < errors.std() < 1.4


def test_without_weights_or_ties_the_p_value_is_kolmogorov_and_smirnovs():
    ranking, sets = NORMAL[:300], leaning_sets(8, 300)
    for row in prerank(ranking, sets, weight=0).table.itertuples():
        inside = ranking.index.isin(sets[row.Index])
        assert row.p_value == pytest.approx(
            stats.ks_2samp(ranking[inside], ranking[~inside], method="exact").pvalue, rel=1e-6
        )
        assert row.log2_error == 0


@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_random_sets_get_uniform_p_values(alternative):
    table = prerank(
        NORMAL, made_up.random_sets(NORMAL.index, 2000, (15, 200)), alternative=alternative
    ).table
    assert stats.kstest(table["p_value"], "uniform").statistic < 0.04


@pytest.mark.parametrize("size", [15, 40, 100])
@pytest.mark.parametrize("ranking", [NORMAL, np.exp(NORMAL), NORMAL[::15], NORMAL**3])
def test_the_top_of_the_list_is_one_set_of_all_possible(ranking, size):
    row = prerank(ranking, {"top": ranking.index[:size]}, alternative="greater").table.iloc[0]
    assert row["es"] == pytest.approx(1)
    assert abs(np.log2(row["p_value"] * comb(len(ranking), size))) < 1


def test_genes_that_score_0_make_the_top_of_the_list_less_rare():
    ranking = NORMAL.where(NORMAL.abs() > 1.3, 0)
    row = prerank(ranking, {"top": ranking.index[:40]}, alternative="greater").table.iloc[0]
    ways = sum(comb(int((ranking == 0).sum()), zeros) for zeros in range(40))
    assert abs(np.log2(row["p_value"] * (comb(3000, 40) / ways))) < 1


@pytest.mark.parametrize(
    "scores",
    [
        np.where(np.arange(3000) % 5, 0, NORMAL),
        np.exp(NORMAL),
        np.r_[1e308, 1e300, 1e6, NORMAL[3:]],
        NORMAL + 2.5,
        NORMAL[::15],
    ],
    ids=["tied", "positive", "huge", "lopsided", "short"],
)
def test_hard_rankings_get_usable_p_values(scores):
    ranking = ranking_of(np.asarray(scores))
    sets = leaning_sets(60, len(ranking)) | {
        "top": ranking.index[:30],
        "bottom": ranking.index[-30:],
    }
    table = prerank(ranking, sets).table
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)
    assert table["p_value"].between(0, 1, "right").all()
    assert table.at["top", "p_value"] < 0.05


def test_scores_rounded_to_a_few_decimals_are_not_called_tied():
    assert NORMAL.round(2).duplicated().mean() > 0.5
    assert not any("tied" in note for note in prerank(NORMAL.round(2), leaning_sets(3)).notes)


@pytest.mark.parametrize("weight", [0, 1])
def test_ties_warn_and_row_order_has_no_effect(weight):
    ranking, sets = NORMAL.where(NORMAL.abs() > 1.3, 0), leaning_sets(20)
    with pytest.warns(sw.SetwiseWarning, match="8\\d% of the scores"):
        result = prerank(ranking, sets, weight=weight)
    mixed = prerank(
        ranking.sample(frac=1, random_state=0),
        dict(reversed(sets.items())),
        weight=weight,
        threads=1,
    )
    made_up.assert_same(mixed.table, result.table)


def test_a_p_value_depends_on_the_other_sets_only_by_sampling_error():
    sets = leaning_sets(40)
    together = prerank(NORMAL, sets).table["p_value"]
    assert together.min() < 1e-15
    for name in ("set2", "set12", "set39"):
        [alone] = prerank(NORMAL, {name: sets[name]}).table.itertuples()
        assert abs(np.log2(alone.p_value / together[name])) < 4 * alone.log2_error


def test_negating_the_ranking_mirrors_the_result():
    table, mirror = (prerank(ranking, leaning_sets(30)).table for ranking in (NORMAL, -NORMAL))
    np.testing.assert_allclose(mirror[["es", "nes"]], -table[["es", "nes"]], rtol=1e-12)
    made_up.assert_same(mirror[["p_value", "leading_edge"]], table[["p_value", "leading_edge"]])


def test_each_of_many_rankings_is_tested_on_its_own(results):
    made_up.assert_same(results["prerank_many"].table.loc["one"], results["prerank"].table)


def test_rankings_that_share_their_random_sets_get_what_each_would_alone():
    random, sets = np.random.default_rng(0), leaning_sets(20)
    screen = pd.DataFrame({name: NORMAL + random.normal(size=len(NORMAL)) for name in "abcde"})
    screen.loc[screen.index[::50], "c"] = np.nan
    together = sw.prerank(screen, sets, statistic="z").table
    for name, scores in screen.items():
        made_up.assert_same(together.loc[name], sw.prerank(scores, sets, statistic="z").table)


def test_halves_count_as_one_signed_set(results):
    table, whole = results["prerank_halves"].table, results["prerank"].table
    assert "pair_UP" not in table.index
    assert table.at["pair", "es"] > 0
    assert table.at["pair", "p_value"] < 3 * whole["p_value"][["up", "down"]].max()
    sets = made_up.random_sets(NORMAL.index, 2000)
    halves = {f"{n // 2}{'+-'[n % 2]}": genes for n, genes in enumerate(sets.values())}
    assert (prerank(NORMAL, halves, halves=("+", "-")).table["p_value"] < 0.05).mean() < 0.07


def test_accuracy_beside_fgsea(data):
    ranking, sets = (
        sw.read_ranking(data / "ranked/th1.rnk"),
        sw.read_gene_sets(data / "sets/reactome_mouse.gmt"),
    )
    theirs = pd.read_csv(data / "expected/fgsea_th1.tsv", sep="\t", index_col=0)
    tables = [prerank(ranking, sets, seed=seed).table.loc[theirs.index] for seed in range(20)]
    np.testing.assert_allclose(tables[0]["es"], theirs["ES"], atol=1e-5)
    logs, own = np.log2([t["p_value"] for t in tables]), np.array([t["log2_error"] for t in tables])
    errors = logs - np.log2(theirs["pval"].to_numpy())
    for part, factor in [(theirs["pval"] < 0.01, 3.2), (theirs["pval"] >= 0.01, 10)]:
        assert (
            np.sqrt(np.mean(errors[:, part] ** 2) / np.mean(theirs["log2err"][part] ** 2))
            < 1.25 * factor
        )
        assert (
            0.8
            < np.sqrt(logs[:, part].var(axis=0, ddof=1).mean() / np.mean(own[:, part] ** 2))
            < 1.25
        )


def test_each_ranking_of_a_screen_is_as_it_is_alone(study):
    expression, _, sets = study
    screen = expression.iloc[:, :5] - 8
    screen.iloc[:30, 2] = np.nan
    together = sw.prerank(screen, sets)
    for name, scores in screen.items():
        alone = sw.prerank(scores.dropna(), sets)
        made_up.assert_same(together.table.loc[name], alone.table)
        assert together.ranking[name].dropna().to_dict() == alone.ranking.to_dict()

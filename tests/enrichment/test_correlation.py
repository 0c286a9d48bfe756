"""`prerank` and `ora` allow for the correlation between a set's genes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import made_up
import setwise as sw
from naive import correlation as naive
from setwise.results.set_result import Rerun

RIBOSOME, SEEDS = "GO:0022626", st.integers(0, 1000)
NOTHING = Rerun(None, None, None, None)


def normal_scores(genes, seed=0, deviation=1.0):
    return pd.Series(np.random.default_rng(seed).normal(0, deviation, len(genes)), list(genes))


@settings(max_examples=6)
@given(SEEDS, st.floats(0.5, 3))
def test_p_values_equal_the_naive_twins(seed, deviation):
    profiles, sets = made_up.modules(seed, samples=30)
    ranking = normal_scores(profiles.index, seed, deviation)
    table = sw.prerank(ranking, sets, correlation=profiles, statistic="z", permutations=100).table
    spread = naive.spread(ranking.to_numpy())
    strengths = {way: naive.strengths(way * ranking.to_numpy()) for way in (1, -1)}
    sums = {way: naive.random_sums(values, 40) for way, values in strengths.items()}
    for name, row in table.iterrows():
        members, way = profiles.index.get_indexer(sets[name]), np.sign(row["es"])
        factor = naive.borrowed_factor(profiles.to_numpy(), members)
        assert row["inflation"] == pytest.approx(1 + (factor - 1) / spread, rel=0.01)
        observed = (strengths[way] - strengths[way].mean())[members].sum()
        expected = naive.corrected_p(np.mean(sums[way] >= observed), factor, spread, 12)
        assert row["p_value"] == pytest.approx(expected, rel=0.04)


def test_noise_that_moves_together_is_no_discovery():
    profiles, sets = made_up.modules(0, samples=60)
    tables = []
    for seed in range(1, 41):
        noise = made_up.modules(seed, samples=2)[0].iloc[:, 0] - 8
        tables.append(
            sw.prerank(noise, sets, correlation=profiles, statistic="z", permutations=200).table
        )
    called = pd.concat(tables)[["p_value", "p_independent"]].lt(0.05).mean()
    assert called["p_value"] < 0.065
    assert called["p_independent"] > 0.3


def test_without_correlation_the_table_is_fgseas(study):
    ranking = normal_scores(study[0].index)
    plain, corrected = (
        sw.prerank(ranking, study[2], correlation=how).table for how in ("none", "atlas")
    )
    assert list(plain) == [
        "size",
        "es",
        "nes",
        "p_value",
        "log2_error",
        "p_adjusted",
        "peak",
        "leading_edge",
    ]
    assert plain["p_value"].to_dict() == corrected["p_independent"].to_dict()


@pytest.mark.parametrize("species", ["human", "mouse"])
def test_the_atlas_knows_that_the_ribosome_moves_together(species):
    components = sw.collection("go_cc", species=species)
    ribosome, genes = components[RIBOSOME], components.genes
    sets = {"ribosome": ribosome, "scattered": genes[:: len(genes) // len(ribosome)]}
    table = sw.prerank(normal_scores(genes), sets).table
    assert table.at["ribosome", "inflation"] > 10
    assert table.at["scattered", "inflation"] < 1.5


def test_genes_that_no_atlas_knows_get_a_typical_correlation_and_the_finding_says_so(study):
    result = sw.prerank(normal_scores(study[0].index), study[2], statistic="z")
    typical = 1 + 0.07 * (result.table["size"] - 1) / 0.9
    assert np.allclose(result.table["inflation"], typical)
    assert "correlation=" in result.finding


def test_methods_name_only_what_was_used(study, golub):
    for result in (
        sw.enrich(*study),
        sw.prerank(normal_scores(study[0].index), study[2]),
        sw.ora(study[2]["up"], study[2], background=study[0].index),
    ):
        assert "a typical correlation of 0." in result.methods
        assert "atlas" not in result.methods
    known = sw.enrich(*golub[:2], "hallmark").methods
    assert "in the residuals and in the atlas" in known
    assert "typical" not in known + sw.enrich(*study, correlation="samples").methods


def spread_of(ranking, sets, **options):
    return sw.prerank(ranking, sets, permutations=10, **options).settings.spread["ranking"]


def test_the_scale_of_a_ranking_is_known_by_p_values_names_or_the_users_word(study, write):
    z, sets = normal_scores(study[0].index, deviation=2), study[2]
    table = pd.DataFrame({"logFC": z / 7, "pvalue": 2 * stats.norm.sf(z.abs())}).rename_axis("gene")
    path = write("table.csv", table.to_csv())
    expected = pytest.approx(spread_of(z.rename("z"), sets), rel=1e-3)
    assert spread_of(z.rename("z"), sets) == pytest.approx(z.var() - 0.25, rel=0.08)
    for ranking in (table, path, sw.read_ranking(path)):
        assert spread_of(ranking, sets) == expected
    assert spread_of(table, sets, score_column="logFC") == expected
    assert spread_of(z, sets, statistic="t", degrees_of_freedom=1e6) == expected
    # A t on 4 degrees of freedom has a variance of 2, or a little less with its extremes capped.
    assert spread_of(z.rename("t"), sets) == pytest.approx(z.var() / 1.9 - 0.25, rel=0.08)
    assert spread_of(z * 100, sets) is None
    assert spread_of(table.assign(**{"pct.1": 0.5, "pct.2": 0.4}), sets) is None


def test_plain_fold_changes_get_a_finding_to_act_on(study):
    folds = normal_scores(study[0].index).rename("log2FoldChange")
    folds[list(study[2]["up"])] += 2
    result = sw.prerank(folds, study[2])
    calls = (sw.prerank(folds, study[2], correlation="none").table["p_adjusted"] < 0.05).sum()
    assert f"(p_independent), {calls} would reach" in result.finding
    assert "whole table" in result.finding


def test_halves_take_the_larger_of_their_inflations():
    profiles, sets = made_up.modules(0, samples=40)
    halves, ranking = (
        {"x_UP": profiles.index[-30:], "x_DN": sets["m0"]},
        normal_scores(profiles.index),
    )
    apart = sw.prerank(ranking, halves, correlation=profiles).table["inflation"]
    joined = sw.prerank(ranking, halves, halves=("_UP", "_DN"), correlation=profiles).table
    assert joined.at["x", "inflation"] == apart["x_DN"] > 5 * apart["x_UP"]


def test_remainders_are_tested_as_the_sets_were(study):
    ranking = normal_scores(study[0].index, deviation=2).rename("z")
    result = sw.prerank(ranking, study[2])
    again = result.retest(result.sets, NOTHING)
    assert again["p_value"].to_dict() == result.table["p_value"].to_dict()


def results_table(seed=0, df=6, genes=6000):
    """As limma's. Abundant genes change more, and the first 40 rise."""
    random = np.random.default_rng(seed)
    means = random.normal(6, 2, genes)
    changes = random.normal(size=genes) * np.exp(means / 4 - 1) + 4 * (np.arange(genes) < 40)
    t = (changes + random.normal(size=genes)) / np.sqrt(random.chisquare(df, genes) / df)
    columns = {"logFC": t / 4, "AveExpr": means, "t": t, "P.Value": 2 * stats.t.sf(abs(t), df)}
    table = pd.DataFrame(columns, pd.Index(made_up.genes(genes), name="gene"))
    return table, {"up": made_up.genes(40), **made_up.random_sets(table.index, 30)}


@pytest.mark.parametrize("df", [2, 6, 30])
def test_every_tools_form_of_a_t_gives_one_spread(df):
    table, sets = results_table(df=df)
    expected = spread_of(table, sets, statistic="t", degrees_of_freedom=df)
    as_edger = table.drop(columns="t").assign(F=table["t"] ** 2)
    for form in (table, as_edger, table.round({"P.Value": 3})):
        assert spread_of(form, sets) == pytest.approx(expected, rel=0.02)


def test_a_dozen_giant_scores_change_no_other_set():
    table, sets = results_table()
    giants = table.index.difference(sw.GeneSets(sets).genes)[:12]
    with_giants = table.copy()
    with_giants.loc[giants, ["logFC", "t", "P.Value"]] = [100, 400, 0]
    before, after = (sw.prerank(given, sets) for given in (table, with_giants))
    assert after.settings.spread["ranking"] < 1.2 * before.settings.spread["ranking"]
    assert after.table.at["up", "p_value"] < 10 * before.table.at["up", "p_value"] < 1e-2


def test_abundant_genes_are_compared_with_abundant_genes():
    table, _ = results_table()
    sets = made_up.random_sets(table.index[40:][table["AveExpr"][40:] > 8.5], 300)
    unrelated = made_up.noise(len(table), 200)
    for test in (sw.prerank, sw.ora):
        rates = test(table, sets, correlation=unrelated).table.filter(like="p_").lt(0.05).mean()
        assert rates["p_value"] < 0.07
        assert rates["p_independent"] > 0.15


def test_means_that_are_the_changes_themselves_erase_no_finding():
    """As with ratios to the controls."""
    table, sets = results_table()
    without, ratios = table.drop(columns="AveExpr"), table.assign(AveExpr=table["logFC"] / 2)
    made_up.assert_same(sw.prerank(ratios, sets).table, sw.prerank(without, sets).table)


def test_a_ranking_keeps_its_tables_means_when_read_shuffled_or_saved(write, tmp_path):
    table, sets = results_table()
    result = sw.prerank(table, sets)
    read = sw.read_ranking(table)
    read.to_frame().to_parquet(tmp_path / "ranking.parquet")
    for form in (read, read.sort_values(), table.sample(frac=1, random_state=0)):
        made_up.assert_same(sw.prerank(form, sets).table, result.table)
    again = sw.load(result.save(tmp_path / "out", report=False)).retest(sets, NOTHING)
    assert again["p_value"].to_dict() == result.table["p_value"].to_dict()


@pytest.mark.parametrize("test", ["enrich", "prerank", "ora"])
def test_a_p_value_depends_on_no_other_set(golub, test):
    expression, labels, sets = golub
    genes = sw.enrich(expression, labels, "hallmark").genes
    data = (expression, labels) if test == "enrich" else (genes,)
    few = {name: sets[name] for name in list(sets)[::200]}
    among_all, alone = (getattr(sw, test)(*data, given).table for given in (sets, few))
    assert alone["p_value"].to_dict() == among_all["p_value"][alone.index].to_dict()


def test_a_p_value_depends_on_no_seed(golub):
    first, second = (sw.enrich(*golub, seed=seed).table["p_adjusted"] for seed in (0, 1))
    assert first.to_dict() == second.to_dict()


@pytest.mark.parametrize("overlap", [2, 4, 6, 8])
def test_oras_p_value_is_near_the_integral_over_a_shared_factor(overlap):
    genes, profiles = made_up.genes(20_000), made_up.noise(20_000, 40)
    profiles.iloc[:60] += np.random.default_rng(1).normal(0, 0.2, 40)
    listed = genes[:overlap] + genes[overlap - 300 :]
    result = sw.ora(listed, {"set": genes[:60]}, background=genes, correlation=profiles)
    correlation = (naive.borrowed_factor(profiles.to_numpy(), np.arange(60)) - 1) / 59
    spread = 1.5 * (stats.norm.isf(0.05 * 0.015 / 2) / stats.norm.isf(0.015 / 2)) ** 2
    exact = naive.overlap_p(overlap, 60, 0.015, 2 * correlation / spread, 8)
    found = result.table.at["set", "p_value"]
    assert stats.norm.isf(found) == pytest.approx(stats.norm.isf(exact), rel=0.1, abs=0.05)


def test_lists_of_noise_that_moves_together_are_no_discovery():
    profiles, sets = made_up.modules(0, samples=60)
    tables = []
    for seed in range(1, 41):
        z = made_up.modules(seed, samples=2)[0].iloc[:, 0] - 8
        is_top = z.abs().rank(ascending=False) <= 100
        table = pd.DataFrame({"z": z, "p": 2 * stats.norm.sf(z.abs()), "padj": 1.0 - is_top})
        tables.append(sw.ora(table, sets, correlation=profiles).table)
    assert np.mean([(table["p_adjusted"] < 0.05).any() for table in tables]) <= 0.05
    assert np.mean([(table["p_independent"] < 0.001).any() for table in tables]) > 0.5


def test_a_list_takes_means_and_spread_from_a_table_that_is_its_background(tmp_path):
    table, sets = results_table()
    whole = sw.ora(table, sets)
    alone = sw.ora(whole.lists["up"], sets, background=table)
    made_up.assert_same(alone.table, whole.table.loc["up"])
    again = sw.load(alone.save(tmp_path, report=False)).retest(sets, NOTHING)
    assert again["p_value"].to_dict() == alone.table["p_value"].to_dict()


def test_ora_does_not_depend_on_the_order_of_rows(golub):
    genes = sw.enrich(*golub[:2], "hallmark").genes
    first, second = (sw.ora(rows, "hallmark").table for rows in (genes, genes[::-1]))
    assert first["p_value"].to_dict() == second["p_value"].to_dict()


def test_a_test_against_a_least_fold_change_keeps_its_findings(data):
    table = sw.ora(data / "ranked/deseq2_macrophage.tsv.gz", "hallmark").table
    assert table.at[("up", "HALLMARK_INTERFERON_ALPHA_RESPONSE"), "p_adjusted"] < 0.05


def test_without_correlation_ora_is_fishers_test():
    table, sets = results_table()
    plain, corrected = (sw.ora(table, sets, correlation=how).table for how in ("none", "atlas"))
    assert list(corrected) == [*plain, "p_independent"]
    assert plain["p_value"].to_dict() == corrected["p_independent"].to_dict()


def test_three_replicates_show_what_is_known_to_be_there(data):
    airway = data / "rnaseq/airway_counts.csv.gz", data / "rnaseq/airway_samples.csv"
    hallmarks = sw.enrich(*airway, "hallmark", label_column="dex", blocks="celltype").table
    assert hallmarks.at["HALLMARK_ADIPOGENESIS", "higher_in"] == "treated"
    assert hallmarks.at["HALLMARK_ADIPOGENESIS", "p_adjusted"] < 0.01
    with pytest.warns(sw.SetwiseWarning, match="tied"):
        processes = sw.prerank(data / "rnaseq/airway_deseq2.csv.gz", "go_bp").table
    assert (processes["p_adjusted"] < 0.05).sum() > 5
    assert processes.at["GO:0046486", "p_adjusted"] < 0.05

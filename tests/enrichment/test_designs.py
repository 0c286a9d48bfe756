from itertools import permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import made_up
import setwise as sw
from naive import enrichment as naive

LIMMA = pd.read_csv(Path(__file__).parents[1] / "stored/limma.tsv", sep="\t", index_col=0)
AGES = [31, 45, 52, 38, 60, 27, 44, 58, 35, 49, 63, 40]
SHEET = pd.DataFrame({"age": AGES, "site": list("xyz") * 4}, LIMMA.columns[:12])


@pytest.mark.parametrize("metric", ["t", "moderated_t"])
@pytest.mark.parametrize("design", ["plain", "covariates", "blocks", "missing"])
def test_statistics_match_limma(design, metric):
    values = LIMMA.iloc[:, :12]
    if design == "missing":
        values = values.mask(np.arange(1440).reshape(12, 120).T % 37 == 6)
    options = {"plain": {}, "blocks": {"blocks": list(range(6)) * 2}}.get(
        design, {"covariates": SHEET}
    )
    table = sw.rank_genes(
        values, made_up.classes(6, 6), metric=metric, permutations=100, **options
    ).table
    np.testing.assert_allclose(
        table["score"][LIMMA.index], LIMMA[f"{design} {metric}"], rtol=1e-6, atol=1e-9
    )


def assert_same_test(table, observed, null):
    bar, null = np.abs(observed) - 1e-9, np.abs(null)
    np.testing.assert_allclose(table["score"], observed, atol=1e-9)
    np.testing.assert_allclose(table["p_value"], (null >= bar).mean(axis=0))
    np.testing.assert_allclose(table["fwer"], (null.max(axis=1)[:, None] >= bar).mean(axis=0))


def test_covariates_permute_the_residuals_of_the_smaller_model():
    expression, labels = made_up.noise(30, 6), made_up.classes(3, 3)
    table = sw.rank_genes(expression, labels, covariates=SHEET[["age"]][:6]).table.loc[
        expression.index
    ]
    design, values = np.column_stack([np.ones(6), AGES[:6], labels == "a"]), expression.to_numpy()
    residuals = values - values @ design[:, :2] @ np.linalg.pinv(design[:, :2])
    null = [naive.linear_t(residuals[:, order], design) for order in permutations(range(6))]
    assert_same_test(table, naive.linear_t(values, design), null)


def test_pairs_swap_within_themselves():
    expression, labels = made_up.noise(30, 14), made_up.classes(7, 7)
    table = sw.rank_genes(expression, labels, blocks=list("tuvwxyz") * 2).table.loc[
        expression.index
    ]
    gaps = expression.to_numpy()[:, :7] - expression.to_numpy()[:, 7:]
    null = [
        stats.ttest_1samp(gaps * signs, 0, axis=1).statistic for signs in product([1, -1], repeat=7)
    ]
    assert_same_test(table, null[0], null)


def test_rotation_gives_the_p_values_of_the_t_distribution():
    expression, labels = made_up.noise(100, 6), made_up.classes(3, 3)
    table = sw.rank_genes(
        expression,
        labels,
        covariates=SHEET[["age"]][:6],
        metric="t",
        null="rotation",
        permutations=40_000,
    ).table
    np.testing.assert_allclose(
        table["p_value"], 2 * stats.t.sf(table["score"].abs(), 3), atol=0.012
    )


@pytest.mark.parametrize("null", ["labels", "rotation"])
def test_covariates_hold_the_level_under_a_confounded_batch(null):
    labels, batch = made_up.classes(12, 12), np.repeat([1, 0, 1, 0], [9, 3, 3, 9])
    sets = {f"set{n}": made_up.genes(400)[20 * n : 20 * n + 20] for n in range(20)}
    sheet, adjusted, pooled = pd.DataFrame({"batch": batch.astype(str)}, labels.index), [], []
    for seed in range(100):
        shifts = np.repeat(np.random.default_rng(seed + 1000).normal(0, 2, 20), 20)
        expression = made_up.noise(400, 24, seed) + np.outer(shifts, batch)
        settings = {"permutations": 199, "seed": seed, "null": null, "scale": "log"}
        adjusted += (
            sw.gsea(expression, labels, sets, covariates=sheet, **settings)
            .table["p_value"]
            .tolist()
        )
        pooled += sw.gsea(expression, labels, sets, **settings).table["p_value"].tolist()
    assert 0.035 < np.mean(np.array(adjusted) <= 0.05) < 0.065
    assert np.mean(np.array(pooled) <= 0.05) > 0.15


def test_blocks_find_a_shift_that_subjects_hide():
    expression, labels, sets = made_up.study(10, 10)
    expression += np.tile(
        np.repeat(np.random.default_rng(1).normal(0, 12, (20, 10)), 20, axis=0), 2
    )
    assert sw.gsea(expression, labels, sets, scale="log").table.at["up", "p_value"] > 0.05
    paired = {"blocks": list(range(10)) * 2}
    assert sw.gsea(expression, labels, sets, **paired).table.at["up", "p_value"] < 0.01
    assert sw.max_es(expression, labels, sets, contrast=("a", "b"), **paired).top_set == "up"


@pytest.mark.slow
def test_rotation_holds_its_level_on_three_against_three_of_one_real_class(golub):
    expression, labels, sets = golub
    sets, one_class = sets.filter(names=list(sets)[::25]), expression.loc[:, labels == "ALL"]
    draws = (one_class.sample(6, axis=1, random_state=seed) for seed in range(200))
    tables = [
        sw.gsea(six, list("aaabbb"), sets, null="rotation", permutations=199).table for six in draws
    ]
    assert 0.03 < (pd.concat(tables)["p_value"] <= 0.05).mean() < 0.07


def test_samples_that_cannot_be_used_are_noted_and_left_out():
    expression, labels = made_up.noise(50, 12), made_up.classes(6, 6)
    sheet = SHEET[["age"]].where(SHEET["age"] != 45)
    result = sw.rank_genes(expression, labels, covariates=sheet)
    assert "Left out 1 sample with a missing covariate: 's1'." in result.notes
    made_up.assert_same(
        result.table, sw.rank_genes(expression.drop(columns="s1"), labels, covariates=sheet).table
    )
    notes = sw.rank_genes(expression, labels, blocks=[1, 1, 1, 2, 2, 3, 1, 1, 2, 2, 2, 2]).notes
    assert "Left out 1 sample alone in a block: 's5'." in notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": SHEET.assign(day=list("mmmmmmtttttt"))}, "fully confounded with .*'day'"),
        (
            {"blocks": pd.Series(list("ppppppqqqqqq"), SHEET.index, name="cage")},
            "confounded with 'cage'",
        ),
        ({"covariates": SHEET.assign(tube=list("abcdefghijka"))}, "'tube'.*no degrees of freedom"),
        ({"blocks": list(range(12))}, "No two samples share a block"),
        (
            {"covariates": SHEET.assign(age=[*AGES[:11], "forty"])},
            "'age' has numbers, but also 'forty'",
        ),
        ({"covariates": SHEET, "metric": "signal_to_noise"}, "metric must be one of"),
    ],
)
def test_unsound_designs_are_refused_by_name(options, message):
    with pytest.raises(sw.InputError, match=message):
        sw.rank_genes(made_up.noise(50, 12), made_up.classes(6, 6), **options)


def test_bcrabl_adjusted_for_sex_and_age(data, bcrabl):
    sheet = sw.read_samples(data / "bcrabl/samples.tsv")
    result = sw.rank_genes(bcrabl[0], sheet["group"], covariates=sheet[["sex", "age"]])
    assert result.table.index[0] == "ABL1"
    assert any("missing covariate" in note for note in result.notes)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import made_up
import setwise as sw
from naive import enrichment as naive
from setwise import _core


def members(expression, sets, names):
    return [expression.index.isin(sets[name]) for name in names]


@pytest.mark.parametrize("weight", [0, 1, 1.5])
def test_every_figure_matches_the_twin_under_full_enumeration(weight, monkeypatch):
    expression, labels, sets = made_up.study(4, 5, rows=101)
    first, values = (labels == "a").to_numpy(), expression.to_numpy()
    held = members(expression, sets, list(sets))

    def scores(first):
        gaps = values[:, first].mean(axis=1) - values[:, ~first].mean(axis=1)
        return [naive.es(gaps, member, weight) for member in held]

    null = np.array([scores(labelling) for labelling in naive.labellings(first)])
    twin = naive.gsea(np.array(scores(first)), null)
    for simd in _core.instruction_sets():
        monkeypatch.setenv("SETWISE_SIMD", simd)
        result = sw.gsea(expression, labels, sets, weight=weight, metric="difference")
        table = result.table.loc[list(sets)]
        assert result.params["enumerated"]
        for name, expected in twin.items():
            np.testing.assert_allclose(
                table[name], expected, atol=2e-3 if name == "fdr" else 1e-4, err_msg=name
            )
        adjusted = stats.false_discovery_control(table["p_value"])
        np.testing.assert_allclose(table["p_adjusted"], adjusted)


@pytest.mark.parametrize(
    "metric", ["signal_to_noise", "t", "welch_t", "difference", "ratio", "log2_ratio"]
)
def test_two_class_metrics_leave_missing_values_out(study, metric):
    expression, labels, sets = study
    expression = expression.mask(np.random.default_rng(0).random(expression.shape) < 0.1)
    expression.iloc[7, 1:9] = np.nan
    ranking = sw.gsea(expression, labels, sets, metric=metric, permutations=20).ranking
    expected = naive.two_class(expression.to_numpy(), (labels == "a").to_numpy(), metric)
    scorable = expression.index != "G7"
    np.testing.assert_allclose(ranking[expression.index[scorable]], expected[scorable], atol=1e-10)
    assert "G7" not in ranking


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_a_continuous_phenotype_is_correlated(study, metric):
    expression, _, sets = study
    trait = expression.iloc[:20].mean()
    expression = expression.round(1).mask(np.random.default_rng(0).random(expression.shape) < 0.05)
    result = sw.gsea(expression, trait, sets, metric=metric)
    expected = expression.apply(lambda row: row.corr(trait, metric), axis=1)
    np.testing.assert_allclose(result.ranking[expression.index], expected, atol=1e-10)
    assert result.table.at["up", "higher_in"] == "positive"


def test_the_floor_raises_deviations_and_warns_where_it_swamps_them(study):
    expression, labels, _ = study
    with pytest.warns(sw.SetwiseWarning, match="replaces the standard deviation"):
        ranking = sw.gsea(*study, sd_floor=0.2, permutations=20).ranking
    expected = naive.two_class(expression.to_numpy(), (labels == "a").to_numpy(), floor=0.2)
    np.testing.assert_allclose(ranking[expression.index], expected, atol=1e-10)


def test_the_broad_convention_has_no_floor_for_a_trait(study):
    expression, _, sets = study
    assert sw.gsea(expression, expression.iloc[0], sets, convention="broad").params["sd_floor"] == 0


def test_direction_and_leading_edges(study):
    result = sw.gsea(*study, contrast=("a", "b"))
    table, order = result.table, list(result.ranking.index)
    assert table["higher_in"][["up", "down"]].tolist() == ["a", "b"]
    for name, row in table.iterrows():
        side = order[: row["peak"]] if row["es"] > 0 else order[row["peak"] :]
        assert set(row["leading_edge"]) == set(side) & set(study[2][name])
        assert result.running_sum(name).iloc[row["peak"] - 1] == pytest.approx(row["es"])
    swapped = sw.gsea(*study, contrast=("b", "a")).table.loc[table.index]
    np.testing.assert_allclose(swapped["nes"], -table["nes"], atol=1e-3)


@given(st.integers(0, 2**32), st.integers(1, 5), st.sampled_from(_core.instruction_sets()))
def test_bits_depend_on_the_seed_alone(shuffle, threads, simd):
    expression, labels, sets = made_up.study(rows=150)
    expression = expression.round() / 3
    random = np.random.default_rng(shuffle)
    mixed = {
        name: random.permutation(sets[name]).tolist() for name in random.permutation(list(sets))
    }
    expected = sw.gsea(expression, labels, sets, permutations=70).table
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SETWISE_SIMD", simd)
        rows = expression.sample(frac=1, random_state=random)
        made_up.assert_same(
            sw.gsea(rows, labels[::-1], mixed, permutations=70, threads=threads).table, expected
        )


def test_one_huge_score_does_not_blur_the_order_of_the_rest():
    expression, labels, sets = made_up.study(4, 5, rows=101)
    expression.iloc[100] *= 1e6
    options = {"contrast": ("a", "b"), "metric": "difference", "scale": "linear"}
    huge = sw.max_es(expression, labels, sets, **options)
    expression.iloc[100] /= 1e2
    made_up.assert_same(
        huge.null_maxima, sw.max_es(expression, labels, sets, **options).null_maxima
    )


def test_another_seed_gives_another_null(study):
    assert not sw.gsea(*study).table["nes"].equals(sw.gsea(*study, seed=1).table["nes"])


def test_scales_from_the_first_draws_change_little_and_no_p_value(study, monkeypatch):
    of_all = sw.gsea(*study, permutations=4000).table
    monkeypatch.setattr("setwise.engine.null._FEWEST_KEPT", 0)
    of_first = sw.gsea(*study, permutations=4000).table.loc[of_all.index]
    assert of_first["p_value"].equals(of_all["p_value"])
    assert not of_first["nes"].equals(of_all["nes"])
    assert np.allclose(of_first["nes"], of_all["nes"], rtol=0.05)
    assert np.allclose(of_first["fdr"], of_all["fdr"], atol=0.05)


def test_the_first_of_all_labellings_are_a_fair_sample_of_them(monkeypatch):
    expression, labels = made_up.noise(300, 16), made_up.classes(8, 8)
    expression.iloc[:30, :8] += 2
    study = expression, labels, {"up": expression.index[:30]}
    of_all = sw.gsea(*study, permutations=20_000)
    monkeypatch.setattr("setwise.engine.null._FEWEST_KEPT", 0)
    of_first = sw.gsea(*study, permutations=20_000)
    assert of_first.params["enumerated"]
    assert np.allclose(of_first.table["nes"], of_all.table["nes"], rtol=0.04)


def test_patients_as_a_covariate_give_the_test_of_patients_as_blocks():
    expression, labels = made_up.noise(200, 24), ["a", "b"] * 12
    sets = made_up.random_sets(expression.index, 5, (15, 30))
    patients = pd.Series([f"p{n // 2}" for n in range(24)], expression.columns, name="patient")
    adjusted = sw.gsea(expression, labels, sets, covariates=patients)
    made_up.assert_same(adjusted.table, sw.gsea(expression, labels, sets, blocks=patients).table)
    assert "within each level of 'patient'" in adjusted.methods


def test_more_rows_than_sixteen_bits_count():
    expression, labels = made_up.noise(70_000, 9), made_up.classes(4, 5)
    sets = made_up.random_sets(expression.index, 3, (100, 400))
    table = sw.gsea(expression, labels, sets, metric="difference").table
    values, first = expression.to_numpy(), (labels == "a").to_numpy()
    member = expression.index.isin(sets[table.index[0]])
    null = np.array([naive.es(values @ (f / 4 - ~f / 5), member) for f in naive.labellings(first)])
    same_sign = np.abs(null[null * table["es"].iloc[0] > 0])
    assert table["nes"].iloc[0] == pytest.approx(table["es"].iloc[0] / same_sign.mean(), rel=1e-3)


@pytest.mark.parametrize("null", ["labels", "rotation"])
@pytest.mark.slow
def test_p_values_hold_their_level_on_real_data_with_shuffled_labels(golub, null):
    expression, labels, sets = golub
    sets, random = sets.filter(names=list(sets)[::25]), np.random.default_rng(0)
    shuffles = (random.permutation(labels).tolist() for _ in range(200))
    tables = [
        sw.gsea(expression, s, sets, null=null, permutations=199, seed=n).table
        for n, s in enumerate(shuffles)
    ]
    assert 0.035 < (pd.concat(tables)["p_value"] <= 0.05).mean() < 0.065
    assert np.mean([table["fwer"].min() <= 0.05 for table in tables]) < 0.09


def test_the_gene_set_null_holds_its_level_on_random_sets(study):
    sets = made_up.random_sets(study[0].index, 1500)
    result = sw.gsea(*study[:2], sets, null="genes")
    assert stats.kstest(result.table["p_value"], "uniform").statistic < 0.05
    assert any("independent" in note for note in result.notes)


def test_odd_genes_get_finite_scores(study):
    expression, labels, sets = study
    expression.loc["G0"], expression.loc["G1"] = 0.1, np.where(labels == "a", 2.0, 1.0)
    expression.loc["G2"] = expression.loc["G3"] + 1e9
    expression.loc[sets["down"]] = 3.0
    result = sw.gsea(expression, labels, sets, scale="linear")
    assert {"G0", "down"} <= set(result.dropped["item"])
    assert result.ranking.index[0] == "G1"
    assert result.ranking["G2"] == pytest.approx(result.ranking["G3"], rel=1e-6)
    assert np.isfinite(result.table.select_dtypes("number")).all(axis=None)


def test_three_against_three_warns_and_names_rotation():
    with pytest.warns(sw.SetwiseWarning, match="about 0.1.*rotation"):
        assert sw.gsea(*made_up.study(3, 3)).table["p_value"].min() == 0.1


def test_inputs_are_left_as_they_were(study):
    sw.gsea(*study, metric="spearman")
    made_up.assert_same(list(study), list(made_up.study()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": ["a"] + ["b"] * 19}, "'a' has 1 sample"),
        ({"labels": ["a", "b"] * 3}, "6 labels for 20 samples"),
        ({"expression": made_up.noise(400, 20) * np.nan}, "No gene can be scored"),
        ({"min_size": 300}, "No set has"),
        ({"metric": "snr"}, "metric must be one of"),
        ({"permutations": 0}, "permutations must be"),
        ({"permutations": 10.5}, "permutations must be"),
        ({"seed": -1}, "seed must be"),
        ({"threads": 0}, "threads must be"),
        ({"weight": float("nan")}, "weight must be"),
        ({"contrast": ("a", "c")}, "contrast must be"),
        ({"expression": made_up.noise(400, 20) - 8, "metric": "ratio"}, "positive means"),
        ({"expression": made_up.noise(400, 20) * np.inf}, "finite"),
    ],
)
def test_bad_input_is_refused_with_its_cause(study, change, message):
    with pytest.raises(sw.InputError, match=message):
        sw.gsea(**dict(zip(["expression", "labels", "sets"], study, strict=True)) | change)


@pytest.mark.filterwarnings("ignore::setwise.SetwiseWarning")
@pytest.mark.parametrize(
    ("name", "contrast"), [("diabetes", ("NGT", "DMT")), ("p53", ("MUT", "WT"))]
)
def test_the_broad_convention_gives_the_broads_tables(data, name, contrast):
    files = data / f"{name}/{name}.gct.gz", data / f"{name}/{name}.cls", data / "sets/c2_2005.gmt"
    ours = sw.gsea(*files, contrast=contrast, convention="broad", permutations=20_000).table.rename(
        str.upper
    )
    theirs = pd.read_csv(data / f"expected/broad_{name}.tsv", sep="\t", index_col=0)
    assert set(ours.index) == set(theirs.index)
    columns = [("es", "ES", 1e-4), ("nes", "NES", 0.04), ("p_value", "NOM p-val", 0.04)]
    for our, their, gap in [*columns, ("fdr", "FDR q-val", 0.09), ("fwer", "FWER p-val", 0.09)]:
        assert (ours[our] - theirs[their]).abs().max() < gap, our

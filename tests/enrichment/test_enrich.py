"""`enrich`: its genes against limma's, its level, and its designs."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import made_up
import setwise as sw
from setwise import example
from setwise.cli.main import main

LIMMA = pd.read_csv(Path(__file__).parents[1] / "stored/limma_contrasts.tsv", sep="\t", index_col=0)
VALUES = LIMMA.iloc[:, :16]
SHEET = pd.DataFrame(
    {
        "dose": ["low", "high"] * 8,
        "sex": ["f", "f", "m", "m"] * 4,
        "donor": np.repeat([1, 2, 3, 4], 4),
        "age": [31, 45, 52, 38, 60, 27, 44, 58, 35, 49, 63, 40, 29, 55, 47, 33],
    },
    VALUES.columns.rename("sample"),
)
SETS = {"first": made_up.genes(30), "second": made_up.genes(90)[40:]}
INTERACTION = {"high_m": 1, "low:m": -1, ("high", "f"): -1, "low_f": 1}
DESIGN = {"label_column": ["dose", "sex"], "blocks": "donor", "covariates": ["age"]}


@pytest.mark.parametrize("trend", [False, True])
def test_genes_statistics_are_limmas(trend):
    contrasts = {"dose": ("high_f", "low_f"), "dose:sex": INTERACTION}
    result = sw.enrich(VALUES, SHEET, SETS, contrast=contrasts, trend=trend, **DESIGN)
    assert result.group_names == tuple(contrasts)
    for name in contrasts:
        genes = result.genes.loc[name].loc[LIMMA.index]
        for column in ("log_fold_change", "t", "p_value"):
            assert np.allclose(
                genes[column], LIMMA[f"{name} {str(trend).upper()} {column}"], rtol=1e-6
            )


def test_the_command_takes_several_contrasts_and_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    VALUES.to_csv("x.csv")
    SHEET.to_csv("sheet.csv")
    sw.GeneSets(SETS).write_gmt("sets.gmt")
    line = (
        "enrich x.csv sheet.csv sets.gmt --label-column dose --label-column sex --blocks donor"
        " --covariates age --contrast high_f low_f --weights both"
        " high_m=1,low_m=-1,high_f=-1,low_f=1 --out result"
    )
    outcome = CliRunner().invoke(main, line)
    assert outcome.exit_code == 0, outcome.stderr
    contrasts = {"high_f vs low_f": ("high_f", "low_f"), "both": INTERACTION}
    made_up.assert_same(
        sw.load("result").table, sw.enrich(VALUES, SHEET, SETS, contrast=contrasts, **DESIGN).table
    )
    assert Path("result/genes.tsv").exists()


@pytest.mark.parametrize("alternative", ["two-sided", "mixed"])
@pytest.mark.parametrize("side", [2, 3, 6])
def test_correlated_noise_is_no_discovery(alternative, side):
    tables = []
    for seed in range(40):
        noise, sets = made_up.modules(seed, samples=2 * side)
        labels = ["a", "b"] * side
        tables.append(
            sw.enrich(noise, labels, sets, alternative=alternative, permutations=200).table
        )
    assert (pd.concat(tables)["p_value"] < 0.05).mean() < 0.08
    assert sum((table["p_adjusted"] < 0.05).any() for table in tables) <= 5


@pytest.mark.parametrize("alternative", ["two-sided", "mixed"])
def test_random_sets_hold_their_level_under_real_labels_from_unfiltered_counts(alternative):
    random = np.random.default_rng(0)
    means = np.exp(random.normal(1, 3, (6000, 1)))
    changes = np.exp(random.standard_t(3, (6000, 1)).clip(-5, 5) * 0.4 * np.repeat([0, 1], 4))
    counts = pd.DataFrame(random.poisson(means * changes * random.gamma(30, 1 / 30, (6000, 8))))
    counts = counts.set_axis(made_up.genes(6000)).add_prefix("s")
    expressed = counts.index[counts.mean(axis=1) > 30]
    sets = {str(n): random.choice(expressed, 40, replace=False) for n in range(500)}
    table = sw.enrich(counts, list("aaaabbbb"), sets, alternative=alternative).table
    assert (table["p_value"] < 0.05).mean() < 0.08
    assert table["p_adjusted"].min() > 0.05


def test_mixed_finds_a_set_whose_genes_go_both_ways():
    data, sets = made_up.modules(0, samples=12, correlation=0.05)
    data.loc[list(sets["m3"]), data.columns[:6]] += np.tile([[1.5], [-1.5]], (20, 1))
    mixed = sw.enrich(data, list("aaaaaabbbbbb"), sets, alternative="mixed")
    assert list(mixed.table.index[mixed.table["p_adjusted"] < 0.01]) == ["m3"]
    changed = mixed.genes.loc[list(mixed.table.at["m3", "leading_edge"])]
    assert changed["p_value"].is_monotonic_increasing
    assert set(np.sign(changed["t"])) == {-1, 1}


@pytest.mark.parametrize("alternative", ["two-sided", "mixed"])
@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_no_order_threads_or_executor_changes_a_bit(alternative, seed):
    data, sets = made_up.modules(seed, samples=9)
    options = {
        "contrast": [("a", "c"), ("b", "c")],
        "alternative": alternative,
        "permutations": 100,
    }
    expected = sw.enrich(data, list("abc" * 3), sets, threads=1, **options)
    shuffled = {name: sets[name][::-1] for name in reversed(sets)}
    with ThreadPoolExecutor(2) as pool:
        found = sw.enrich(
            data.sample(frac=1, random_state=seed),
            list("abc" * 3),
            shuffled,
            executor=pool,
            **options,
        )
    made_up.assert_same(found.table, expected.table)
    made_up.assert_same(found.genes, expected.genes)


def test_genes_seen_in_one_class_are_listed_and_ranked():
    data, sets = made_up.modules(0, samples=9)
    data.iloc[0, :3] = np.nan
    data.iloc[1] = 5.0
    result = sw.enrich(data, list("aaabbbccc"), sets, contrast=[("a", "b"), ("b", "c")])
    assert result.one_class_only[["seen_in", "samples"]].to_dict("index") == {
        ("a vs b", "G0"): {"seen_in": "b", "samples": 3}
    }
    assert [("a vs b", "G0") in result.genes.index, ("b vs c", "G0") in result.genes.index] == [
        False,
        True,
    ]
    assert result.dropped["item"].tolist() == ["G1"]
    assert result.table["size"].xs("m0", level="set").tolist() == [39, 39]
    assert result.ranking["a vs b"].idxmin() == "G0"


def test_linear_values_are_logged_and_logs_never_again():
    logs, labels, sets = made_up.study(4, 4)
    from_logs, from_linear = (sw.enrich(data, labels, sets).genes for data in (logs, 2**logs))
    assert np.allclose(from_linear, from_logs)
    expected = logs.iloc[:, :4].mean(axis=1) - logs.iloc[:, 4:].mean(axis=1)
    assert np.allclose(from_logs["log_fold_change"], expected[from_logs.index])


@pytest.mark.parametrize(
    ("reference", "other"),
    [("Control", "treated"), ("ctrl", "ko"), ("WT", "zko"), (False, True), (0, 1), ("no", "yes")],
)
@pytest.mark.parametrize("analysis", [sw.enrich, sw.gsea])
def test_positive_means_higher_than_the_reference(analysis, study, reference, other):
    expression, labels, sets = study
    labels = labels.map({"a": other, "b": reference})
    for source in (labels, labels.astype(pd.CategoricalDtype([reference, other], ordered=True))):
        result = analysis(expression, source, sets, permutations=200)
        assert result.table.at["up", "es"] > 0
        assert result.table.at["up", "higher_in"] == str(other)


def test_a_cls_header_outranks_the_reference(study, write):
    expression, labels, sets = study
    words = " ".join(labels.map({"a": "ctrl", "b": "ko"}))
    path = write("x.cls", f"20 2 1\n# ctrl ko\n{words}\n")
    for source in (path, sw.read_labels(path)):
        assert sw.enrich(expression, source, sets).table.at["up", "es"] > 0


def test_numbered_batches_are_categories():
    batches = SHEET.assign(batch=[1, 2, 3, 3] * 4)
    found, expected = (
        sw.enrich(VALUES, sheet, SETS, label_column="dose", covariates=["batch"]).genes
        for sheet in (batches, batches.assign(batch=list("xyzz") * 4))
    )
    made_up.assert_same(found, expected)


def test_a_trait_is_a_slope():
    data, _, sets = made_up.study(5, 5)
    trait = np.linspace(1, 5.5, 10)
    slopes = sw.enrich(data, trait, sets).genes["log_fold_change"]
    assert slopes["G7"] == pytest.approx(np.polyfit(trait, data.loc["G7"], 1)[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_column": "dose", "covariates": ["dose"]}, "fully confounded with 'dose'"),
        (
            {"label_column": ["dose", "sex"], "blocks": "sex", "contrast": ("high_m", "high_f")},
            "confounded",
        ),
        ({"label_column": "dose", "contrast": ("high", "none")}, "'none', which is no class"),
        ({"label_column": "dose", "contrast": {"x": {"high": 1, "low": 1}}}, "add up to 0"),
        ({"label_column": "dose", "contrast": [("high", "low")] * 2}, "twice"),
        (
            {"label_column": ["donor", "dose", "sex"], "contrast": ("1_low_f", "2_low_f")},
            "has 1 sample",
        ),
        ({"label_column": ["dose", "sex"]}, "4 classes"),
        ({"label_column": "dose", "correlation": "atlass"}, "correlation must be"),
    ],
)
def test_a_design_that_cannot_be_tested_is_refused(options, message):
    with pytest.raises(sw.InputError, match=message):
        sw.enrich(VALUES, SHEET, SETS, **options)


def test_the_leukaemias_differ_in_many_processes_and_shuffled_labels_in_none():
    labels, shared = sw.read_labels(example.SAMPLES), {"id_map": example.PROBES}
    result = sw.enrich(example.EXPRESSION, labels, example.SETS, **shared)
    assert (result.table["p_adjusted"] < 0.05).sum() >= 200
    overlap = sw.explain_overlap(result, example.EXPRESSION, top=5, **shared)
    assert overlap.table["p_value"].tolist() == result.table["p_value"].head(5).tolist()
    shuffled = np.random.default_rng(0).permutation(labels.to_numpy())
    assert (
        sw.enrich(example.EXPRESSION, shuffled, example.SETS, **shared).table["p_adjusted"].min()
        > 0.05
    )


def test_plots_and_methods_name_each_contrasts_classes(results):
    assert results["enrich_mixed"].figure(("up",), None).directions == (
        "higher in a",
        "higher in b",
    )
    assert results["enrich_many"].figure((("b vs a", "up"),), None).directions.up == "higher in b"
    weighted = sw.enrich(VALUES, SHEET, SETS, contrast={"x": INTERACTION}, **DESIGN)
    assert "x (+1 high_m -1 low_m -1 high_f +1 low_f)" in weighted.methods


def test_numbered_classes_are_pointed_to_a_trend():
    days = SHEET.assign(day=[0, 4, 8, 8] * 4)
    with pytest.raises(sw.InputError, match=r"weights .0: -4, 4: 0, 8: 4"):
        sw.enrich(VALUES, days, SETS, label_column="day")
    result = sw.enrich(VALUES, days, SETS, label_column="day", contrast={"t": {0: -4, 4: 0, 8: 4}})
    assert result.settings.contrast == {"t": {"0": -1, "8": 1}}


def test_the_mixed_test_has_no_running_sums_to_export(results, tmp_path):
    with pytest.raises(sw.InputError, match="mixed"):
        results["enrich_mixed"].to_broad(tmp_path)

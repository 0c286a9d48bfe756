"""Subjects as replicates, any change, weights, and genes that one class lacks."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import setwise as sw
from setwise.base.notes import Notes
from setwise.cli.arguments import with_whole_contrasts
from setwise.engine.model import Model, moderated_f
from setwise.engine.work import Work
from setwise.inputs.samples.contrasts import as_contrasts
from setwise.inputs.samples.design import as_design
from setwise.inputs.samples.labels import as_phenotype


def patients(seed=0, visits=3):
    """Four in each arm, who differ far more than their own samples do."""
    own, sets = made_up.modules(seed, 8)
    noise, _ = made_up.modules(seed + 1000, 8 * visits)
    sheet = pd.DataFrame({"patient": np.repeat([f"P{n}" for n in range(8)], visits)}, noise.columns)
    sheet = sheet.assign(
        arm=np.repeat(["a", "b"], 4 * visits), time=["pre", "post", "late"][:visits] * 8
    )
    return noise / 4 + own.to_numpy().repeat(visits, axis=1), sheet, sets


def test_weighted_t_and_f_are_limmas():
    stored = pd.read_csv(Path(__file__).parents[1] / "stored/limma_weights.tsv", sep="\t")
    values, samples = stored.iloc[:, :12].to_numpy(), stored.columns[:12].to_numpy()
    phenotype = as_phenotype(
        pd.Series(list("abc") * 4), samples, "any", None, Notes(), all_classes=True
    )
    design = as_design(phenotype, samples, pd.Series(np.repeat([1, 2], 6)), None, Notes())
    design = replace(design, weights=np.array([0.1, 1, 1, 1, 0.5, *[1] * 7]))
    with Work(1, False, None) as work:
        t = Model.fit(values, design, work.runner, trend=False).t[0]
        f, _ = moderated_f(values, design, work.runner, trend=False)
        by_gene = replace(design, weights=np.tile(design.weights, (len(values), 1)))
        np.testing.assert_array_equal(Model.fit(values, by_gene, work.runner, trend=False).t[0], t)
    np.testing.assert_allclose(t, stored["t"], rtol=1e-3)
    # limma's F is approximate where a gene lacks values.
    np.testing.assert_allclose(f[30:], stored["F"][30:], rtol=0.25)


@pytest.mark.parametrize("test", [sw.enrich, sw.gsea])
def test_nested_subjects_are_the_replicates(test):
    values, sheet, sets = patients()
    nested = test(values, sheet, sets, label_column="arm", blocks="patient", normalize=False)
    means = values.T.groupby(sheet["patient"]).mean().T
    expected = test(means, list("aaaabbbb"), sets, normalize=False)
    np.testing.assert_allclose(nested.table["p_value"], expected.table["p_value"], rtol=1e-4)
    assert "those 8 means were the replicates" in nested.methods
    assert len(nested.labels) == 24
    assert len(sw.explain_overlap(nested, values, top=3).table) == 3


def test_a_subject_that_misses_a_visit_is_adjusted_for_it():
    values, sheet, sets = patients()
    options = {
        "label_column": "arm",
        "blocks": "patient",
        "covariates": "time",
        "exclude": ["s0", "s1"],
        "normalize": False,
    }
    plain = sw.enrich(values, sheet, sets, **options).genes
    shifts = np.random.default_rng(0).normal(0, 2, (1200, 1)) * (sheet["time"] == "late").to_numpy()
    shifted = sw.enrich(values + shifts, sheet, sets, **options).genes
    np.testing.assert_allclose(
        shifted["log_fold_change"][plain.index], plain["log_fold_change"], atol=1e-9
    )


def test_subjects_as_a_covariate_are_pointed_to_blocks():
    with pytest.raises(sw.InputError, match="pass it as blocks="):
        sw.enrich(*patients(), label_column="arm", covariates="patient")


def test_each_contrast_has_its_own_replicates():
    values, sheet, sets = patients(visits=2)
    contrasts = {
        "between": ("a_post", "b_post"),
        "within": ("a_post", "a_pre"),
        "arms": {"a_post": 1, "a_pre": 1, "b_post": -1, "b_pre": -1},
    }
    options = {"label_column": ["arm", "time"], "blocks": "patient", "normalize": False}
    result = sw.enrich(values, sheet, sets, contrast=contrasts, **options)
    after = sheet.index[sheet["time"] == "post"]
    expected = {
        "between": sw.enrich(values[after], sheet["arm"][after], sets, normalize=False),
        "within": sw.enrich(values, sheet, sets, contrast=contrasts["within"], **options),
        "arms": sw.enrich(values, sheet, sets, **options | {"label_column": "arm"}),
    }
    assert result.group_names == tuple(contrasts)
    for name, own in expected.items():
        np.testing.assert_allclose(result.genes.loc[name], own.genes, rtol=1e-6)
    with pytest.raises(sw.InputError, match="List the contrasts"):
        sw.enrich(values, sheet, sets, contrast="any", **options)


def nested(seed):
    return sw.enrich(*patients(seed), label_column="arm", blocks="patient", permutations=100)


def any_change(seed):
    values, sets = made_up.modules(seed, 12)
    return sw.enrich(values, list("abcd") * 3, sets, contrast="any", permutations=100)


def gaps_at_random(seed):
    values, sets = made_up.modules(seed, 6)
    gaps = np.random.default_rng(seed).random(values.shape) < 0.45
    return sw.enrich(values.mask(gaps), list("aaabbb"), sets, permutations=100)


@pytest.mark.parametrize("study", [nested, any_change, gaps_at_random])
def test_the_level_holds(study):
    results = [study(seed) for seed in range(20)]
    assert np.mean([(one.table["p_value"] < 0.05).mean() for one in results]) < 0.075
    assert np.mean([(one.genes["p_value"] < 0.05).mean() for one in results]) < 0.06


@pytest.mark.parametrize("alternative", ["two-sided", "mixed"])
def test_any_change_finds_a_set_that_rises_and_returns(alternative):
    values, sets = made_up.modules(0, 12, 0.05)
    days = np.repeat(["Day10", "Day0", "Day4"], 4)
    values.iloc[:40, 8:] += 2
    result = sw.enrich(values, days, sets, contrast="any", alternative=alternative)
    top = result.table.iloc[0]
    assert (top.name, top["p_value"] < 0.01) == ("m0", True)
    assert top.filter(like="in_Day").to_dict() == pytest.approx(
        {"in_Day0": 0, "in_Day4": 2, "in_Day10": 0}, abs=0.5
    )
    assert [label.get_text() for label in result.plot().get_xticklabels()] == [
        "Day0",
        "Day4",
        "Day10",
    ]
    assert result.genes.index[:20].isin(sets["m0"]).mean() > 0.6


def test_each_class_is_compared_with_one():
    values, sets = made_up.modules(0, 9)
    each, listed = (
        sw.enrich(values, list("abc") * 3, sets, contrast=contrast)
        for contrast in (("each", "b"), [("a", "b"), ("c", "b")])
    )
    made_up.assert_same(each.table, listed.table)
    assert with_whole_contrasts(["--contrast", "any", "x"]) == ["--contrast", "any", "", "x"]


@given(st.sampled_from([1, 2, 10, 3.5]))
@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ({"a": 1, "b": -1}, [1, -1]),
        ({"a": -4, "b": 0, "c": 4}, [-1, 1]),
        ({"a": -3, "b": -1, "c": 1, "d": 3}, [-0.9, -0.3, 0.3, 0.9]),
        ({"a": 2, "b": -1, "c": -1}, [1, -0.5, -0.5]),
        ({"ko_x": 1, "ko_y": 1, "wt_x": -1, "wt_y": -1}, [0.5, 0.5, -0.5, -0.5]),
        ({"ko_x": 1, "ko_y": -1, "wt_x": -1, "wt_y": 1}, [1, -1, -1, 1]),
    ],
)
def test_weights_give_fold_changes_on_their_natural_scale(weights, expected, factor):
    given = {name: factor * weight for name, weight in weights.items()}
    for _ in range(2):
        given = as_contrasts(given, list(weights))[0].weights
        assert list(given.values()) == pytest.approx(expected)


def test_a_set_that_the_controls_lack_is_found():
    values, sets = made_up.modules(0, 6, 0.05)
    values.iloc[:40, 3:] = np.nan
    result = sw.enrich(values, list("aaabbb"), sets)
    assert result.table.iloc[0][["size", "higher_in"]].tolist() == [40, "a"]
    assert result.table["p_adjusted"].iloc[0] < 1e-4


def test_absence_from_another_batch_is_no_evidence():
    values, sets = made_up.modules(0, 8)
    values.iloc[0, 2:] = np.nan
    result = sw.enrich(values, list("aaaabbbb"), sets, blocks=[1, 1, 2, 2, 2, 2, 3, 3])
    assert result.one_class_only["p_value"].to_dict() == {"G0": 1}
    assert "G0" not in result.ranking


def test_the_proteasome_is_tested_whole(data):
    files = data / "proteins/proteinGroups.txt.gz", data / "proteins/samples.tsv"
    result = sw.enrich(*files, "go_cc", label_column="condition", contrast=("Ubi6", "Ctrl"))
    assert result.table[:5].loc["GO:0000502", "size"] >= 32

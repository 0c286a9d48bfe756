"""From a hit to a finding: overlap, the co-regulated core, atlas sets and traits."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import made_up
import setwise as sw
from setwise.output.plots import style


@pytest.mark.parametrize("analysis", ["gsea", "max_es", "prerank", "ora", "design"])
def test_a_set_that_borrows_its_signal_is_explained(analysis):
    study = expression, labels, sets = made_up.study(50, 50)
    expression.iloc[:40, :50] -= np.repeat([[0.9], [-0.9]], 20, axis=0)
    sets["echo"] = sets["up"][:9] + made_up.genes(400)[-22:]
    two_sided = {"contrast": ("a", "b"), "alternative": "two-sided"}
    design = {
        "blocks": [0, 1] * 50,
        "covariates": pd.DataFrame({"age": np.arange(100) % 7 + 0.5}, labels.index),
    }
    result = {
        "gsea": lambda: sw.gsea(*study),
        "design": lambda: sw.gsea(*study, **design),
        "max_es": lambda: sw.max_es(*study, **two_sided),
        "prerank": lambda: sw.prerank(sw.gsea(*study).ranking, sets, correlation=expression),
        "ora": lambda: sw.ora(made_up.genes(40), sets, background=expression.index),
    }[analysis]()
    overlap = sw.explain_overlap(result, expression)
    assert overlap.table.loc["echo", ["stronger_set", "shared", "explained"]].tolist() == [
        "up",
        9,
        True,
    ]
    assert set(overlap.independent[:2]) == {"up", "down"}
    assert {"up", "echo"} <= set(overlap.shared_genes.at["G1", "sets"])


def test_overlap_refuses_other_data_than_the_results(results):
    with pytest.raises(sw.InputError, match="ranks the genes otherwise"):
        sw.explain_overlap(results["gsea"], made_up.noise(400, 20, seed=9))


def test_the_core_is_the_genes_that_move_together():
    array, id_map = made_up.probes()
    wanted = [*made_up.genes(60)[30:], "G200"]
    core = sw.coregulated_core(array, wanted, id_map=id_map, min_correlation=0.5)
    assert set(core.core) == set(made_up.genes(60)[40:])
    both_sides = sw.coregulated_core(
        array, made_up.genes(44)[20:], id_map=id_map, min_correlation=0.5
    )
    assert both_sides.core == ()
    assert any("20 genes with rows both inside and outside" in note for note in both_sides.notes)


def test_atlas_sets_keep_modules_together():
    atlas = made_up.probes()[0][:400]
    sets = sw.atlas_sets(atlas)
    assert sorted(sets.genes) == sorted(atlas.index)
    assert sets == sw.atlas_sets(atlas[::-1])
    modules = [
        pd.Series(atlas.index.get_indexer(genes) // 20).value_counts() for genes in sets.values()
    ]
    assert sum(counts.iloc[0] for counts in modules) > 340


def test_the_regression_matches_statsmodels(study):
    expression, labels, sets = study
    scores = sw.score_samples(expression, sets, method="centroid").table.copy()
    scores.iloc[1, 4] = np.nan
    sheet = pd.DataFrame({"age": np.arange(20.0) % 7 + 0.5, "site": list("xyzx") * 5}, labels.index)
    sheet.loc["s2", "age"], trait = np.nan, expression.iloc[:5].mean()
    table = sw.regress_trait(scores, trait[::-1], covariates=sheet).table
    for name, row in table.iterrows():
        frame = sheet.assign(trait=trait, score=scores.loc[name]).dropna()
        full, without = (ols(f"trait ~ age + site{term}", frame).fit() for term in (" + score", ""))
        f, p_value, _ = full.compare_f_test(without)
        expected = [
            len(frame),
            full.params["score"],
            full.bse["score"],
            full.rsquared_adj,
            without.rsquared_adj,
        ]
        np.testing.assert_allclose(
            row.iloc[:7].to_numpy(float), [*expected, f, p_value], rtol=1e-7, atol=1e-12
        )


def test_a_traits_models_and_plot_are_adjusted_as_its_table_is(study, tmp_path):
    expression, labels, sets = study
    scores = sw.score_samples(expression, sets, method="centroid").table.copy()
    scores.loc["up", "s4"] = np.nan
    sheet = pd.DataFrame({"age": np.linspace(20, 60, 20), "site": list("xyzx") * 5}, labels.index)
    trait = expression.iloc[:5].mean()
    result = sw.load(sw.regress_trait(scores, trait, covariates=sheet).save(tmp_path, report=False))
    frame = sheet.assign(trait=trait, score=scores.loc["up"]).dropna()
    models = result.models("up")
    assert len(models) == 7
    for name, row in models.iterrows():
        fit = ols(f"trait ~ {name.replace('the ', '')}", frame).fit()
        expected = [fit.rsquared_adj, fit.f_pvalue, fit.pvalues.get("score", np.nan)]
        np.testing.assert_allclose(row, expected, rtol=1e-6)
    [line] = result.plot("up").get_lines()
    rise, run = np.diff(line.get_ydata()), np.diff(line.get_xdata())
    assert rise / run == pytest.approx(result.table.at["up", "coefficient"])


def test_the_histogram_of_differences_shows_a_sets_shift(study):
    everything, members = sw.gsea(*study).plot_differences("up", study[0]).patches
    for steps, (least, most) in [(everything, (0.4, 0.6)), (members, (0.9, 1.001))]:
        shares, edges, _ = steps.get_data()
        assert shares.sum() == pytest.approx(1)
        assert least < shares[edges[1:] > 1e-9].sum() < most


def test_the_dendrogram_colours_the_cores_joins():
    array, id_map = made_up.probes()
    core = sw.coregulated_core(array, made_up.genes(60)[30:], id_map=id_map, min_correlation=0.5)
    *joins, _ = core.plot(kind="dendrogram").get_lines()
    coloured = [join for join in joins if join.get_color() == style.UP]
    assert (len(joins), len(coloured)) == (len(core.table) - 1, core.table["in_core"].sum() - 1)
    assert min(min(join.get_xdata()) for join in coloured) >= 0.5

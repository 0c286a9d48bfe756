"""Single cells: their sums, their tests and their scores."""

from itertools import combinations

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import made_up
import setwise as sw
from setwise.inputs.expression import stored_cells

GENES = made_up.genes(300)
SETS = {"up": GENES[:20], **made_up.random_sets(GENES[20:], 8)}
TEST = {"sets": SETS, "label_column": "condition", "replicates": "donor"}
pytestmark = pytest.mark.filterwarnings("ignore:The cell type 'rare'")


@pytest.fixture
def cells(monkeypatch):
    monkeypatch.setattr(stored_cells, "_SPARSE_VALUES_PER_BLOCK", 100_000)
    return made_up.cells()


def logged(cells):
    copy = cells.copy()
    copy.X = sparse.csr_matrix(np.log1p(copy.X.toarray() * np.linspace(1, 2, 300)))
    return copy


@pytest.mark.parametrize(
    "form", ["csr", "csc", "dense", "integers", "file", "layer", "raw", "table"]
)
def test_sums_are_those_of_pandas_however_cells_are_stored(cells, form, tmp_path):
    frame, given, options = cells.to_df(), cells, {}
    if form in ("csc", "dense", "integers"):
        cells.X = {
            "csc": cells.X.tocsc(),
            "dense": frame.to_numpy(),
            "integers": cells.X.astype(int),
        }[form]
    elif form == "file":
        cells.write_h5ad(given := tmp_path / "cells.h5ad")
    elif form == "layer":
        (given := logged(cells)).layers["counts"] = cells.X
    elif form == "raw":
        (given := cells[:, :50].copy()).raw = cells
    elif form == "table":
        given, options = frame.T, {"annotations": cells.obs}
    result = sw.pseudobulk(given, ["donor", "condition"], by="cell_type", **options)
    counts, samples = result
    expected = frame.groupby(
        cells.obs[["donor", "condition", "cell_type"]].agg("_".join, axis=1)
    ).sum()
    np.testing.assert_array_equal(counts.T, expected.loc[counts.columns])
    assert list(samples.columns) == ["donor", "condition", "cell_type", "cells"]
    assert set(result.dropped["item"]) == set(expected.index) - set(samples.index)
    assert set(samples["cell_type"]) == {"B", "T"}


def test_only_counts_are_added_up_and_mixed_classes_are_named(cells):
    with pytest.raises(sw.InputError, match="Only counts"):
        sw.pseudobulk(logged(cells), "donor")
    assert "'condition', 'cell_type' were added together" in sw.pseudobulk(cells, "donor").notes[-1]


def test_each_cell_type_is_tested_as_its_own_paired_sums_are(cells):
    with pytest.warns(sw.SetwiseWarning, match="'rare' was not tested"):
        result = sw.enrich(cells, by="cell_type", **TEST)
    assert result.group_names == ("B", "T")
    assert result.table.query("p_adjusted < 0.01").index.tolist() == [("B", "up")]
    assert "rare" in result.dropped["item"].tolist()
    counts, samples = sw.pseudobulk(cells[cells.obs["cell_type"] == "B"], ["donor", "condition"])
    expected = sw.enrich(counts, samples, SETS, label_column="condition", blocks="donor").table
    pd.testing.assert_frame_equal(result.table.loc["B"], expected)


def test_sums_of_several_types_are_not_pooled_but_can_be_tested_by_type(cells):
    summed = sw.pseudobulk(cells, ["donor", "condition"], by="cell_type")
    with pytest.raises(sw.InputError, match="by='cell_type'"):
        sw.enrich(*summed, SETS, label_column="condition", blocks="donor")
    expected = sw.enrich(cells, by="cell_type", **TEST).table
    pd.testing.assert_frame_equal(sw.enrich(*summed, by="cell_type", **TEST).table, expected)


def test_a_class_outside_the_contrast_leaves_donors_paired(cells):
    cells.obs.loc[(cells.obs["donor"] == "d0") & (cells.obs["depth"] > 1.2), "condition"] = "mock"
    assert sw.enrich(cells, contrast=("stim", "ctrl"), **TEST).settings.blocks == "donor"


def test_donors_of_one_class_each_are_not_paired_and_covariates_follow_them(cells):
    cells.obs["group"] = np.where(cells.obs["donor"] < "d3", "case", "control")
    cells.obs["age"] = cells.obs["donor"].map(
        dict(zip(sorted(set(cells.obs["donor"])), [31.5, 60, 44, 52, 38, 47], strict=True))
    )
    options = TEST | {"label_column": "group"}
    result = sw.enrich(cells, covariates="age", **options)
    assert (result.settings.blocks, result.settings.covariates, len(result.labels)) == (
        None,
        ["age"],
        6,
    )
    with pytest.raises(sw.InputError, match="differ in 'depth'"):
        sw.enrich(cells, covariates="depth", **options)


@pytest.mark.parametrize(
    "test", [sw.gsea, sw.max_es, sw.enrich, sw.rank_genes, sw.validate_biomarkers]
)
def test_cells_are_refused_as_samples_in_any_form(cells, test):
    sets = {"sets": SETS} if test in (sw.gsea, sw.max_es, sw.enrich) else {}
    scaled = stats.zscore(cells.to_df().T, axis=1)
    for given, labels in [
        (cells, None),
        (logged(cells), None),
        (pd.DataFrame(scaled, GENES, cells.obs_names), cells.obs),
    ]:
        with pytest.raises(sw.InputError, match=r"replicates='donor'.*pseudobulk.*allow_cells"):
            test(given, labels, label_column="condition", **sets)


def test_bulk_samples_with_many_zeros_and_those_who_insist_are_let_through(cells):
    assert len(
        sw.enrich(cells, None, SETS, label_column="condition", allow_cells=True).labels
    ) == len(cells)
    counts = np.random.default_rng(0).poisson(
        np.resize([200, 0.01, 0.01], 900)[:, None], (900, 200)
    )
    bulk = anndata.AnnData(
        pd.DataFrame(counts, made_up.genes(900), made_up.classes(100, 100).index).T
    )
    assert len(sw.rank_genes(bulk, made_up.classes(100, 100), permutations=200).table) == 300


def test_ulm_is_the_t_of_each_samples_slope(study):
    expression = study[0].mask(np.random.default_rng(0).random(study[0].shape) < 0.05)
    weights = pd.Series(np.linspace(2, -1, 40), GENES[:40])
    scores = sw.score_samples(expression, {"weighted": weights}, method="ulm").table.iloc[0]
    for sample, values in expression.items():
        fit = stats.linregress(
            weights.reindex(values.dropna().index, fill_value=0), values.dropna()
        )
        assert scores[sample] == pytest.approx(fit.slope / fit.stderr)


def test_ucell_matches_its_authors_package(cells):
    cells, markers = logged(cells), {"few": ["G1", "G2+", "G40-", "absent"], "one": ["G3"], **SETS}
    ours = sw.score_samples(cells, markers, method="ucell", max_rank=100).table.T
    import pyucell

    pyucell.compute_ucell_scores(cells, markers, max_rank=100, suffix="", n_jobs=1)
    np.testing.assert_allclose(ours, cells.obs[list(markers)], atol=1e-6)


def test_ulm_matches_its_authors_package(cells):
    cells = logged(cells)
    cells.X = sparse.csr_matrix(cells.X.toarray() * (np.arange(300) != 7))
    net = pd.DataFrame({"source": "S", "target": GENES[:40], "weight": np.linspace(2, -1, 40)})
    ours = sw.score_samples(cells, net, method="ulm").table.T
    import decoupler

    decoupler.mt.ulm(cells, net)
    np.testing.assert_allclose(ours, cells.obsm["score_ulm"], atol=1e-6)


def test_ucell_takes_signs_but_not_weights(cells):
    with pytest.raises(sw.InputError, match="ucell' cannot use"):
        sw.score_samples(cells, {"S": {"G1": 2, "G2": -1}}, method="ucell")


@pytest.mark.parametrize("how", ["sum", "max"])
def test_repeated_genes_are_combined_without_making_cells_dense(cells, how):
    cells.var_names = [*GENES[:290], *GENES[5:15]]
    options = {"method": "ucell", "duplicates": how}
    dense = pd.DataFrame(cells.X.toarray().T, cells.var_names, cells.obs_names)
    expected = sw.score_samples(dense, SETS, **options).table
    pd.testing.assert_frame_equal(sw.score_samples(cells, SETS, **options).table, expected)


def test_cells_are_summarised_by_type_and_keep_their_annotations(cells, tmp_path):
    cells.obs["taken"] = pd.Timestamp("2020-01-01")
    scores = sw.score_samples(cells, SETS, method="ucell")
    expected = scores.table.T.groupby(cells.obs["cell_type"].to_numpy()).mean().T
    np.testing.assert_allclose(scores.means, expected)
    assert " in B" in scores.finding
    assert list(scores.grouped_by("condition").means) == ["ctrl", "stim"]
    pd.testing.assert_frame_equal(scores.to_anndata().obs, cells.obs)
    again = sw.load(scores.save(tmp_path)).to_anndata()
    pd.testing.assert_frame_equal(
        again.obs.iloc[:, :-1], cells.obs.iloc[:, :-1], check_index_type=False
    )
    np.testing.assert_array_equal(again.obsm["X_umap"], cells.obsm["X_umap"])
    assert cells.obs_names[0] not in (tmp_path / "report.html").read_text("utf-8")


def test_adding_scores_replaces_nothing_of_the_users(cells):
    sets, depth = (
        {"G1": GENES[:5], "depth": GENES[5:9], "a/b": GENES[9:]},
        cells.obs["depth"].copy(),
    )
    scores = sw.score_samples(cells[::-2], sets, method="ulm", min_size=1)
    for _ in range(2):
        with pytest.warns(sw.SetwiseWarning, match="'G1_ulm', 'depth_ulm'"):
            scores.add_to(cells)
    assert list(cells.obs)[-4:] == ["depth", "G1_ulm", "depth_ulm", "a_b_ulm"]
    assert cells.obs["depth"].equals(depth)
    assert cells.obs["a_b_ulm"].dropna().to_dict() == scores.table.loc["a/b"].to_dict()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_scanpys_own_cells_reach_a_umap_and_give_their_markers():
    import scanpy as sc

    cells = sc.datasets.pbmc68k_reduced()
    scores = sw.score_samples(cells, {"B cell": ["MS4A1", "CD79A", "CD3D-"]}, method="ucell")
    ax = sc.pl.umap(scores.add_to(cells), color="B cell", show=False)
    assert sorted(ax.collections[0].get_array()) == pytest.approx(sorted(scores.table.iloc[0]))
    assert scores.grouped_by("bulk_labels").means.iloc[0].idxmax() == "CD19+ B"
    assert any(".raw" in note for note in scores.notes)
    with pytest.raises(sw.InputError, match="without n_genes"):
        sw.prerank(cells, "hallmark")
    sc.tl.rank_genes_groups(cells, "bulk_labels")
    table = sc.get.rank_genes_groups_df(cells, None)
    for test in (sw.prerank, sw.ora):
        pd.testing.assert_frame_equal(test(cells, "hallmark").table, test(table, "hallmark").table)


def test_interferon_leads_in_b_cells_and_control_donors_do_not_differ(data):
    cells = anndata.read_h5ad(data / "cells/b_cells_8_donors.h5ad")
    options = TEST | {"sets": sw.collection("hallmark")}
    top = sw.enrich(cells, **options).table.head(2)
    assert top.index.str.contains("INTERFERON").all()
    assert set(top["higher_in"]) == {"stim"}
    controls, discoveries = cells[cells.obs["condition"] == "ctrl"].copy(), 0
    first, *others = sorted(set(controls.obs["donor"]))
    for chosen in combinations(others, 3):
        controls.obs["condition"] = controls.obs["donor"].isin([first, *chosen])
        discoveries += sw.enrich(controls, **options).table["p_adjusted"].min() < 0.05
    assert discoveries <= 3


def test_intensities_are_never_counts_even_without_their_tools_columns(study):
    expression, labels, sets = study
    intensities = (2 ** (expression + 14)).round()
    gaps = np.random.default_rng(0).random(expression.shape) < 0.1
    expected = sw.enrich(np.log2(intensities.mask(gaps)), labels, sets).table
    for zeroed in (intensities.mask(gaps, 0), np.log2(intensities).mask(gaps, 0)):
        pd.testing.assert_frame_equal(sw.enrich(zeroed, labels, sets).table, expected)

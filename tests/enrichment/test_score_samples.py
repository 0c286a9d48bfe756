import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import made_up
import setwise as sw
from naive import enrichment as naive
from setwise import _core

METHODS = ["ssgsea", "aucell", "gsva", "zscore", "centroid"]


@pytest.mark.parametrize("simd", _core.instruction_sets())
@pytest.mark.parametrize("method", METHODS)
def test_matches_the_twin(study, method, simd, monkeypatch):
    monkeypatch.setenv("SETWISE_SIMD", simd)
    expression, _, sets = study
    values, standard = expression.to_numpy(), stats.zscore(expression.to_numpy(), axis=1, ddof=1)
    twin = {
        "ssgsea": lambda member: naive.ssgsea(values, member),
        "aucell": lambda member: [naive.aucell(sample, member, 20) for sample in values.T],
        "gsva": lambda member: naive.gsva(values, member),
        "zscore": lambda member: standard[member].sum(axis=0) / np.sqrt(member.sum()),
        "centroid": lambda member: standard[member].mean(axis=0),
    }[method]
    expected = [twin(expression.index.isin(genes)) for genes in sets.values()]
    table = sw.score_samples(expression, sets, method=method).table
    np.testing.assert_allclose(table, expected, atol=6e-3 if method == "gsva" else 1e-9)


def test_ties_take_their_mean(study):
    expression, _, sets = study
    tied, member = (expression - 9.5).clip(lower=0).round(), expression.index.isin(sets["up"])
    np.testing.assert_allclose(
        sw.score_samples(tied, sets).table.loc["up"], naive.ssgsea(tied.to_numpy(), member)
    )
    jitters = np.random.default_rng(0).random((3000, 400)) / 10
    expected = np.mean(
        [naive.aucell(tied["s0"].to_numpy() + jitter, member, 20) for jitter in jitters]
    )
    assert sw.score_samples(tied, sets, method="aucell").table.at["up", "s0"] == pytest.approx(
        expected, abs=0.005
    )


@pytest.mark.parametrize("method", ["ssgsea", "aucell"])
def test_a_sample_is_scored_alone_on_the_genes_that_it_has(study, method):
    expression, _, sets = study
    expression.iloc[::7, 3] = np.nan
    together = sw.score_samples(expression.round(), sets, method=method, min_size=5).table["s3"]
    alone = expression[["s3"]].round().dropna()[::-1]
    # ssGSEA is in ranks, which are stretched over all the genes.
    stretch = len(expression) / len(alone) if method == "ssgsea" else 1
    scores = sw.score_samples(alone, sets, method=method, min_size=5).table["s3"]
    np.testing.assert_allclose(scores * stretch, together, atol=1e-10)


def test_ssgsea_does_not_follow_the_number_of_proteins_detected():
    logs = made_up.noise(2000, 12) / 3 + 22 + np.linspace(-5, 5, 2000)[:, None]
    seen = logs.mask(logs < np.linspace(22, 24, 12))
    scores = sw.score_samples(seen, {"abundant": logs.index[-100:]}).table.iloc[0]
    assert np.ptp(scores) < 0.02 * scores.mean()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("storage", [sparse.csr_matrix, sparse.csc_matrix, np.array])
def test_cells_in_blocks_equal_the_dense_frame(study, method, storage, tmp_path, monkeypatch):
    expression, _, sets = study
    counts = (expression - 8).clip(lower=0).astype(np.float32)
    expected = sw.score_samples(counts, sets, method=method).table
    for budget in ("_SPARSE_VALUES_PER_BLOCK", "_DENSE_VALUES_PER_BLOCK"):
        monkeypatch.setattr(f"setwise.inputs.expression.stored_cells.{budget}", 3000)
    cells = anndata.AnnData(counts.T)
    cells.X = storage(cells.X)
    cells.write_h5ad(tmp_path / "cells.h5ad")
    for source in (cells, tmp_path / "cells.h5ad"):
        np.testing.assert_allclose(
            sw.score_samples(source, sets, method=method).table, expected, atol=1e-9
        )


def test_many_cells_are_saved_as_parquet_and_as_anndata(study, tmp_path):
    result = sw.score_samples(made_up.noise(400, 2100), study[2])
    made_up.assert_same(
        pd.read_parquet(result.save(tmp_path, report=False) / "table.parquet").T, result.table
    )
    result.to_anndata().write_h5ad(tmp_path / "scores.h5ad")
    np.testing.assert_array_equal(anndata.read_h5ad(tmp_path / "scores.h5ad").X.T, result.table)


@pytest.mark.parametrize("method", ["gsva", "ssgsea", "zscore"])
def test_matches_the_gsva_package(data, bcrabl, hallmarks, method):
    expected = pd.read_csv(data / f"expected/gsva_{method}.tsv", sep="\t", index_col=0)
    expression = bcrabl[0][expected.columns].sample(frac=1, random_state=0)
    table = sw.score_samples(expression, hallmarks, method=method, min_size=1).table
    np.testing.assert_allclose(
        table.loc[expected.index], expected, atol=1e-3 * np.ptp(expected.to_numpy())
    )

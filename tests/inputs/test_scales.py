"""Counts are told from other values, and never compared as they stand."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import made_up
import setwise as sw
from setwise.data.counts import scale_of, well_counted

CASES = Path(__file__).parents[1] / "cases"
LABELS = list("aaaaaabbbbbb")


def counts(seed=0, depths=1.0, genes=2000):
    random = np.random.default_rng(seed)
    means = np.exp(random.normal(3, 2.5, (genes, 1))) * depths * np.ones(12)
    return pd.DataFrame(random.poisson(means).astype(float), made_up.genes(genes)).add_prefix("s")


def estimated(frame):
    """As salmon shares reads out among the genes that they could be from."""
    return frame.mul(np.where(np.arange(len(frame)) % 4, 1, 0.937), axis=0)


UNEVEN = np.repeat([1, 3], 6)


@given(st.integers(0, 20))
def test_scales_are_told_apart(seed):
    raw = counts(seed, UNEVEN)
    expected = {
        "counts": [raw, estimated(raw)],
        "linear": [raw / raw.sum() * 1e6, counts(seed) + 20, counts(seed) * 1.013 + 0.5],
        "log": [np.log2(raw + 1), raw % 3, np.log2(raw + 1).round()],
        "unclear": [raw * 0.937],
    }
    for scale, frames in expected.items():
        assert [scale_of(frame.to_numpy()) for frame in frames] == [scale] * len(frames)


@pytest.mark.parametrize("name", ["counts.tsv", "salmon_counts.tsv"])
def test_depth_is_not_taken_for_signal(name):
    sets = CASES / "sets.gmt"
    scores = sw.score_samples(CASES / name, sets, method="zscore", min_size=5)
    logged = sw.normalize_counts(CASES / name)
    made_up.assert_same(
        scores.table, sw.score_samples(logged, sets, method="zscore", min_size=5).table
    )
    assert "median of ratios" in scores.methods


@pytest.mark.parametrize("form", [lambda frame: frame, estimated])
def test_a_deeper_class_has_no_higher_genes(form):
    raw = form(counts(1, UNEVEN))
    result = sw.rank_genes(raw, LABELS, metric="t")
    assert abs(result.table["score"].median()) < 0.2
    assert len(result.table) + len(result.dropped) == len(raw)
    assert sw.rank_genes(raw, LABELS, metric="t", scale="linear").table["score"].median() < -3


def test_the_filter_needs_counts_in_a_whole_class():
    rows = np.array([[1e4] * 6, [11, 11, 11, 0, 0, 0], [11, 11, 0, 0, 0, 0], [9] * 6])
    assert well_counted(rows, 3).tolist() == [True, True, False, False]


def test_an_unclear_scale_must_be_stated():
    unclear = counts(2, UNEVEN) * 0.937
    with pytest.raises(sw.InputError, match="scale='counts'"):
        sw.rank_genes(unclear, LABELS)
    assert abs(sw.rank_genes(unclear, LABELS, scale="counts").table["score"].median()) < 0.2


def test_scores_that_rank_within_a_sample_take_counts_as_they_are():
    raw, sets = counts(3, UNEVEN), {"s": made_up.genes(30)}
    made_up.assert_same(
        sw.score_samples(raw, sets).table, sw.score_samples(raw, sets, scale="log").table
    )


@pytest.mark.parametrize("shape", ["bulk", "cells"])
def test_an_anndata_of_counts_scores_as_its_frame(shape):
    raw, sets = counts(4, UNEVEN), {"s": made_up.genes(30)}
    if shape == "cells":
        raw = pd.concat([counts(4, UNEVEN * 0.0002 * (n + 1)) for n in range(10)], axis=1)
        raw.columns = [f"c{n}" for n in range(120)]
    stored = anndata.AnnData(raw.T)
    stored.X = sparse.csr_matrix(stored.X)
    found, expected = (
        sw.score_samples(x, sets, method="zscore", min_size=5) for x in (stored, raw)
    )
    assert np.allclose(found.table, expected.table)
    assert ("Each cell" in found.methods) == (shape == "cells")


def test_a_row_of_counts_that_is_there_twice_is_not_doubled_by_an_id_map(study):
    expression, labels, sets = study
    counts = np.exp(expression - 4).round().rename(index="probe_{}".format)
    twice, id_map = (
        pd.concat([counts, counts[:1]]),
        dict(zip(counts.index, expression.index, strict=True)),
    )
    with pytest.raises(sw.InputError, match=f"more than once: '{counts.index[0]}'"):
        sw.enrich(twice, labels, sets, id_map=id_map, scale="counts")

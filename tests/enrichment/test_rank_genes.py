import numpy as np
from scipy import stats

import made_up
import setwise as sw
from naive import enrichment as naive


def test_sam_matches_the_twin_under_full_enumeration():
    expression, labels, _ = made_up.study(4, 5, rows=200)
    result = sw.rank_genes(expression, labels, metric="sam")
    values, fudge = expression.loc[result.table.index].to_numpy(), result.params["fudge_factor"]

    def scores(first):
        gap, t = (naive.two_class(values, first, metric) for metric in ("difference", "t"))
        return gap / (gap / t + fudge)

    observed = scores((labels == "a").to_numpy())
    null = np.abs([scores(first) for first in naive.labellings((labels == "a").to_numpy())])
    false_calls = [(null >= abs(score) - 1e-9).sum() / len(null) for score in observed]
    fdr = np.minimum.accumulate(np.minimum(false_calls / np.arange(1, 201), 1)[::-1])[::-1]
    assert fudge > 0
    np.testing.assert_allclose(result.table["score"], observed, atol=1e-9)
    np.testing.assert_allclose(result.table["fdr"], fdr, atol=1e-3)


def test_p_values_are_uniform_on_noise():
    table = sw.rank_genes(made_up.noise(3000, 20), made_up.classes(9, 11)).table
    assert stats.kstest(table["p_value"], "uniform").pvalue > 0.01
    assert table["fwer"].min() > 0.05

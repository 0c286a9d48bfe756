import numpy as np
import pandas as pd
import pytest

import made_up
import setwise as sw
from naive import enrichment as naive


@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
def test_matches_the_twin_under_full_enumeration(alternative):
    expression, labels, sets = made_up.study(4, 5, rows=90)
    result = sw.max_es(expression, labels, sets, contrast=("a", "b"), alternative=alternative)
    members = [expression.index.isin(sets[name]) for name in result.table.index]

    def scores(first):
        ranking = naive.two_class(expression.to_numpy(), first)
        return [
            naive.es(ranking, m, 0, alternative) * np.sqrt(m.sum() * (~m).sum()) for m in members
        ]

    observed = np.array(scores((labels == "a").to_numpy()))
    null = np.abs([scores(first) for first in naive.labellings((labels == "a").to_numpy())])
    bar = np.abs(observed) - 1e-9
    np.testing.assert_allclose(result.table["es"], observed, atol=1e-9)
    np.testing.assert_allclose(result.table["p_value"], (null >= bar).mean(axis=0))
    np.testing.assert_allclose(
        result.table["fwer"], (null.max(axis=1)[:, None] >= bar).mean(axis=0)
    )
    np.testing.assert_allclose(np.sort(result.null_maxima), np.sort(null.max(axis=1)), rtol=1e-5)


def test_the_one_sided_test_needs_a_contrast(study):
    with pytest.raises(sw.InputError, match="needs a contrast"):
        sw.max_es(*study)


@pytest.mark.slow
def test_the_global_p_value_holds_its_level(golub):
    expression, labels, sets = golub
    sets, random = sets.filter(names=list(sets)[::50]), np.random.default_rng(0)
    shuffles = [random.permutation(labels).tolist() for _ in range(300)]
    settings = {"contrast": ("ALL", "AML"), "permutations": 99}
    p_values = [
        sw.max_es(expression, s, sets, seed=n, **settings).p_value for n, s in enumerate(shuffles)
    ]
    assert 0.02 < np.mean(np.array(p_values) <= 0.05) < 0.085


def test_the_diabetes_result_of_2003(data):
    files = (
        data / "diabetes/diabetes.gct.gz",
        data / "diabetes/diabetes.cls",
        data / "sets/c2_2005.gmt",
    )
    with pytest.warns(sw.SetwiseWarning, match="into dates"):
        result = sw.max_es(*files, contrast=("NGT", "DMT"), permutations=10_000)
    expected = pd.read_csv(data / "expected/max_es_diabetes.tsv", sep="\t", index_col=0)
    table = result.table.loc[expected.index]
    assert result.top_set == "Electron_Transport_Chain"
    assert result.p_value == pytest.approx(0.028, abs=0.006)
    np.testing.assert_allclose(table["es"], expected["es"], atol=1e-4)
    np.testing.assert_allclose(table[["p_value", "fwer"]], expected[["p", "fwer"]], atol=0.03)


@pytest.mark.filterwarnings("ignore:With so few samples")
def test_a_labelling_and_its_mirror_are_equally_extreme():
    genes = made_up.genes(20_000)
    expression = pd.DataFrame(np.random.default_rng(1).normal(size=(len(genes), 6)), genes)
    sets = made_up.random_sets(genes, 1500, (100, 101))
    table = sw.max_es(expression, list("aaabbb"), sets, alternative="two-sided").table
    assert not ((table["p_value"] * 20).round() % 2).any()

"""Changes to an input that must be refused, or leave its scores as they were."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import forms
import made_up
import setwise as sw

GENES = made_up.genes(1500)
SETS = {"up": GENES[:40], **made_up.random_sets(GENES, 15)}
LABELS = list("aaaabbbb")
SEEDS = range(4)


def results(seed):
    random = np.random.default_rng(seed)
    z = random.normal(0, 1.3, len(GENES)) + 3.5 * (np.arange(len(GENES)) < 40)
    p_values = 2 * stats.norm.sf(np.abs(z))
    return pd.DataFrame(
        {
            "gene": GENES,
            "logFC": z * random.uniform(0.2, 0.4, len(GENES)),
            "PValue": p_values,
            "FDR": stats.false_discovery_control(p_values),
        }
    )


def counts(seed, depth=1):
    random = np.random.default_rng(seed)
    means = random.lognormal(6, 1, (len(GENES), 1)) * random.lognormal(0, 0.2, (len(GENES), 8))
    means[:40, :4] *= 2
    return pd.DataFrame(means.round() * [depth, *[1] * 7], GENES, [f"s{n}" for n in range(8)])


def descriptions(seed):
    random, size = np.random.default_rng(seed), len(GENES)
    return {
        "biotype": random.choice(["coding", "lncRNA"], size),
        "chromosome": random.integers(1, 23, size),
        "Length": random.integers(200, 9000, size),
        "is_secreted": random.random(size) < 0.2,
        "in_panel": random.integers(0, 2, size),
        "version": np.full(size, 3),
    }


def assert_near(found, expected, tolerance):
    """The tolerance is in log10 of the p-values."""
    assert len(found.table) == len(expected.table)
    assert np.log10(found.table["p_value"] / expected.table["p_value"]).abs().max() <= tolerance


@pytest.mark.parametrize("seed", SEEDS)
def test_a_column_that_describes_the_genes_changes_nothing(seed):
    table, logs = results(seed), np.log2(counts(seed))
    for name, column in descriptions(seed).items():
        for analysis in (sw.prerank, sw.ora):
            assert_near(analysis(table.assign(**{name: column}), SETS), analysis(table, SETS), 0)
        assert list(sw.read_expression(logs.assign(**{name: column}))) == list(logs)


@pytest.mark.parametrize("seed", SEEDS)
def test_another_collection_changes_nothing(seed):
    table, own = results(seed), sw.GeneSets(SETS)
    others = {f"other {n}": genes for n, genes in made_up.random_sets(GENES, 40, seed=seed).items()}
    alone, together = (sw.prerank(table, sets).table for sets in (own, own.merge(others)))
    columns = ["size", "es", "p_value"]
    assert np.allclose(together.loc[alone.index, columns], alone[columns])


@pytest.mark.filterwarnings("ignore:.*are tied")
@pytest.mark.parametrize("seed", SEEDS)
def test_rounding_moves_little(seed):
    table, logs = results(seed), np.log2(counts(seed))
    assert_near(sw.prerank(table.round(3), SETS), sw.prerank(table, SETS), 0.35)
    assert_near(*(sw.enrich(x, LABELS, SETS) for x in (logs.round(2), logs)), 0.35)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scale", [lambda x: x, np.log2, lambda x: np.log2(x + 1), lambda x: x / 7])
def test_one_samples_depth_moves_little(seed, scale):
    even, uneven = (scale(counts(seed, depth)) for depth in (1, 3))
    try:
        found = sw.enrich(uneven, LABELS, SETS)
    except sw.InputError as error:
        assert "depths differed" in str(error)  # noqa: PT017
    else:
        assert_near(found, sw.enrich(even, LABELS, SETS), 0.35)


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


READERS = {
    "matrix": (np.log2(counts(0))[:60].round(4).reset_index(names="gene"), sw.read_expression),
    "sheet": (pd.DataFrame({"sample": list("pqrs"), "dose": [0.5, 1.25, 2, 8]}), sw.read_samples),
    "results": (results(0)[::10].round(5), sw.read_ranking),
    "sets": (
        pd.DataFrame({"set": ["a", "b"] * 10, "gene": GENES[:20], "weight": np.arange(20) / 8 - 1}),
        lambda path: sw.read_gene_sets(path).indexed.pairs(),
    ),
}


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("form", forms.FORMS)
def test_saving_again_changes_nothing(write, kind, form):
    frame, read = READERS[kind]
    ending = "xlsx" if "workbook" in form or "xlsx" in form else "txt"
    plain, other = (forms.FORMS[name](rows_of(frame)) for name in ("plain", form))
    made_up.assert_same(read(write(f"other.{ending}", other)), read(write("plain.txt", plain)))

"""`ora` straight from a table of results."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import made_up
import setwise as sw

CASES = Path(__file__).parents[1] / "cases"
GENES = made_up.genes(400)
SETS = {
    "rising": GENES[:30],
    "falling": GENES[30:60],
    "still": GENES[100:200],
    "untested": GENES[380:],
}


@pytest.fixture
def table():
    folds = np.r_[
        np.linspace(0.5, 3, 25), np.zeros(5) + 0.1, -np.linspace(0.5, 3, 20), [0.1, -0.1] * 175
    ]
    p_value = np.where(np.abs(folds) > 0.2, 1e-6, np.linspace(0.2, 1, 400))
    frame = pd.DataFrame({"log2FoldChange": folds, "pvalue": p_value}, pd.Index(GENES, name="gene"))
    return frame.assign(padj=np.r_[false_discovery_control(p_value[:380]), [np.nan] * 20])


def fishers(result):
    """What does not depend on the table's other figures."""
    return result.table.drop(columns=["p_value", "p_adjusted"]).sort_index()


def test_a_table_gives_up_and_down_lists_among_its_tested_genes(table):
    expected = sw.ora({"up": GENES[:25], "down": GENES[30:50]}, SETS, background=GENES[:380])
    result = sw.ora(table, SETS)
    made_up.assert_same(fishers(result), fishers(expected))
    assert result.table.at[("up", "rising"), "fold_enrichment"] == pytest.approx(380 / 30)
    assert sw.ora(table.drop(columns="padj"), SETS).lists["down"] == tuple(GENES[30:50])
    assert len(sw.ora(table, SETS, min_log_fold=2).lists["up"]) == 10


def test_a_background_of_measured_and_annotated_genes(table):
    expected = sw.ora(table, SETS, background=[*GENES[:60], *GENES[100:200]]).table
    made_up.assert_same(sw.ora(table, SETS, background="measured and annotated").table, expected)
    made_up.assert_same(
        sw.ora(table, SETS, background=GENES[:380], only_annotated=True).table, expected
    )


def test_each_contrast_has_its_own_background(table):
    shorter = table.iloc[:250]
    both = pd.concat({"a": table, "b": shorter}, names=["contrast"]).reset_index()
    for source in (both, {"a": table, "b": shorter}):
        result = sw.ora(source, SETS).table
        made_up.assert_same(result.loc["b: up"], sw.ora(shorter, SETS).table.loc["up"])
        made_up.assert_same(result.loc["a: down"], sw.ora(table, SETS).table.loc["down"])


def test_a_table_of_hits_needs_a_background(table):
    hits = table.query("padj < 0.05")
    with pytest.raises(sw.InputError, match="background="):
        sw.ora(hits, SETS)
    made_up.assert_same(
        fishers(sw.ora(hits, SETS, background=GENES[:380])), fishers(sw.ora(table, SETS))
    )


def test_the_whole_background_is_no_list():
    with pytest.raises(sw.InputError, match="nothing was picked"):
        sw.ora(CASES / "background.txt", CASES / "sets.gmt", background=CASES / "background.txt")
    whole = pd.read_csv(CASES / "whole_table.csv", index_col=0)
    result = sw.ora(
        CASES / "whole_table.csv", CASES / "sets.gmt", background=CASES / "background.txt"
    )
    assert set(result.lists.genes) == set(whole.index[whole["adj.P.Val"] <= 0.05])


def test_no_hits_give_an_empty_result_that_saves(table, tmp_path, write):
    for result in (
        sw.ora(table.assign(padj=0.9), SETS),
        sw.ora([], SETS, background=GENES),
        sw.ora(write("none.txt", ""), SETS, background=GENES),
        sw.ora(write("none.csv", "gene,log2FoldChange,padj\n"), SETS, background=GENES),
    ):
        loaded = sw.load(result.save(tmp_path / "out"))
        assert loaded.table.empty
        assert "p_adjusted" in loaded.table
        assert "no hits" in loaded.finding
    one_way = sw.ora(table.assign(padj=np.where(table.index.isin(GENES[:25]), 0.01, 0.9)), SETS)
    assert one_way.group_names == ("up",)


def test_hits_with_no_symbol_still_count(table):
    ids = [f"id{n}" for n in range(400)]
    both = table.reset_index(names="symbol").set_axis(ids).rename_axis("gene")
    both.loc[ids[:5], "symbol"] = None
    assert len(sw.ora(both, SETS).lists["up"]) == 25

"""The bundled collections, and the names that go with sets."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import setwise as sw
from setwise.cli.main import main

CASES = Path(__file__).parents[1] / "cases"
GLUCOCORTICOID = "GO:0071385"


@pytest.mark.parametrize(
    ("name", "member", "description", "human", "mouse"),
    [
        ("hallmark", "HALLMARK_E2F_TARGETS", "E2F targets", "MCM2", "Mcm2"),
        ("reactome", "R-HSA-69278", "Cell Cycle, Mitotic", "TP53", "Trp53"),
        ("go_bp", "GO:0006281", "DNA repair", "BRCA1", "Brca1"),
        ("go_cc", "GO:0005840", "ribosome", "RPL3", "Rpl3"),
        ("go_mf", "GO:0004672", "protein kinase activity", "CDK1", "Cdk1"),
    ],
)
def test_each_collection_has_its_known_genes(name, member, description, human, mouse):
    sets = sw.collection(name)
    assert (sets.descriptions[member], sets.collections[member]) == (description, name)
    assert human in sets[member]
    assert mouse in sw.collection(name, species="mouse")[member]
    assert re.search(r"\d", sets.source["release"])


def test_a_go_term_has_its_descendants_genes():
    sets = sw.collection("go_bp")
    assert set(sets[GLUCOCORTICOID]) < set(sets["GO:0051384"])


@pytest.fixture
def ranking():
    sets = sw.collection("go_bp")
    genes = pd.Index([*sets[GLUCOCORTICOID], *sw.collection("hallmark").genes]).unique()
    scores = np.random.default_rng(0).normal(size=len(genes))
    return pd.Series(scores + 5 * genes.isin(sets[GLUCOCORTICOID]), genes)


def test_names_and_releases_reach_tables_plots_and_reports(ranking, tmp_path):
    sets = sw.collection("go_bp").filter(names=[GLUCOCORTICOID]).merge(sw.collection("hallmark"))
    result = sw.load(sw.prerank(ranking, sets).save(tmp_path))
    words = "cellular response to glucocorticoid stimulus"
    assert result.table.loc[GLUCOCORTICOID, ["description", "collection"]].tolist() == [
        words,
        "go_bp",
    ]
    assert words in result.finding
    assert result.plot().get_yticklabels()[0].get_text().replace("\n", " ").startswith(words[:25])
    assert result.plot(words).get_lines()
    page = (tmp_path / "report.html").read_text()
    assert "Gene Ontology 2022-07-01" in page
    assert "MSigDB 7.5.1" in page


def test_a_files_descriptions_are_shown(tmp_path):
    sets = sw.read_gene_sets(CASES / "described.gmt")
    result = sw.prerank(CASES / "ranking.rnk", sets, min_size=5)
    assert result.table["description"].to_dict() == {
        n: sets.descriptions[n] for n in result.table.index
    }
    assert result.table["description"].iloc[0] in repr(result)


def test_sets_with_one_readable_name_stay_apart(ranking):
    genes = list(ranking.index)
    sets = sw.GeneSets(
        {"WP1": genes[:20], "WP2": genes[10:40]}, descriptions={"WP1": "x", "WP2": "x"}
    )
    labels = sw.prerank(ranking, sets).plot(kind="dot").get_yticklabels()
    assert {label.get_text() for label in labels} == {"x (WP1)", "x (WP2)"}


def test_collections_are_named_on_the_command_line(ranking, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ranking.rename("t").to_csv("genes.csv")
    for _ in range(2):
        outcome = CliRunner().invoke(main, "prerank genes.csv hallmark go_cc --out hallmark")
        assert outcome.exit_code == 0, outcome.stderr
    assert set(sw.load("hallmark").table["collection"]) == {"hallmark", "go_cc"}

"""The bundled collections, and the names that go with sets."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import setwise as sw
from setwise.annotation.kinds import symbols_by_id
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
        ("progeny", "Hypoxia", "Hypoxia", "BNIP3", "Bnip3"),
        ("cell_types", "TRAVAGLINI_LUNG_B_CELL", "lung B cell (Travaglini)", "CD79A", "Cd79a"),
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


def test_a_go_term_lacks_its_regulators():
    sets = sw.collection("go_bp")
    apoptosis, its_brakes = sets["GO:0006915"], sets["GO:0043066"]
    assert len(set(its_brakes) - set(apoptosis)) > len(its_brakes) / 3


def test_each_species_has_its_own_wikipathways():
    assert "TP53" in sw.collection("wikipathways")["WP254"]
    assert sw.collection("wikipathways", species="mouse").descriptions["WP1"] == "Statin pathway"


@pytest.mark.parametrize("name", ["hallmark", "progeny"])
def test_a_collection_pinned_to_a_file_gives_the_same_figures(name, golub, tmp_path):
    sw.collection(name).write_gmt(path := tmp_path / "pinned.gmt")
    pinned, bundled = (sw.enrich(*golub[:2], sets).table["p_value"] for sets in (path, name))
    pd.testing.assert_series_equal(pinned, bundled)


def test_a_result_of_an_earlier_bundle_names_its_release():
    result = sw.load(CASES.parent / "stored/earlier_bundle.setwise")
    assert "Gene Ontology 2022-07-01" in result.methods
    assert result.plot().has_data()


def test_uniprot_accessions_meet_the_sets():
    accessions = ["P04637", "P38398-2", "P24941;Q00535", "P06493", "P49736", "P00533", "P01106"]
    symbols = ["TP53", "BRCA1", "CDK2", "CDK1", "MCM2", "EGFR", "MYC"]
    values = pd.DataFrame({"sample": range(7)}, accessions)
    sets = {"low": symbols[:3], "high": symbols[4:]}
    scores, expected = (
        sw.score_samples(own, sets).table for own in (values, values.set_axis(symbols))
    )
    pd.testing.assert_frame_equal(scores, expected)


def test_a_mouse_gene_needs_no_ortholog_to_have_a_symbol():
    names = ["ENSMUSG00000064842", "ENSMUSG00000025428", "ENSMUSG00000064341"]
    assert list(symbols_by_id(np.array(names, object)).values()) == ["Gm26206", "Atp5f1a", "mt-Nd1"]


def test_a_theme_is_not_named_for_its_brakes():
    genes = [f"G{number}" for number in range(400)]
    sets = {"negative regulation of growth": genes[:30], "growth": genes[:45]}
    themes = sw.ora(genes[:30], sets, background=genes, correlation="none").themes()
    assert themes["sets"].to_dict() == {"growth": 2}


def test_a_regulon_of_one_target_does_not_lead_the_scores(golub):
    expression, _, sets = golub
    sets = dict(list(sets.items())[:9]) | {"lone": [expression.std(axis=1).idxmax()]}
    assert "lone" not in sw.score_samples(expression, sets, method="ulm").table.index
    assert "lone" not in sw.score_samples(expression, sets).finding


@pytest.mark.parametrize(
    ("study", "pathway"),
    [("hfff2_tgfb", "TGFb"), ("pc3_hypoxia", "Hypoxia"), ("t84_ifn_lambda", "JAK-STAT")],
)
def test_progeny_finds_the_pathway_that_was_stimulated(study, pathway, data):
    files = data / f"small/{study}.tsv.gz", data / f"small/{study}.samples.tsv"
    top = sw.enrich(*files, "progeny", label_column="group").table.iloc[0]
    assert (top.name, top["higher_in"]) == (pathway, "case")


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
    assert "Gene Ontology 2026-01-23" in page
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

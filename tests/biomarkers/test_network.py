import pandas as pd
import pytest
from scipy import stats

import made_up
import setwise as sw

RELATIONS = made_up.relations()


def test_rscore_counts_distinct_references_in_either_direction():
    turned = pd.DataFrame(
        [["G0", "gene", "asthma", "disease", "causes", "0; 55"]], columns=RELATIONS.columns
    )
    scores = sw.rscore(
        pd.concat([RELATIONS, turned], ignore_index=True), "Asthma", genes=["G0", "G3", "G99"]
    )
    assert scores.to_dict() == {"G3": 4, "G0": 2, "G99": 0}
    with pytest.raises(sw.InputError, match="nearest names are 'asthma'"):
        sw.rscore(RELATIONS, "astma")


def test_subnetworks_are_sets_of_neighbours():
    genes = made_up.genes(20)[::2]
    result = sw.subnetwork_enrichment(
        genes, RELATIONS, background=made_up.genes(100), entity_type="chemical"
    )
    assert result.table["p_value"].to_dict() == pytest.approx(
        {"aspirin": stats.hypergeom.sf(9, 100, 20, 10)}
    )


def test_relations_need_an_end_in_each_group():
    result = sw.relations_between(["G0", "G3", "G9"], ["G6", "G9", "G70"], RELATIONS)
    assert sorted(result.table.index) == [("G3", "G6", "binds"), ("G6", "G9", "binds")]
    assert (result.overlap, result.references) == (("G9",), ("103", "106"))
    assert sw.relations_between(["G0"], ["G1"], RELATIONS).table.empty


def test_the_whole_study_has_every_step(results):
    study = results["biomarker_study"]
    assert len(study.table) == 60
    assert list(study.tables["validation"].index) == ["SRVS", "Rscore"]
    assert set(study.tables) == {
        "validation",
        "accuracy",
        "top_genes",
        "candidate_pathways",
        "pathways",
        "subnetworks",
        "relations",
    }
    assert set(study.groups["SRVS"]) < set(made_up.genes(40))
    assert tuple(study.tables["top_genes"].loc["Rscore", "gene"]) == study.groups["Rscore"]
    drawn = {text.get_text() for text in study.plot(kind="candidates").texts}
    assert drawn == {"asthma", *study.table.index}


def test_ties_in_rscore_break_one_way():
    expression, labels = made_up.noise(80, 24), made_up.classes(12, 12)
    known = sw.rscore(RELATIONS, "asthma")
    assert list(sw.rscore(RELATIONS, "asthma", genes=known.index[::-1]).index) == list(known.index)
    panel = sw.validate_biomarkers(expression, labels, rank_by=known[::-1], permutations=1).genes
    assert panel == tuple(known.index[: len(panel)])


def test_the_study_takes_blocks_and_one_type_of_entity():
    expression, labels = made_up.noise(80, 24), made_up.classes(12, 12)
    study = sw.biomarker_study(
        expression,
        labels,
        relations=RELATIONS,
        entity="asthma",
        entity_type="chemical",
        blocks=pd.Series([n // 4 for n in range(24)], labels.index, name="patient"),
    )
    assert set(study.tables["subnetworks"].index.get_level_values(-1)) == {"aspirin"}
    assert study.settings.blocks == "patient"
    assert "could go below 0.1." in study.finding


def test_the_overlap_is_drawn_with_its_genes():
    result = sw.relations_between(["G0", "G3", "G9"], ["G6", "G9"], RELATIONS)
    texts = [text.get_text().split() for text in result.plot(kind="overlap").texts[-3:]]
    assert texts == [["(2)", "G0", "G3"], ["(1)", "G9"], ["(1)", "G6"]]

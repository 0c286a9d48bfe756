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
    assert set(study.tables) == {"validation", "accuracy", "pathways", "subnetworks", "relations"}
    assert set(study.groups["SRVS"]) < set(made_up.genes(40))

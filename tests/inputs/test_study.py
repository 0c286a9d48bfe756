"""A `Study` stands in for the arguments that it was read from."""

import numpy as np
import pandas as pd
import pytest

import made_up
import setwise as sw

EXPRESSION, LABELS, SETS = made_up.study()
SHEET = LABELS.to_frame("group").assign(dose=[0, 1, 2, 8] * 5, run=[0.5, 1.5, 2.5, 0.5, 0.5] * 4)
QUICK = {"permutations": 100}
ANALYSES = {
    "enrich": {"sets": SETS},
    "gsea": {"sets": SETS, **QUICK},
    "max_es": {"sets": SETS, "contrast": ("a", "b"), **QUICK},
    "rank_genes": QUICK,
    "srvs": {},
    "validate_biomarkers": {"rank_by": "t", "repeats": 1, "random_sets": 20, **QUICK},
    "biomarker_study": {"candidates": made_up.genes(30), "permutations": 5},
}


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_of_samples_takes_a_study(name):
    analysis, study = getattr(sw, name), sw.read_study(EXPRESSION, SHEET, label_column="group")
    flat = analysis(EXPRESSION, SHEET, label_column="group", **ANALYSES[name])
    given = analysis(study, **ANALYSES[name])
    made_up.assert_same(given.table, flat.table)
    assert given.params.items() >= flat.params.items()


def test_a_study_keeps_its_design_its_id_map_and_its_files(tmp_path):
    EXPRESSION.rename("p{}".format).to_csv(tmp_path / "x.csv")
    id_map = {f"p{gene}": gene for gene in EXPRESSION.index}
    options = {"label_column": "group", "covariates": "dose", "id_map": id_map}
    study = sw.read_study(tmp_path / "x.csv", SHEET, **options)
    result = sw.enrich(study, SETS)
    made_up.assert_same(result.table, sw.enrich(tmp_path / "x.csv", SHEET, SETS, **options).table)
    assert sw.score_samples(study, SETS).table.shape == (len(SETS), 20)
    assert study.labels.to_dict() == LABELS.to_dict()
    with pytest.raises(sw.InputError, match="input"):
        result.to_html(tmp_path / "x.csv")
    with pytest.raises(sw.InputError, match="pass 'blocks', 'scale' to read_study"):
        sw.enrich(study, SETS, blocks="run", scale="log")


def test_ids_of_one_gene_meet_the_sets_as_in_a_flat_call(data):
    files = data / "rnaseq/airway_counts.csv.gz", data / "rnaseq/airway_samples.csv"
    design = {"label_column": "dex", "blocks": "celltype"}
    given = sw.enrich(sw.read_study(*files, **design), "hallmark")
    made_up.assert_same(given.table, sw.enrich(*files, "hallmark", **design).table)


def adjusted_for(covariates):
    return sw.enrich(EXPRESSION, SHEET, SETS, label_column="group", covariates=covariates).genes


def test_a_covariates_type_can_be_stated():
    slope = adjusted_for(SHEET[["dose"]] + 0.5)
    for stated in ({"dose": "number"}, "dose:number"):
        pd.testing.assert_frame_equal(adjusted_for(stated), slope)
    assert not np.allclose(adjusted_for("dose")["t"], slope["t"])
    pd.testing.assert_frame_equal(
        adjusted_for(["dose:number,run:category"]),
        adjusted_for(
            SHEET.assign(dose=SHEET["dose"] + 0.5, run="r" + SHEET["run"].astype(str))[
                ["dose", "run"]
            ]
        ),
    )
    with pytest.raises(sw.InputError, match="'group' is to be a number, but has 'a'"):
        adjusted_for({"group": "number"})
    with pytest.raises(sw.InputError, match="'number', 'category', not 'slope'"):
        adjusted_for({"dose": "slope"})


def test_excluded_samples_take_no_part():
    without = sw.enrich(EXPRESSION.drop(columns=["s0", "s19"]), LABELS[1:-1], SETS)
    result = sw.enrich(EXPRESSION, list(LABELS), SETS, exclude=["s0", "s19"])
    made_up.assert_same(result.table, without.table)
    assert "'s0', 's19' were left out" in result.methods
    with pytest.raises(sw.InputError, match="exclude names 's99'"):
        sw.read_study(EXPRESSION, LABELS, exclude="s99")

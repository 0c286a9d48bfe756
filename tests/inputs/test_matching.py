"""Genes matched to sets, and samples to labels."""

import anndata
import numpy as np
import pandas as pd
import pytest

import made_up
import setwise as sw


def figures(*inputs, **options):
    result = sw.gsea(*inputs, permutations=50, **options)
    return result.table[["size", "es", "p_value", "higher_in"]], " ".join(result.notes)


@pytest.mark.parametrize(
    ("in_data", "in_sets", "note"),
    [
        (int, str, ""),
        (float, str, ""),
        ("{}.0".format, int, ""),
        (" G{}\x1b\t".format, "G{}\u00a0".format, ""),
        ("Abc{}".format, "ABC{}".format, "Case is not orthology"),
        ("ENSG0{}.12".format, "ENSG0{}".format, "ignoring accession versions"),
    ],
)
def test_ids_match_across_spellings(study, in_data, in_sets, note):
    expression, labels, sets = study
    renamed = {name: [in_sets(int(gene[1:])) for gene in genes] for name, genes in sets.items()}
    table, notes = figures(expression.rename(lambda gene: in_data(int(gene[1:]))), labels, renamed)
    made_up.assert_same(table, figures(*study)[0])
    assert note in notes


def test_every_form_of_the_inputs_gives_one_result(study, write):
    expression, labels, sets = study
    expected = figures(*study)[0]
    sheet = labels[::-1].rename("group").rename_axis("sample").reset_index().assign(other=1)
    long = pd.DataFrame(
        [(name, gene) for name in sets for gene in sets[name]], columns=["set", "gene"]
    )
    cls = write("labels.cls", "20 2 1\n# a b\n" + " ".join(labels))
    cells = anndata.AnnData(
        expression.T * 0, obs=labels.to_frame("group"), layers={"x": expression.T.to_numpy()}
    )
    for inputs, options in [
        ((expression, labels.tolist(), long), {}),
        ((expression, dict(labels[::-1].add(" ")), sw.GeneSets(sets)), {}),
        ((expression.reset_index(names="gene"), cls, sets), {}),
        ((expression, sheet, sets), {"label_column": "group"}),
        (
            (expression, write("sheet.csv", sheet.to_csv(index=False)), sets),
            {"label_column": "group"},
        ),
        ((cells, None, sets), {"label_column": "group", "layer": "x"}),
    ]:
        made_up.assert_same(figures(*inputs, **options)[0], expected)


def test_extra_and_unlabelled_samples_are_noted(study):
    expression, labels, sets = study
    labels["stranger"], labels["s3"] = "a", None
    table, notes = figures(expression, labels, sets)
    made_up.assert_same(
        table, figures(expression.drop(columns="s3"), labels.dropna()[:-1], sets)[0]
    )
    assert "not in the data: 'stranger'" in notes
    assert "with no label: 's3'" in notes


def test_the_first_class_is_never_the_first_to_appear(study):
    expression, labels, sets = study
    named = labels.map({"a": "treated", "b": "aged"})
    assert sw.gsea(expression, named, sets).params["contrast"] == ("aged", "treated")
    ordered = named.astype(pd.CategoricalDtype(["treated", "aged"], ordered=True))
    assert sw.gsea(expression, ordered, sets).params["contrast"] == ("treated", "aged")


def test_three_classes_need_a_contrast_and_one_may_face_the_rest(study):
    expression, labels, sets = study
    three = labels.mask(np.arange(20) > 14, "c")
    with pytest.raises(sw.InputError, match=r"3 classes: 'a', 'b', 'c'.*'rest'"):
        sw.gsea(expression, three, sets)
    assert figures(expression, three, sets, contrast=("a", "rest"))[0]["es"].equals(
        figures(*study)[0]["es"]
    )


def test_sets_that_cannot_be_tested_are_noted_with_the_reason(study):
    expression, labels, sets = study
    sets |= {"every": made_up.genes(400), "none": ["X", "Y"], "small": ["G1"]}
    table, notes = figures(expression, labels, sets)
    assert len(table) == 14
    for reason in [
        "every gene of the data: 'every'",
        "no gene in the data: 'none'",
        "min_size=15 genes in the data: 'small'",
    ]:
        assert reason in notes


def test_an_ortholog_map_drops_ambiguous_rows(study):
    expression, labels, sets = study
    orthologs = {gene.lower(): [gene] for gene in expression.index} | {"g0": ["G0", "G1"]}
    table, notes = figures(expression.rename(str.lower), labels, sets, id_map=orthologs)
    made_up.assert_same(table, figures(expression[1:], labels, sets)[0])
    assert "1 id with several genes in the id map: 'g0'" in notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, y: (x.rename("p_{}".format), y), "Hardly any ids.*'p_G.*'G.*id_map"),
        (lambda x, y: (x.rename({"G1": "G0"}), y), "'G0'.*duplicates="),
        (lambda x, y: (x.T, y), "samples in rows"),
        (lambda x, y: (x.T, y.tolist()), "samples in rows"),
        (lambda x, y: (x, y.rename("x{}".format)), "name none of the data's samples"),
        (
            lambda x, y: (x, y.replace("a", "Tumour").mask(y.index == "s0", "tumour")),
            "Spell them alike",
        ),
        (lambda x, y: (x, y.rename({"s1": "s0"})), "'s0' is there twice"),
    ],
)
def test_mismatches_are_refused_with_their_cause(study, change, message):
    with pytest.raises(sw.InputError, match=message):
        sw.gsea(*change(*study[:2]), study[2])


def test_real_files_by_probe_and_by_sheet(data, bcrabl, hallmarks):
    by_sheet = sw.gsea(bcrabl[0], data / "bcrabl/samples.tsv", hallmarks, label_column="group")
    made_up.assert_same(
        by_sheet.table, sw.gsea(bcrabl[0], data / "bcrabl/bcrabl.cls", hallmarks).table
    )
    p53 = sw.gsea(
        data / "p53/p53_probes.gct.gz",
        data / "p53/p53.cls",
        hallmarks,
        id_map=data / "p53/hg_u95.chip.gz",
    )
    assert p53.table.at["HALLMARK_P53_PATHWAY", "higher_in"] == "WT"

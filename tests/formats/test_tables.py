"""Labels, gene sets, rankings and id maps."""

import json
from itertools import zip_longest

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import forms
import setwise as sw
from setwise.formats.text import read_text

SETS = {
    "Réponse": ("NA", "TP53", "ATM"),
    "cycle": ("CDK1", "RB1"),
    "repair": ("ATM", "BRCA1", "7157"),
}
GMT = [[name, "about it", *genes] for name, genes in SETS.items()]
SCORES = {"NA": 2.5, "TP53": -1.25, "ATM": 0.5}
READINGS = {
    "sheet.txt": (
        [["sample", "group"], ["s1", "traité"], ["s2", "control"], ["s3", "control"]],
        lambda path: sw.read_labels(path).to_dict(),
        {"s1": "traité", "s2": "control", "s3": "control"},
    ),
    "sets.gmt": (GMT, sw.read_gene_sets, SETS),
    "sets.gmx": (list(map(list, zip_longest(*GMT, fillvalue=""))), sw.read_gene_sets, SETS),
    "long.txt": (
        [["set", "gene"], *([n, g] for n in SETS for g in SETS[n])],
        sw.read_gene_sets,
        SETS,
    ),
    "scores.rnk": (
        list(map(list, SCORES.items())),
        lambda path: sw.read_ranking(path).to_dict(),
        SCORES,
    ),
    "limma.txt": (
        [["gene", "logFC", "t", "P.Value"], *([g, s / 2, s, 0.5] for g, s in SCORES.items())],
        lambda path: sw.read_ranking(path).to_dict(),
        SCORES,
    ),
    "array.chip": (
        [
            ["Probe Set ID", "Gene Symbol", "Gene Title"],
            ["1_at", "NA", "é, x"],
            ["2_at", "---", "y"],
            ["3_at", "A /// B", "z"],
            ["4_at", "ATM", "w"],
        ],
        lambda path: sw.read_id_map(path).to_dict(),
        {"1_at": "NA", "4_at": "ATM"},
    ),
}


@pytest.mark.parametrize("form", [*forms.FORMS, "xlsx"])
@pytest.mark.parametrize("name", READINGS)
def test_every_table_however_it_was_saved(write, name, form):
    rows, read, expected = READINGS[name]
    path = (
        write(f"{name}.xlsx", forms.workbook(rows))
        if form == "xlsx"
        else write(name, forms.FORMS[form](rows))
    )
    assert dict(read(path)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "3 2 1\n#ALL AML\nAML ALL AML\n\n\n",
        "3\t2\t1\t\r\n#\tALL\tAML\r\nAML\tALL\tAML\r\n",
    ],
)
def test_cls_labels_that_name_their_classes_may_come_in_any_order(write, text):
    labels = sw.read_labels(write("labels.cls", text))
    assert (labels.tolist(), list(labels.cat.categories)) == (["AML", "ALL", "AML"], ["ALL", "AML"])


def test_a_numeric_cls_may_hold_several_phenotypes(write):
    path = write("traits.cls", "#numeric\n#age\n30 40 50\n#dose\n0.5 1 1.5\n")
    assert sw.read_labels(path, column="dose").tolist() == [0.5, 1, 1.5]
    with pytest.raises(sw.InputError, match="'age', 'dose'"):
        sw.read_labels(path)


def test_gmt_oddities_lose_no_gene(write):
    text = "a\t\tX,1.0\tY,1\tX\t\t\nb\tabout\t Z \t\tY\x0b\t1234.0\na\t\tY\tX\n"
    assert {
        name: set(genes) for name, genes in sw.read_gene_sets(write("x.gmt", text)).items()
    } == {
        "a": {"X", "Y"},
        "b": {"Z", "Y", "1234"},
    }


def test_grp_json_and_several_files(write):
    record = {name: {"geneSymbols": genes, "pmid": "1"} for name, genes in SETS.items()}
    files = [write("all.json", json.dumps(record)), write("mine.grp", "# a comment\nA\nB\n")]
    assert sw.read_gene_sets(files) == SETS | {"mine": ("A", "B")}


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        (
            "baseMean log2FoldChange stat pvalue",
            ["A 9 1 3.5 0.1", "B 9 -1 -2 0.2", "C 0 NA NA NA"],
            [3.5, -2],
        ),
        ("logFC logCPM F PValue", ["A 1.5 3 9 0.1", "B -0.5 3 4 0.2"], [3, -2]),
        ("logFC logCPM LR PValue", ["A -1.5 3 16 0.1", "B 0.5 3 1 0.2"], [-4, 1]),
        ("names scores logfoldchanges pvals", ["0 A 7 1 0.1", "1 B -6 -1 0.2"], [7, -6]),
    ],
    ids=["DESeq2", "edgeR F", "edgeR LR", "scanpy"],
)
def test_result_tables_are_ranked_by_their_statistic(write, header, rows, expected):
    ranking = sw.read_ranking(write("table.tsv", "\n".join([header, *rows]).replace(" ", "\t")))
    assert ranking.to_dict() == dict(zip("AB", expected, strict=True))


def test_blank_symbols_are_counted_and_repeats_need_a_choice(write):
    path = write("deseq2.csv", "id,stat,symbol\ne1,1,A\ne2,2,\ne3,-3,A\ne4,NA,B\n")
    with pytest.raises(sw.InputError, match=r"'A'.*duplicates= one of 'max'"):
        sw.read_ranking(path, gene="symbol")
    ranking = sw.read_ranking(path, gene="symbol", duplicates="max_abs")
    assert ranking.to_dict() == {"A": -3}
    assert {"Left out 1 row with a blank id.", "Left out 1 gene with no score (NaN): 'B'."} < set(
        ranking.attrs["notes"]
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.cls", "4 2 1\n# A B\nA B A\n", "4 samples, but there are 3"),
        ("x.cls", "3 2 1\n# A B\nx y z\n", "cannot tell which"),
        ("x.gmt", "a\t\tX\tY\nb\t\tX\na\t\tZ\n", "on lines 1 and 3"),
        ("x.rnk", "A\t1\nB\t2\nC\thigh\n", "line 3.*'high' is not a number"),
    ],
)
def test_unsound_tables_are_refused_with_the_cause(write, name, text, message):
    read = {"x.cls": sw.read_labels, "x.gmt": sw.read_gene_sets, "x.rnk": sw.read_ranking}[name]
    with pytest.raises(sw.InputError, match=message):
        read(write(name, text))


def test_a_sheet_has_numbers_as_numbers_and_gaps_as_missing(write):
    sheet = sw.read_samples(write("sheet.csv", "sample;age;drug\n007;41,5;none\n008;;NA\n"))
    assert list(sheet.index) == ["007", "008"]
    np.testing.assert_array_equal(sheet["age"], [41.5, np.nan])
    assert sheet["drug"].iloc[0] == "none"
    assert pd.isna(sheet["drug"].iloc[1])


def test_a_geo_platform_maps_probes_to_symbols(write):
    text = "#ID = probe\n#Gene Symbol = symbol\nID\tGB_ACC\tGene Symbol\tENTREZ_GENE_ID\n"
    text += "1_at\tU1\tATM\t472\n2_at\tU2\t\t\n"
    assert sw.read_id_map(write("GPL1.txt", text)).to_dict() == {"1_at": "ATM"}
    assert sw.read_id_map(write("GPL1.txt", text), target="ENTREZ_GENE_ID").to_dict() == {
        "1_at": "472"
    }


@given(
    st.text('ab1\t,;" -.#üé±µ', min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_text_comes_back_from_each_encoding(tmp_path, content, encoding):
    # The last letter cannot be taken for UTF-8 when it is in Windows-1252.
    (tmp_path / "text").write_bytes(f"{content} é".encode(encoding))
    assert read_text(tmp_path / "text") == f"{content} é"

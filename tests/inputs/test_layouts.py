"""One study, laid out in many ways, gives the clean result or an error: never another result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars
from hypothesis import event, given
from hypothesis import strategies as st

import forms
import made_up
import setwise as sw

GENES = 60
RANDOM = np.random.default_rng(0)
#: Entrez ids that overlap the rows' numbers, so that taking one for the other still gives a result.
IDS = {"Entrez": RANDOM.permutation(GENES) + 3, "symbols": np.array(made_up.genes(GENES))}
VALUES = made_up.study(5, 5, GENES)[0].round(3)
SAMPLES = {"named": [f"s-{n}" for n in range(10)], "numbered": list(RANDOM.permutation(10) + 1)}
SHEET = pd.DataFrame({"group": list("aaaaabbbbb"), "donor": list("vwxyz") * 2})
T = (VALUES.iloc[:, :5].mean(axis=1) - VALUES.iloc[:, 5:].mean(axis=1)).round(6).to_numpy()

ANNOTATIONS = {
    "Length": RANDOM.integers(500, 9000, GENES),
    "chr": RANDOM.integers(1, 20, GENES),
    "description": [f"protein number {n}" for n in range(GENES)],
    "baseMean": RANDOM.gamma(2, 100, GENES).round(2),
    "biotype": ["protein_coding"] * GENES,
}
FIGURES = {"log2FoldChange": T / 2, "pvalue": np.exp(-np.abs(T)), "padj": np.exp(-np.abs(T) / 2)}
ABOUT_SAMPLES = {
    "age": RANDOM.permutation(10) + 1,
    "title": [f"Sample from day {n}" for n in range(10)],
    "sex": list("mf") * 5,
}


def sets_of(ids):
    return {f"set{n}": ids[n * 8 : n * 8 + 15].tolist() for n in range(5)}


@dataclass
class Laid:
    source: object
    #: Whether the table has but one reading, so that refusing it would be a fault too.
    is_plain: bool


@st.composite
def laid_out(draw, table, key, extras, write, name):
    """`table`, whose first column is its key, as someone might have saved or held it."""
    chosen = draw(st.lists(st.sampled_from(sorted(extras)), unique=True)) if extras else []
    key_name = draw(st.sampled_from(key))
    table = table.rename(columns={table.columns[0]: key_name}).assign(
        **{n: extras[n] for n in chosen}
    )
    if draw(st.booleans()):
        table = table[draw(st.permutations(list(table.columns)))]
    if draw(st.booleans()):
        # As after a filter: the rows keep the numbers that they had.
        random = np.random.default_rng(draw(st.integers(0, 1000)))
        table.index = np.sort(random.choice(len(table) + 20, len(table), replace=False))
    if draw(st.booleans()):
        table = table.sample(frac=1, random_state=draw(st.integers(0, 9)))
    holding = draw(st.sampled_from(["column", "row numbers", "saved twice", "index", "row names"]))
    if holding in ("index", "row names"):
        table = table.set_index(key_name).rename_axis(key_name if holding == "index" else None)
    elif holding == "saved twice":
        table = table.reset_index(names="Unnamed: 0")
    form = draw(st.sampled_from(["pandas", "polars", "csv", "tsv", "R", "xlsx", "parquet"]))
    event(f"{name}: {form}")
    are_names = pd.api.types.is_string_dtype(table.index.dtype) and table.index.is_unique
    is_plain = holding != "row names" or are_names
    if form == "pandas":
        return Laid(table, is_plain)
    if form == "parquet":
        return Laid(write(f"{name}.parquet", table.rename(columns=str).to_parquet()), is_plain)
    flat = table if holding == "column" else table.reset_index(names=table.index.name or "")
    if form == "polars":
        return Laid(polars.DataFrame({str(c): flat[c].tolist() for c in flat}), is_plain)
    rows = [list(flat.columns), *flat.astype(object).to_numpy().tolist()]
    if form == "R" and rows[0][0] == "":
        rows[0] = rows[0][1:]
    content = (
        forms.workbook(rows)
        if form == "xlsx"
        else forms.delimited(rows, "," if form == "csv" else "\t")
    )
    return Laid(write(f"{name}.{form}", content), is_plain)


def assert_clean_or_refused(analysis, laid, expected):
    try:
        table = analysis(*(one.source for one in laid)).table
    except sw.InputError:
        if all(one.is_plain for one in laid):
            raise
    else:
        pd.testing.assert_frame_equal(table[expected.columns].sort_index(), expected.sort_index())


@given(st.data(), st.sampled_from(sorted(IDS)), st.sampled_from(sorted(SAMPLES)))
def test_a_matrix_and_its_sheet(write, data, id_kind, sample_kind):
    ids, samples = IDS[id_kind], SAMPLES[sample_kind]
    matrix, sheet = VALUES.set_axis(ids).set_axis(samples, axis=1), SHEET.set_axis(samples)

    def analysis(expression, labels):
        options = {"label_column": "group", "blocks": "donor", "contrast": ("a", "b")}
        return sw.gsea(
            expression, labels, sets_of(ids), null="rotation", permutations=20, **options
        )

    expected = analysis(matrix, sheet.rename_axis("sample")).table[["size", "es"]]
    gene_names, extras = ["gene", "ENTREZID", "Gene ID"], ANNOTATIONS | FIGURES
    laid = [
        data.draw(laid_out(matrix.reset_index(), gene_names, extras, write, "matrix")),
        data.draw(
            laid_out(sheet.reset_index(), ["sample", "Run", "id"], ABOUT_SAMPLES, write, "sheet")
        ),
    ]
    assert_clean_or_refused(analysis, laid, expected)


@given(st.data(), st.sampled_from(sorted(IDS)), st.sampled_from(["t", "stat", "scores"]))
def test_a_table_of_results(write, data, id_kind, statistic):
    ids = IDS[id_kind]

    def analysis(ranking):
        return sw.prerank(ranking, sets_of(ids), permutations=20)

    expected = analysis(pd.Series(T, ids)).table[["size", "es", "nes"]]
    table = pd.DataFrame({"gene": ids, statistic: T})
    laid = data.draw(
        laid_out(table, ["gene", "ENTREZID", "names"], ANNOTATIONS | FIGURES, write, "results")
    )
    assert_clean_or_refused(analysis, [laid], expected)


@given(st.data(), st.sampled_from(sorted(IDS)))
def test_a_list_with_its_sets_and_id_map(write, data, id_kind):
    ids, probes = IDS[id_kind], np.array([f"{n}_at" for n in range(GENES)])
    sets = sets_of(ids)

    def analysis(hits, long, id_map):
        return sw.ora(hits, long, background=probes, id_map=id_map)

    expected = analysis(probes[5:25], sets, dict(zip(probes, ids, strict=True))).table[
        ["size", "overlap", "p_value"]
    ]
    long = pd.DataFrame(
        [(name, gene) for name in sets for gene in sets[name]], columns=["set", "gene"]
    )
    about_hits = {name: values[5:25] for name, values in ANNOTATIONS.items()}
    laid = [
        data.draw(
            laid_out(
                pd.DataFrame({"gene": probes[5:25]}), ["gene", "probe"], about_hits, write, "hits"
            )
        ),
        data.draw(
            laid_out(long, ["set", "pathway"], {"evidence": ["IEA"] * len(long)}, write, "sets")
        ),
        data.draw(
            laid_out(
                pd.DataFrame({"probe": probes, "gene": ids}),
                ["probe", "ID"],
                ANNOTATIONS,
                write,
                "map",
            )
        ),
    ]
    assert_clean_or_refused(analysis, laid, expected)

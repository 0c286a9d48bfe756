import gzip

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import forms
import made_up
import setwise as sw

ROWS = [
    ["gene", "Müller", "s2", "s3"],
    ["NA", 1.5, 2.25, -3.0],
    ["null", 4.0, "NA", 6.5],
    ["NAN", 7.5, 8.0, 0.125],
]
CLEAN = pd.DataFrame(
    [[1.5, 2.25, -3], [4, np.nan, 6.5], [7.5, 8, 0.125]], ["NA", "null", "NAN"], ROWS[0][1:]
)
DESCRIBED = [[row[0], "na" if place else "Description", *row[1:]] for place, row in enumerate(ROWS)]
GCT = [["#1.2"], [3, 3], *DESCRIBED]
SERIES = [
    ["!Series_title", "A study"],
    ["!Sample_geo_accession", *CLEAN.columns],
    ["!Sample_characteristics_ch1", "tissue: tumour", "age: 50", "tissue: liver"],
    ["!Sample_characteristics_ch1", "age: 41", "tissue: liver", ""],
    ["!series_matrix_table_begin"],
    ["ID_REF", *CLEAN.columns],
    *ROWS[1:],
    ["!series_matrix_table_end"],
]


def assert_clean(frame):
    made_up.assert_same(frame.rename_axis(index=None, columns=None), CLEAN)


@pytest.mark.parametrize("form", forms.FORMS)
@pytest.mark.parametrize("rows", [ROWS, GCT], ids=["table", "gct"])
def test_text_however_it_was_saved(write, rows, form):
    assert_clean(sw.read_expression(write("data.txt", forms.FORMS[form](rows))))


@pytest.mark.parametrize(
    "rows",
    [
        [ROWS[0][1:], *ROWS[1:]],
        [["", *ROWS[0][1:]], *ROWS[1:]],
        DESCRIBED,
        [[place or "", *row] for place, row in enumerate(ROWS)],
        [["#1.3"], [3, 3, 1, 1], DESCRIBED[0], ["class", "na", "a", "b", "a"], *DESCRIBED[1:]],
        SERIES,
    ],
    ids=["R", "blank corner", "annotated", "row numbers", "gct 1.3", "series"],
)
def test_layouts(write, rows):
    assert_clean(sw.read_expression(write("data.txt", forms.delimited(rows))))


def test_binary_formats(write, tmp_path):
    assert_clean(sw.read_expression(write("data.xlsx", forms.workbook([["Table S1"], *ROWS]))))
    for frame in (CLEAN, CLEAN.reset_index(names="gene")):
        frame.to_parquet(tmp_path / "data.parquet")
        assert_clean(sw.read_expression(tmp_path / "data.parquet"))
    cells = anndata.AnnData(CLEAN.T * 0, layers={"logged": sparse.csr_matrix(CLEAN.T.to_numpy())})
    cells.var["symbol"], cells.var_names = list(cells.var_names), ["x", "y", "z"]
    cells.write_h5ad(tmp_path / "data.h5ad")
    assert_clean(sw.read_expression(tmp_path / "data.h5ad", layer="logged", gene_column="symbol"))


def test_geo_files_describe_their_samples(write):
    sheet = sw.read_samples(write("series.txt", forms.delimited(SERIES)))
    assert sheet["tissue"].tolist() == ["tumour", "liver", "liver"]
    assert sheet["age"].tolist()[:2] == [41, 50]
    subsets = [
        f"^SUBSET = x\n!subset_description = {n}\n!subset_sample_id = {s}\n!subset_type = state\n"
        for n, s in [("ill", "Müller,s3"), ("well", "s2")]
    ]
    table = forms.delimited([["ID_REF", "IDENTIFIER", *CLEAN.columns], *DESCRIBED[1:]])
    path = write(
        "GDS1.soft",
        f"^DATABASE = Geo\n{''.join(subsets)}!dataset_table_begin\n{table}!dataset_table_end\n",
    )
    assert_clean(sw.read_expression(path))
    assert sw.read_labels(path).to_dict() == {"Müller": "ill", "s3": "ill", "s2": "well"}


@given(st.lists(st.floats(allow_infinity=False), min_size=6, max_size=6), st.sampled_from("\t,;"))
def test_numbers_come_back_exactly(write, values, delimiter):
    frame = pd.DataFrame(np.reshape([0.5, 2.0, *values], (4, 2)), list("wxyz"), ["s1", "s2"])
    text = frame.to_csv(sep=delimiter, decimal="," if delimiter == ";" else ".")
    np.testing.assert_array_equal(sw.read_expression(write("data.csv", text)), frame)


def test_a_file_of_many_blocks_names_the_line_of_a_late_fault(write, monkeypatch):
    monkeypatch.setattr("setwise.formats.text._BLOCK_CHARACTERS", 2000)
    frame = made_up.noise(900, 4)
    np.testing.assert_array_equal(
        sw.read_expression(write("long.tsv", frame.to_csv(sep="\t"))), frame
    )
    with pytest.raises(sw.InputError, match="line 902, column 's2': 'oops'"):
        sw.read_expression(write("long.tsv", frame.to_csv(sep="\t") + "late\t1\t2\toops\t4\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (forms.delimited([GCT[0], [4, 3], *GCT[2:]]), "line 2: the size line says 4 rows"),
        (forms.delimited([GCT[0], [3, 2], *GCT[2:]]), "line 2: the size line says 2 samples"),
        (forms.delimited([GCT[0], [10**12, 3], *GCT[2:]]), "the limit is"),
        (gzip.compress(forms.delimited(ROWS).encode())[:-9], "cut off"),
        (forms.delimited(SERIES[:-1]), "cut off"),
        (
            forms.delimited([*ROWS, ["X", 1, "high", 2]]),
            "line 5, column 's2': 'high' is not a number",
        ),
        (forms.delimited([*ROWS, ["X", 1]]), "line 5: there are 2 cells"),
        (forms.delimited([*ROWS, ["Total", 1, 2, 3]]), "row of totals"),
        (forms.delimited([ROWS[0], ["X", "1,234", 5, 6]]), "decimals or thousands"),
        (forms.delimited([["X", 1.5, 2.5], ["Y", 3.5, 4.5]]), "add a header"),
        (forms.delimited(ROWS[:1]), "no rows"),
        ("", "empty"),
        (gzip.compress(b"gene\ts1\n" + b"X\t1\n" * 6_000_000), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_unsound_files_are_refused_with_the_place(write, content, message):
    with pytest.raises(sw.InputError, match=message):
        sw.read_expression(write("data.txt", content))


def test_a_workbook_with_one_far_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "gene", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(sw.InputError, match="the limit is"):
        sw.read_expression(tmp_path / "far.xlsx")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "absent.gct", tmp_path):
        with pytest.raises(sw.InputError, match=path.name):
            sw.read_expression(path)


@pytest.mark.parametrize("date", ["1-Mar", "2-Sep", "44986", "2021-09-02"])
def test_symbols_turned_into_dates_warn_and_stay(write, date):
    with pytest.warns(sw.SetwiseWarning, match="into dates"):
        assert (
            date
            in sw.read_expression(
                write("data.tsv", forms.delimited([*ROWS, [date, 1, 2, 3]]))
            ).index
        )


def test_semicolons_within_cells_do_not_part_a_csv(write):
    matrix = sw.read_expression(write("x.csv", "gene,a,b\nA;B,1.5,2\nC;D,3,4\nE,5,6\n"))
    assert matrix["a"].to_dict() == {"A;B": 1.5, "C;D": 3, "E": 5}


def test_remarks_beside_a_workbooks_table_are_ignored_unless_they_touch_it(tmp_path):
    import openpyxl

    book, path = openpyxl.Workbook(), tmp_path / "x.xlsx"
    for row in [["gene", "a", "b"], ["A", 1.5, 2], ["B", None, 4, None, "check"], ["C", 5, 6]]:
        book.active.append(row)
    book.save(path)
    np.testing.assert_array_equal(sw.read_expression(path), [[1.5, 2], [np.nan, 4], [5, 6]])
    book.active["D3"] = 7
    book.save(path)
    with pytest.raises(sw.InputError, match=r"row 3: '7\.0' stands just right of the table"):
        sw.read_expression(path)

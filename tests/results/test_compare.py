"""Results side by side, and findings of several groups."""

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner

import made_up
import setwise as sw
from setwise.cli.main import main


def test_results_keep_their_figures(results, tmp_path):
    given = {"one": results["enrich"], "two": results["prerank"].save(tmp_path, report=False)}
    both = sw.compare(given | {"many": results["enrich_many"]})
    assert both.group_names == ("one", "two", "many: a vs b", "many: b vs a")
    columns = ["size", "nes", "p_value", "p_adjusted", "leading_edge"]
    made_up.assert_same(both.table.loc["two"][columns], results["prerank"].table[columns])
    assert both.table.at[("many: b vs a", "up"), "direction"] == "higher in a"
    points = np.vstack([dots.get_offsets() for dots in both.plot(kind="scatter").collections[:-1]])
    expected = results["enrich"].table[["nes"]].assign(other=results["prerank"].table["nes"])
    assert sorted(points.tolist()) == sorted(expected.to_numpy().tolist())


def test_each_result_is_judged_by_its_own_column(results):
    table = results["compare"].table.loc["permuted"]
    assert table["p_adjusted"].tolist() == results["gsea"].table["fdr"].tolist()


def test_lists_keep_their_directions(results, study):
    listed = sw.ora(results["enrich"].genes, study[2])
    both = sw.compare({"table": listed, "list": results["ora"]})
    assert both.select(direction="down").group_names == ("table: down",)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["enrich"], "two or more"),
        (["enrich", "ora"], "all have an NES"),
        (["enrich", "srvs"], "'srvs' is no"),
    ],
)
def test_results_that_cannot_be_compared_are_refused(results, names, message):
    with pytest.raises(sw.InputError, match=message):
        sw.compare({name: results[name] for name in names})


def test_the_command_names_results_by_their_folders(results, tmp_path):
    folders = [
        str(results[name].save(tmp_path / name, report=False)) for name in ("enrich", "prerank")
    ]
    assert "\nprerank\tup\t" in CliRunner().invoke(main, ["compare", *folders]).stdout


def test_a_finding_speaks_of_each_contrast_in_its_own_classes():
    values, sets = made_up.modules(0, 16, 0)
    labels = np.repeat(["wt_mock", "wt_IR", "null_mock", "null_IR"], 4)
    values.iloc[:40, np.flatnonzero(np.strings.endswith(labels, "IR"))] += 3
    contrasts = [("wt_IR", "wt_mock"), ("null_IR", "null_mock"), ("null_mock", "wt_mock")]
    finding = sw.enrich(values, labels, sets, contrast=contrasts).finding
    assert "wt_IR vs wt_mock has 1 significant set: m0 (higher in wt_IR)." in finding
    assert "No set is significant in null_mock vs wt_mock." in finding
    assert (
        "m0 (wt_IR vs wt_mock: higher in wt_IR; null_IR vs null_mock: higher in null_IR)" in finding
    )


def test_any_group_can_name_a_sheet(results, tmp_path):
    names = ["summary", "a/b: [c]?", "x" * 40, "x" * 41, "'History'", "=1+1"]
    sw.compare(dict.fromkeys(names, results["enrich"])).to_excel(tmp_path / "all.xlsx")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    long = [f"{'x' * start}…{'x' * 12}" for start in (18, 14)]
    assert book.sheetnames[1:5] == ["summary (2)", "a_b_ _c__", long[0], long[1] + " (2)"]
    assert {cell.data_type for row in book["summary"] for cell in row if cell.value} == {"s"}

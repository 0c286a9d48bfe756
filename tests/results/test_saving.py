import openpyxl
import pandas as pd
import pytest

import made_up
import setwise as sw


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_every_result_survives_saving(results, tmp_path):
    exported = [getattr(sw, name) for name in sw.__all__]
    kinds = {kind for kind in exported if isinstance(kind, type) and hasattr(kind, "schema")}
    assert kinds - set(map(type, results.values())) == {sw.BroadResult, sw.LiteratureModel}
    for name, result in results.items():
        made_up.assert_same(sw.load(result.save(tmp_path / name, report=False)), result)
        assert "<script>" not in result._repr_html_()
        assert len(repr(result).splitlines()) < 12


def test_a_result_replaces_an_earlier_one_and_no_other_file(results, tmp_path, write):
    write("mine.txt", "mine")
    results["overlap"].save(tmp_path, report=False)
    results["srvs"].save(tmp_path, report=False)
    assert set(contents(tmp_path)) == {"mine.txt", "result.setwise", "table.tsv"}
    write("report.html", "mine too")
    before = contents(tmp_path)
    with pytest.raises(sw.InputError, match=r"'report\.html', which setwise did not write"):
        results["srvs"].save(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "step",
    ["formats.archive.write", "formats.writing.flush_to_disk", "output.report.render"],
)
def test_an_interrupted_write_leaves_the_earlier_result(results, tmp_path, monkeypatch, step):
    before = contents(results["gsea"].save(tmp_path, report=False))

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(f"setwise.{step}", interrupt)
    with pytest.raises(KeyboardInterrupt):
        results["trait"].save(tmp_path)
    assert contents(tmp_path) == before


def test_hostile_names_stay_text_in_spreadsheets(results, tmp_path):
    result = results["gsea"]
    table = pd.read_csv(result.save(tmp_path, report=False) / "table.tsv", sep="\t", index_col=0)
    assert set(made_up.HOSTILE) - set(table.index) == {"=1+1"}
    assert table.at["'=1+1", "leading_edge"] == ";".join(result.table.at["=1+1", "leading_edge"])
    result.to_excel(tmp_path / "result.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "result.xlsx")["table"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [
        (name, "s") for name in result.table.index
    ]
    assert [cell.value for cell in sheet["E"][1:]] == pytest.approx(result.table["nes"].tolist())


def test_every_result_goes_to_a_workbook(results, tmp_path):
    for result in results.values():
        result.to_excel(tmp_path / "result.xlsx")
        book = openpyxl.load_workbook(tmp_path / "result.xlsx", read_only=True)
        sheets = book.worksheets[1 : 1 + (len(result.group_names) or 1)]
        assert sum(sheet.max_row - 1 for sheet in sheets) == len(result.table)
        book.close()


@pytest.mark.parametrize("name", ["gsea", "prerank"])
def test_the_broads_folder_reads_back(results, name, tmp_path):
    result = results[name]
    result.to_broad(tmp_path / "run")
    back = sw.read_broad(tmp_path / "run")
    columns = ["size", "es", "nes", "p_value", "peak", "leading_edge"]
    pd.testing.assert_frame_equal(
        back.table.loc[result.table.index, columns], result.table[columns]
    )
    made_up.assert_same(sw.load(back.save(tmp_path / "saved", report=False)), back)
    with pytest.raises(sw.InputError, match="not empty"):
        result.to_broad(tmp_path / "run")


def test_a_real_broad_run_has_the_scores_of_our_running_sum(data):
    result = sw.read_broad(data / "broad_run")
    for name, score in result.table["es"].head(30).items():
        assert max(result.running_sum(name), key=abs) == pytest.approx(score, abs=1e-4)

"""Saves that meet each other, or what a killed one left."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import setwise as sw
from setwise.formats import writing

DIE_AT_A_RENAME = """
import itertools, os
replace, count = os.replace, itertools.count()
os.replace = lambda *paths: os._exit(9) if next(count) == {} else replace(*paths)
"""


def in_folder(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_saves_at_once_leave_one_whole_result(results, tmp_path, monkeypatch):
    rivals = [results[name] for name in ("overlap", "srvs", "biomarker_study", "gsea")]
    wholes = [in_folder(result.save(tmp_path / result.kind, report=False)) for result in rivals]
    move_in = writing.move_in
    monkeypatch.setattr(writing, "move_in", lambda *paths: (time.sleep(0.02), move_in(*paths)))
    with ThreadPoolExecutor(len(rivals)) as pool:
        for _ in range(5):
            list(pool.map(lambda result: result.save(tmp_path / "shared", report=False), rivals))
            assert in_folder(tmp_path / "shared") in wholes


@pytest.mark.parametrize("renames", [0, 1, 2, 3])
def test_the_next_save_clears_what_a_killed_one_left(files, results, program, renames):
    line = "prerank ranks.tsv sets.gmt --out result"
    assert program(line, DIE_AT_A_RENAME.format(renames)).returncode == 9
    assert any(map(writing.is_scratch, Path("result").iterdir()))
    assert sw.load("result").kind == ("prerank" if renames == 3 else "gsea")
    results["srvs"].save("result", report=False)
    assert set(in_folder("result")) == {"result.setwise", "table.tsv"}


def test_only_abandoned_scratch_is_cleared(results, tmp_path):
    (mine := tmp_path / ".setwise-settings").mkdir()
    with writing.staging(tmp_path) as in_use:
        results["srvs"].save(tmp_path, report=False)
        assert in_use.exists()
    assert mine.exists()


@pytest.mark.parametrize("kept", [slice(0), slice(200), slice(-30), slice(50, None)])
def test_a_damaged_record_is_replaced(files, results, kept):
    record = Path("result/result.setwise")
    record.write_bytes(record.read_bytes()[kept])
    Path("result/mine.txt").write_text("mine")
    assert sw.load(results["srvs"].save("result", report=False)).kind == "srvs"
    assert Path("result/mine.txt").read_text() == "mine"

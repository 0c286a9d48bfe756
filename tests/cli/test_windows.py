"""How Windows differs, imitated so that every platform tests it."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import setwise as sw
from setwise.cli import output
from setwise.cli.main import main


def test_redirected_notes_are_utf8_whatever_the_code_page(write):
    table = write("α.csv", "gene,logFC,PValue\nA,1,0.01\nB,-2,0.5\nC,0.1,0.95\n")
    words = [sys.executable, "-m", "setwise", "read-ranking", table]
    run = subprocess.run(
        words, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert run.returncode == 0
    assert "−log10" in run.stderr.decode()


@pytest.mark.parametrize("name", ["table.tsv", "result.xlsx"])
def test_a_file_that_is_open_elsewhere_is_named_and_nothing_is_lost(
    name, study, tmp_path, monkeypatch
):
    result, replace = sw.enrich(*study), Path.replace
    result.save(tmp_path, report=False, workbook=True)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    def refusing(source, target):
        if tmp_path / name in (source, target):
            error = PermissionError(errno.EACCES, "Sharing violation")
            error.winerror = 32
            raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    for write in (
        lambda: result.save(tmp_path, report=False),
        lambda: result.to_excel(tmp_path / name),
    ):
        with pytest.raises(OSError, match=f"{name}: Sharing violation. If it is open in Excel"):
            write()
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_closed_pipe_is_one_message(write, monkeypatch):
    def refusing(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(output, "write_tsv", refusing)
    words = ["read-ranking", str(write("a.rnk", "A\t1.5\nB\t-2\n"))]
    run = CliRunner().invoke(main, words, catch_exceptions=False)
    assert run.exit_code == 1
    assert "Cannot write the output: Broken pipe." in run.stderr

"""Symlinks, pipes, modes, and places that run out of room."""

import errno
import os
import stat
from pathlib import Path
from threading import Thread

import pandas as pd
import pytest

import setwise as sw
from setwise.output import plots
from setwise.output.plots.canvas import Canvas

posix = pytest.mark.skipif(os.name != "posix", reason="needs FIFOs, modes and resource limits")
SMALL_FILES = """
import resource, matplotlib.pyplot
resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
"""


@pytest.fixture(params=["html", "xlsx", "gmt", "model", "svg"])
def writer(request, results, model, tmp_path):
    """A way to write one file, and a path for it."""
    result = results["srvs"]
    return {
        "html": result.to_html,
        "xlsx": result.to_excel,
        "gmt": results["gsea"].sets.write_gmt,
        "model": model.save,
        "svg": lambda path: plots.write(result.figure((), None), Canvas(), path),
    }[request.param], tmp_path / f"out.{request.param}"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@posix
def test_a_symlink_is_written_through_and_its_file_keeps_its_mode(writer, tmp_path):
    write, link = writer
    link.symlink_to(real := tmp_path / "elsewhere" / "real")
    write(link)
    real.chmod(0o440)
    write(link)
    assert (link.is_symlink(), mode(real), list(real.parent.iterdir())) == (True, 0o440, [real])
    assert real.stat().st_size > 100


@posix
def test_a_pipe_is_written_into(writer):
    write, pipe = writer
    os.mkfifo(pipe)
    # If nothing is ever written, a daemon that waits for it does not hang the tests.
    received = []
    reader = Thread(target=lambda: received.extend(pipe.read_bytes()), daemon=True)
    reader.start()
    write(pipe)
    reader.join(60)
    assert len(received) > 100
    assert pipe.is_fifo()


def test_a_loop_of_symlinks_is_refused(results, tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    with pytest.raises(sw.InputError, match="loop of symlinks"):
        results["gsea"].sets.write_gmt(loop)


@posix
@pytest.mark.parametrize(
    ("linked", "plain"), [("table.tsv", "result.setwise"), ("result.setwise", "table.tsv")]
)
def test_a_results_files_keep_their_links_and_modes(files, results, linked, plain):
    Path("result", linked).rename("real")
    Path("result", linked).symlink_to(files / "real")
    Path("result", plain).chmod(0o600)
    results["srvs"].save("result", report=False)
    results["srvs"].save("fresh", report=False)
    assert Path("real").read_bytes() == Path("fresh", linked).read_bytes()
    assert (Path("result", linked).is_symlink(), mode(Path("result", plain))) == (True, 0o600)


@posix
def test_a_folder_keeps_its_link_and_mode(results, tmp_path):
    for write in (results["gsea"].to_broad, results["srvs"].save):
        (real := tmp_path / write.__name__).mkdir(0o750)
        (link := real.with_suffix(".link")).symlink_to(real)
        write(link)
        assert (link.is_symlink(), mode(real), any(real.iterdir())) == (True, 0o750, True)


def test_no_scratch_has_the_mode_that_windows_makes_private(results, tmp_path, monkeypatch):
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode: (modes.append(mode), mkdir(path, mode)))
    results["gsea"].save(tmp_path / "result", report=False)
    results["gsea"].to_excel(tmp_path / "result.xlsx")
    results["gsea"].to_broad(tmp_path / "run")
    assert modes
    assert 0o700 not in modes


@pytest.mark.parametrize("step", ["mkdir", "fsync"])
def test_a_full_disk_leaves_what_was_there(writer, contents, monkeypatch, step):
    write, path = writer
    write(path)
    before = contents()

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, step, fail)
    with pytest.raises(OSError, match=rf"Cannot write .*{path.name}: No space left"):
        write(path)
    assert contents() == before


def assert_one_message(outcome):
    assert (outcome.returncode, outcome.stderr.count("\n")) == (1, 1), outcome.stderr
    assert outcome.stderr.startswith("Error: Cannot write")


@posix
@pytest.mark.parametrize(
    "line",
    [
        "prerank ranks.tsv sets.gmt -q --out result",
        "filter-expressed x.tsv --level 1 -q --out new.tsv",
        "filter-expressed x.tsv --level 1 -q --out new.parquet",
        "build-model embeddings x.tsv -q --out model",
        "export result --xlsx new.xlsx",
        "export result --broad new",
        "plot result --to new.pdf",
    ],
)
def test_a_command_without_room_gives_one_message(files, contents, program, line):
    before = contents()
    assert_one_message(program(line, SMALL_FILES))
    assert contents() == before


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_stdout_that_is_full_or_closed_gives_one_message(files, program, unbuffered):
    line = "prerank ranks.tsv sets.gmt -q"
    with Path("printed").open("wb") as file:
        assert_one_message(program(line, SMALL_FILES, stdout=file, unbuffered=unbuffered))
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:  # noqa: PTH123
        assert_one_message(program(line, stdout=pipe, unbuffered=unbuffered))


def test_a_table_too_long_for_a_spreadsheet_is_parquet(results, tmp_path, monkeypatch):
    short = results["ora_many"].save(tmp_path / "short", report=False)
    monkeypatch.setattr("setwise.formats.xlsx.MOST_ROWS", 5)
    monkeypatch.setattr("setwise.formats.parquet._ROWS_AT_ONCE", 7)
    long = pd.read_parquet(
        results["ora_many"].save(tmp_path / "long", report=False) / "table.parquet"
    )
    expected = pd.read_csv(short / "table.tsv", sep="\t", keep_default_na=False)
    assert list(long) == list(expected)
    assert long["genes"].tolist() == expected["genes"].tolist()
    assert long["p_value"].tolist() == pytest.approx(expected["p_value"].tolist())

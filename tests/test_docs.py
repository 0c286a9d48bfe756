"""The examples in the README, the docs and the docstrings."""

import doctest
import gzip
import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import click
import pytest

import setwise
from setwise.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
PYTHON = re.compile(r"(?<!-->\n)^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.filterwarnings(
    "ignore:A spreadsheet seems", "ignore::PendingDeprecationWarning:scanpy"
)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in ("tutorial.md", "single-cells.md")))
        for name in sorted(PAGES)
        if PYTHON.search(PAGES[name])
    ],
)
def test_python_examples_run(name, request, tmp_path, monkeypatch):
    if name == "tutorial.md":
        monkeypatch.setenv("SETWISE_DATA", str(request.getfixturevalue("data")))
    if name == "bulk-rna-seq.md":
        # In place of the page's download.
        for part in "counts.csv.gz", "samples.csv":
            content = (request.getfixturevalue("data") / f"rnaseq/influenza_{part}").read_bytes()
            unpacked = gzip.decompress(content) if part.endswith(".gz") else content
            (tmp_path / part.removesuffix(".gz")).write_bytes(unpacked)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(PYTHON.findall(PAGES[name])), {})


def test_commands_parse():
    lines = re.findall(r"^setwise ([a-z-]+ .*--.*)", "\n".join(PAGES.values()), re.MULTILINE)
    assert len(lines) > 10
    for words in map(shlex.split, lines):
        command = main
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_context(command.name, words)


def test_docstring_examples_hold():
    names = [module.name for module in pkgutil.walk_packages(setwise.__path__, "setwise.")]
    outcomes = [doctest.testmod(importlib.import_module(n)) for n in names if "__main__" not in n]
    assert sum(outcome.attempted for outcome in outcomes) > 5
    assert not any(outcome.failed for outcome in outcomes)

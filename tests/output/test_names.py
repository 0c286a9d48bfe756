"""Names that a terminal, an XML parser or a spreadsheet would act on."""

import csv
import io
import re
import zipfile
from xml.etree import ElementTree

import click
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import setwise as sw
from setwise.base.notes import Notes
from setwise.cli import output
from setwise.formats.tsv import write_tsv
from setwise.output import plots
from setwise.output.plots.canvas import Canvas

NASTY = "\x1b]0;title\x07\x08\x9b\x7f\uffff"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\uffff]")


@pytest.fixture(scope="module")
def nasty():
    expression, labels, sets = made_up.study()
    expression = expression.rename(index=lambda gene: f"{gene}{NASTY}g")
    expression.columns = labels.index = [f"{sample}{NASTY}s" for sample in expression]
    sets = {f"{name}{NASTY}x": [f"{gene}{NASTY}g" for gene in sets[name]] for name in sets}
    labels += f"{NASTY}c"
    scores = sw.score_samples(expression, sets)
    return [
        sw.gsea(expression, labels, sets, permutations=100),
        sw.rank_genes(expression, labels, permutations=100),
        scores,
        sw.regress_trait(scores, expression.iloc[0]),
    ]


def assert_clean_xml(content):
    ElementTree.fromstring(content)
    assert not CONTROL.search(content.decode())


def test_control_characters_reach_no_repr_or_xml(nasty, tmp_path):
    for result in nasty:
        assert r"\x1b" in repr(result)
        assert not CONTROL.search(repr(result) + result._repr_html_())
        result.to_excel(tmp_path / "book.xlsx")
        with zipfile.ZipFile(tmp_path / "book.xlsx") as book:
            for name in book.namelist():
                assert_clean_xml(book.read(name))
        for figure in result.figures().values():
            plots.write(figure(), Canvas(), tmp_path / "plot.svg")
            assert_clean_xml((tmp_path / "plot.svg").read_bytes())
    nasty[0].to_broad(tmp_path / "run")
    assert_clean_xml((tmp_path / "run/edb/results.edb").read_bytes())


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def test_control_characters_reach_no_terminal(nasty, monkeypatch):
    screen = io.TextIOWrapper(Terminal(), "utf-8", newline="\n", write_through=True)
    monkeypatch.setattr("sys.stdout", screen)
    monkeypatch.setattr("sys.stderr", screen)
    with output.reporting() as warned:
        Notes().warn(f"warning {NASTY}")
        output.show_notes(Notes([f"note {NASTY}"]).attach(pd.DataFrame()), warned)
        for outcome in (nasty[0], nasty[0].table, nasty[0].sets, nasty[2].table):
            output.deliver(outcome, None)
    with pytest.raises(click.ClickException) as failure, output.reporting():
        raise sw.InputError(f"error {NASTY}")
    shown = screen.buffer.getvalue().decode() + failure.value.message
    assert all(rf"{kind} \x1b" in shown for kind in ("warning", "note", "error"))
    assert not CONTROL.search(shown)


@given(st.text("'=+@-\t\r\"a\x1b", min_size=1, max_size=5))
def test_taking_off_one_apostrophe_gives_back_any_text(text):
    file = io.BytesIO()
    write_tsv(pd.DataFrame({text: [text]}, pd.Index([text], name=text)), file)
    rows = csv.reader(io.StringIO(file.getvalue().decode(), newline=""), delimiter="\t")
    cells = [cell for row in rows for cell in row]
    assert not any(cell.startswith(tuple("=+@-\t\r")) for cell in cells)
    assert [re.sub(r"^'(?='*[=+@\t\r-])", "", cell) for cell in cells] == [text] * 4

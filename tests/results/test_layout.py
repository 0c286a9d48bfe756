"""At a journal's sizes, no text is clipped or overprinted."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text

import made_up
import setwise as sw
from setwise.output.plots.text import Type

LONG = (
    "positive regulation of transcription from RNA polymerase II promoter in response to"
    " endoplasmic reticulum stress, {}"
)


@pytest.fixture(scope="module")
def long_named(golub):
    expression, labels, sets = golub
    sets = {LONG.format(name): genes for name, genes in list(sets.items())[::5]}
    labels = labels.map({"AML": "acute myeloid leukaemia", "ALL": "acute lymphoblastic leukaemia"})
    days = np.resize(["before the treatment", "day 4 of treatment", "day 12 of treatment"], 38)
    enriched = sw.enrich(expression, labels, sets, permutations=100)
    return {
        "enrich": enriched,
        "any": sw.enrich(expression, days, sets, contrast="any", permutations=100),
        "compare": sw.compare(
            {"from the samples": enriched, "from the table": sw.prerank(enriched.genes, sets)}
        ),
        "scores": sw.score_samples(expression, sets),
        "overlap": sw.explain_overlap(enriched, expression, top=8),
    }


def drawn_texts(figure):
    """Only what is drawn, which the labels of ticks beyond the limits are not."""
    drawn, draw = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            drawn.append((text.get_text(), text.get_window_extent(renderer), text.get_fontsize()))
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return drawn


def assert_legible(figure, size):
    millimetres = np.atleast_1d(size)
    np.testing.assert_allclose(figure.get_size_inches()[: len(millimetres)] * 25.4, millimetres)
    texts = drawn_texts(figure)
    pyplot.close(figure)
    assert {font_size for *_, font_size in texts} == {7}
    page = figure.bbox.padded(0.5)
    assert [text for text, box, _ in texts if page.count_contains(box.get_points()) < 2] == []
    pairs = combinations([(text, box.padded(-0.5)) for text, box, _ in texts], 2)
    assert [(a, b) for (a, one), (b, other) in pairs if one.overlaps(other)] == []


@pytest.mark.parametrize("size", [(85, 90), pytest.param(180, marks=pytest.mark.slow)])
def test_every_kind_fits_its_size(size, long_named, results, golub):
    seen = set()
    for name, result in [*long_named.items(), *results.items()]:
        for kind in result.figures():
            if (key := (kind, type(result.figure((), kind)))) not in seen:
                seen.add(key)
                try:
                    assert_legible(result.plot(kind=kind, size=size, font_size=7).figure, size)
                except AssertionError as error:
                    raise AssertionError(f"{name}, {kind}: {error}") from None
    assert len(seen) > 35
    result, options = long_named["enrich"], {"size": size, "font_size": 7}
    top = result.table.index[:3]
    assert_legible(result.plot(*top, **options).figure, size)
    for plot in result.plot_class_means, result.plot_differences:
        assert_legible(plot(top[0], golub[0], **options).figure, size)
    sheet = pd.DataFrame({"age at diagnosis": np.arange(38.5, 76)}, golub[1].index)
    assert_legible(
        result.plot_leading_edge(top[0], golub[0], annotations=sheet, **options).figure, size
    )


def test_a_size_that_cannot_serve_is_refused(long_named):
    result = long_named["enrich"]
    with pytest.raises(sw.InputError, match="too small for 60 named rows"):
        result.plot(top=60, size=(85, 90))
    for size in 0, (85, 90, 5), "wide", (85, np.nan):
        with pytest.raises(sw.InputError, match="size"):
            result.plot(size=size)
    with pytest.raises(sw.InputError, match="new figure"):
        result.plot(size=85, ax=Figure().add_subplot())


def test_a_name_that_is_cut_keeps_both_ends():
    font = Type(7)
    for lines in 1, 2:
        text = font.fitted(LONG.format("class II"), 120, lines)
        assert (text[:8], text[-8:], text.count("\n")) == ("positive", "class II", lines - 1)
        assert font.width(text) <= 120


def test_default_plots_show_both_directions_and_each_theme_first(long_named):
    result = long_named["enrich"]
    themes = result.themes()
    shown = result.figure((), "bar", 6).top.rows
    assert shown["is_down"].sum() == 3
    assert set(shown.index) <= set(themes.index)
    assert (result.select(direction="down").table["nes"] < 0).all()


def test_a_heat_map_that_is_cut_says_so(long_named, golub):
    result = long_named["enrich"]
    name = result.table.index[0]
    title = result.plot_leading_edge(name, golub[0], top=5, size=400).get_title("left")
    assert f"(the first 5 of {len(result.driving_genes(name))} genes)" in " ".join(title.split())
    assert f"The 30 of {len(long_named['scores'].table)} sets" in long_named[
        "scores"
    ].plot().get_title("left")


def test_ridges_and_the_network_are_of_each_sets_genes(results):
    result = results["enrich"]
    ridges = result.figure(("down",), "ridges")
    assert sorted(ridges.scores[0]) == sorted(result.ranking[made_up.genes(40)[20:]])
    network = result.figure(("up", "down"), "network")
    for name, held in network.members.iterrows():
        assert set(held.index[held]) == set(result.driving_genes(name))
    assert network.scores["G0"] == result.ranking["G0"]

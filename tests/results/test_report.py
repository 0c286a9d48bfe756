import os
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import made_up
import setwise as sw


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report. Any console message, dialog or request fails the test."""
    page, trouble = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: trouble.append(message))
    page.on(
        "request",
        lambda r: (
            r.url.endswith("report.html") or r.url.startswith("data:") or trouble.append(r.url)
        ),
    )

    def show_result(result):
        result.to_html(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("#count")).to_contain_text("rows")
        return page

    yield show_result
    page.close()
    assert trouble == []


def names(page):
    return page.locator("tr.row td:first-child").all_text_contents()


def test_sorting_searching_and_opening_a_set(show, results):
    table, page = results["gsea"].table, show(results["gsea"])
    assert "higher in" in page.locator("#finding").text_content()
    assert names(page) == list(table.index)
    for expected in (table["nes"].idxmin(), table["nes"].idxmax()):
        page.locator("th").get_by_text("Effect (NES)").click()
        assert names(page)[0] == expected
    page.fill("#search", "g39")
    assert set(names(page)) == {
        name for name, genes in results["gsea"].sets.items() if "G39" in genes
    }
    for name in ["down", *made_up.HOSTILE]:
        page.fill("#search", name)
        page.locator("tr.row").first.click()
        expect(page.locator(".detail svg")).to_be_visible()
        assert (
            page.locator(".genes")
            .text_content()
            .endswith(": " + ", ".join(table.at[name, "leading_edge"]))
        )


def test_a_set_that_scores_0_has_no_leading_edge(show, results):
    result = sw.prerank(results["prerank"].ranking, results["prerank"].sets, alternative="less")
    assert result.table.loc["up", ["es", "leading_edge"]].tolist() == [0, ()]
    page = show(result)
    page.locator("tr.row").nth(names(page).index("up")).click()
    assert page.locator(".genes").text_content() == "Leading edge (0): "


def test_a_report_is_titled_by_its_contrast_and_opens_with_themes(show, results):
    result = results["enrich"]
    page, themes = show(result), result.themes()
    assert page.locator("h1").text_content().startswith("a vs b")
    assert page.locator("h2").first.text_content() == "Themes"
    assert page.locator("tr.theme td:first-child").all_text_contents() == list(themes.index)
    headings = page.locator("#table th")
    assert headings.all_text_contents() == [
        "Gene set",
        "Direction",
        "Adjusted p",
        "Effect (NES)",
        "Genes",
    ]
    page.locator("tr.theme").first.click()
    assert set(names(page)) == set(themes["members"].iloc[0])
    page.click("#theme-filter")
    assert len(names(page)) == len(result.table)
    page.check("#all-columns")
    assert "Raw p" in headings.all_text_contents()


def test_samples_are_coloured_by_any_column(show, results):
    page = show(results["check_samples"])
    assert [page.locator(kind).count() for kind in (".samples", ".depths", ".correlations")] == [
        2,
        1,
        1,
    ]
    page.select_option("#colour-by", "batch")
    assert "north" in page.locator(".samples figcaption").first.text_content()


def test_samples_are_shown_and_a_sets_genes_light_up(show, results):
    result = results["enrich"]
    page = show(result)
    assert page.locator(".samples circle title").all_text_contents() == list(result.labels.index)
    page.fill("#search", "down")
    page.locator("tr.row").first.click()
    lit = page.locator(".detail .volcano circle")
    assert set(lit.locator("title").all_text_contents()) == set(result.sets["down"])
    across = {dot.text_content(): float(dot.get_attribute("cx")) for dot in lit.all()}
    assert (
        np.corrcoef(list(across.values()), result.genes["log_fold_change"][list(across)])[0, 1]
        > 0.999
    )


def test_each_group_has_its_own_rows_charts_and_notes(show, results):
    result = results["enrich_cells"]
    page = show(result)
    expect(page.locator("#overview img")).to_be_visible()
    shared = page.locator("#notes li:visible").all_text_contents()
    assert shared == [note for note in result.notes if not note.startswith(("B: ", "T: "))]
    page.locator("#groups button", has_text=re.compile("^T")).click()
    assert names(page) == list(result.table.loc["T"].index)
    assert "The samples of T" in page.locator(".samples").first.text_content()
    expect(page.locator("#no-themes")).to_be_visible()
    own = set(page.locator("#notes li:visible").all_text_contents()) - set(shared)
    assert own == {note for note in result.notes if note.startswith("T: ")} != set()


@pytest.mark.slow
def test_every_kind_of_report_opens(show, results):
    by_shape = {(result.kind, bool(result.group_names)): result for result in results.values()}
    for result in by_shape.values():
        page = show(result)
        assert page.locator("#finding").text_content() == result.finding
        page.locator("tr.row").first.click()
        expect(page.locator("tr.detail")).to_be_visible()
        by_the_page = {"samples", "adjusted_samples", "depths", "correlations", "volcano"}
        assert page.locator("img").count() == len(set(result.summary().figures) - by_the_page)


@pytest.mark.slow
def test_ten_thousand_sets_fit_ten_megabytes(show, tmp_path):
    expression = made_up.noise(20_000, 12)
    sets = made_up.random_sets(expression.index, 10_000, (15, 500))
    page = show(sw.enrich(expression, made_up.classes(6, 6), sets, permutations=100))
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    expect(page.locator("#count")).to_have_text("25 of 10,000 rows")

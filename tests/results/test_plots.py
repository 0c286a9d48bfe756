import anndata
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

import made_up
import setwise as sw
from setwise.output.plots import style


def row_names(ax):
    return [label.get_text().replace("\\$", "$") for label in ax.get_yticklabels()]


def legend(ax):
    return [text.get_text().strip() for text in ax.get_legend().get_texts()]


def points(collection):
    return np.ma.filled(collection.get_offsets(), np.nan)


def test_every_plot_draws_on_the_axes_given_and_leaves_the_settings(results):
    settings = dict(matplotlib.rcParams)
    for result in results.values():
        for kind in result.figures():
            ax = Figure().add_subplot()
            assert result.plot(kind=kind, ax=ax) is ax
            assert ax.has_data()
    assert dict(matplotlib.rcParams) == settings


@pytest.mark.parametrize("name", ["gsea", "max_es", "prerank"])
def test_the_curve_is_the_running_sum(results, name):
    for row in ["down", *made_up.HOSTILE]:
        ax = results[name].plot(row)
        ax.figure.canvas.draw()
        assert max(ax.lines[0].get_ydata()) == pytest.approx(
            max(results[name].running_sum(row).max(), 0)
        )
    assert len(results[name].plot("up", *made_up.HOSTILE).get_legend().get_texts()) == 7


def test_plots_of_expression(results):
    result, expression = results["gsea"], made_up.study()[0]
    ax = result.plot_leading_edge("up", expression)
    assert (
        tuple(label.get_text() for label in ax.get_yticklabels())
        == result.table.at["up", "leading_edge"]
    )
    marked = result.plot_class_means("up", expression).collections[1].get_offsets()
    assert (np.diff(marked, axis=1) > 0).all()


def test_unknown_rows_and_kinds_are_refused(results):
    for result in results.values():
        with pytest.raises(sw.InputError):
            result.plot("absent")
        with pytest.raises(sw.InputError, match="kind must be one of"):
            result.plot(kind="pie")


def test_bars_show_each_sets_effect_direction_and_significance(results):
    ax = results["gsea"].plot(kind="bar")
    rows = results["gsea"].table.loc[row_names(ax)]
    assert [bar.get_width() for bar in ax.patches] == sorted(rows["nes"], reverse=True)
    assert rows["nes"].is_monotonic_decreasing
    for bar, nes, fdr in zip(ax.patches, rows["nes"], rows["fdr"], strict=True):
        colour = to_rgba(style.UP if nes > 0 else style.DOWN)
        assert bar.get_edgecolor() == colour
        assert bar.get_facecolor() == (colour if fdr < 0.05 else to_rgba("white"))
    assert legend(ax) == ["higher in a", "higher in b", "FDR ≥ 0.05"]


def test_dots_show_effect_significance_and_driving_genes(results):
    ax = results["prerank"].plot(kind="dot")
    rows, dots = results["prerank"].table.loc[row_names(ax)], ax.collections[0]
    assert points(dots).tolist() == [[nes, row] for row, nes in enumerate(rows["nes"])]
    np.testing.assert_allclose(dots.get_array(), -np.log10(rows["p_adjusted"]))
    assert np.corrcoef(dots.get_sizes(), rows["leading_edge"].map(len))[0, 1] == pytest.approx(1)


def test_an_infinite_odds_ratio_is_the_longest_bar(results):
    assert np.isinf(results["ora"].table["odds_ratio"]).any()
    widths = [bar.get_width() for bar in results["ora"].plot().patches]
    assert np.isfinite(widths).all()
    assert widths[0] == max(widths)


def test_the_map_keeps_each_theme_under_its_name_and_joins_only_like_sets(results):
    result = results["gsea"]
    ax, themes = result.plot(kind="map"), result.themes()
    figure, (links, nodes) = result.figure((), "map"), ax.collections[:2]
    assert [text.get_text().split("\n")[0].replace("\\$", "$") for text in ax.texts] == list(
        themes.index
    )
    for circle, members in zip(ax.patches, themes["members"], strict=True):
        inside = np.hypot(*(points(nodes) - circle.center).T) < circle.radius
        assert set(figure.top.rows.index[inside]) == set(members)
    name_at = dict(zip(map(tuple, points(nodes)), figure.top.rows.index, strict=True))
    assert links.get_segments()
    for ends in links.get_segments():
        first, second = (set(result.driving_genes(name_at[tuple(end)])) for end in ends)
        assert len(first & second) >= 0.1999 * np.sqrt(len(first) * len(second))


@pytest.mark.parametrize("name", ["enrich_many", "prerank_many", "enrich_cells"])
def test_several_groups_are_a_grid_of_direction_and_significance(results, name):
    ax, table = results[name].plot(top=8), results[name].table
    groups, sets, dots = (
        [text.get_text() for text in ax.get_xticklabels()],
        row_names(ax),
        ax.collections[0],
    )
    assert (tuple(groups), len(sets)) == (results[name].group_names, 8)
    rows = table.loc[[(groups[int(x)], sets[int(y)]) for x, y in points(dots)]]
    np.testing.assert_allclose(dots.get_array(), rows["nes"])
    assert ((np.array(dots.get_linewidths()) > 1) == (rows["p_adjusted"] < 0.05)).all()
    assert (np.diff(dots.get_sizes()[np.argsort(rows["p_adjusted"].to_numpy())]) <= 0).all()


def test_a_tables_down_list_is_drawn_in_the_colour_of_down(results, study):
    genes = results["enrich"].genes.rename(columns={"log_fold_change": "logFC"})
    ax = sw.ora(genes, study[2]).plot(kind="bar", top=2)
    colours = dict(zip(row_names(ax), (bar.get_edgecolor() for bar in ax.patches), strict=True))
    assert colours == {"up [up]": to_rgba(style.UP), "down [down]": to_rgba(style.DOWN)}


def test_options_pick_the_rows_their_group_and_their_labels(results, study):
    expression, labels, sets = study
    result = sw.enrich(
        expression, labels, {"HALLMARK_DNA_REPAIR_IN_G2": sets["up"], "down": sets["down"]}
    )
    assert row_names(result.plot()) == ["DNA repair in G2", "down"]
    assert row_names(result.plot(labels="ids"))[0] == "HALLMARK_DNA_REPAIR_IN_G2"
    assert row_names(result.plot(labels={"down": "mine"}))[1] == "mine"
    assert len(row_names(results["rank_genes"].plot(top=33))) == 33
    many = results["enrich_many"]
    assert row_names(many.plot("up", "down")) == ["up", "down"]
    assert row_names(many.plot(group="b vs a", top=20))[0] == "down"
    assert many.plot("up", group="b vs a").get_ylabel() == "Running sum"
    assert "genes in the leading edge" in legend(result.plot(kind="dot"))[0]


def test_a_heat_map_has_bars_over_its_named_samples(results, study):
    expression, labels, _ = study
    sheet = pd.DataFrame({"batch": list("xy" * 10), "age": np.arange(20.5, 40)}, labels.index)[::-1]
    ax = results["enrich"].plot_leading_edge("up", expression, annotations=sheet)
    samples = [text.get_text() for text in ax.get_xticklabels()]
    batches = pd.Series(map(tuple, ax.collections[0].get_colors()), samples)
    assert batches.groupby(sheet["batch"]).nunique().tolist() == [1, 1]
    assert legend(ax) == ["batch: x", "batch: y", "age: 20.5", "age: 39.5", "class: a", "class: b"]
    assert results["score_samples"].plot(sample_names=False).get_xticklabels() == []
    with pytest.raises(sw.InputError, match="for heat maps"):
        results["enrich"].plot(annotations=sheet)


def test_the_samples_components_and_a_sets_volcano(results, study):
    from sklearn.decomposition import PCA

    result, pca = results["enrich"], PCA(2, svd_solver="full")
    expected = pca.fit_transform(study[0].T)
    np.testing.assert_allclose(result.components[["pc1", "pc2"]].abs(), np.abs(expected))
    assert f"{pca.explained_variance_ratio_[0]:.0%}" in result.plot(kind="samples").get_xlabel()
    lit = result.plot("up", kind="volcano").lines[1].get_xdata()
    assert sorted(lit) == sorted(result.genes.loc[study[2]["up"], "log_fold_change"])


def test_text_stays_text_in_vector_files(results, tmp_path):
    figure = results["gsea"].plot().figure
    for ending, sign in [("svg", b">higher in a</text>"), ("pdf", b"/CIDFontType2")]:
        figure.savefig(path := tmp_path / f"plot.{ending}")
        assert sign in path.read_bytes().replace(b"> h", b">h")


def test_the_ticks_under_a_running_sum_are_its_members(results):
    result = results["gsea"]
    ticks = result.plot("down").collections[0].get_segments()
    marked = result.ranking.index[[int(tick[0, 0]) for tick in ticks]]
    assert set(marked) == set(result.sets["down"])


@pytest.mark.parametrize("name", ["rank_genes", "srvs"])
def test_the_top_genes_are_drawn_with_their_scores(results, name):
    ax, top = results[name].plot(), results[name].table["score"].head(20)
    if name == "srvs":
        top = np.copysign(top, results[name].table["difference"].head(20))
    assert dict(zip(row_names(ax), (bar.get_width() for bar in ax.patches), strict=True)) == dict(
        top
    )
    assert "positive: higher in a" in ax.get_xlabel()


def test_the_maxima_are_all_counted_beside_the_observed_score(results):
    ax = results["max_es"].plot()
    assert sum(bar.get_height() for bar in ax.patches) == 200
    assert ax.lines[0].get_xdata()[0] == results["max_es"].table["es"].max()


def test_remainders_show_both_p_values(results):
    table, ax = results["overlap"].table, results["overlap"].plot()
    _, whole, left = (points(collection)[:, 0] for collection in ax.collections)
    np.testing.assert_allclose(10**-whole, table["p_value"])
    tested = table["remainder_p_value"].notna()
    np.testing.assert_allclose(
        10 ** -left[tested], table["remainder_p_value"][tested].astype(float)
    )
    assert np.isnan(left[table["stronger_set"] == ""]).all()


def test_a_heat_map_has_each_samples_standardised_score_under_its_name(results):
    ax = results["score_samples"].plot("up", "down", "set0")
    samples = [label.get_text() for label in ax.get_xticklabels()]
    scores = results["score_samples"].table.loc[row_names(ax), samples]
    np.testing.assert_allclose(
        ax.images[0].get_array(), ((scores.T - scores.T.mean()) / scores.T.std()).T
    )


def test_the_cores_rows_are_marked(results):
    ax = results["core"].plot()
    first, last = np.rint(ax.lines[0].get_ydata()).astype(int)
    table = results["core"].table
    assert set(row_names(ax)[first : last + 1]) == set(table.index[table["in_core"]])


def test_a_trait_is_drawn_against_the_score_with_its_fitted_line(results):
    result = results["trait"]
    ax = result.plot("down")
    np.testing.assert_array_equal(
        points(ax.collections[0]).T, [result.scores.loc["down"], result.trait]
    )
    run, rise = np.diff(ax.lines[0].get_xydata(), axis=0)[0]
    assert rise / run == pytest.approx(result.table.at["down", "coefficient"])


def test_similarities_are_the_models(results, model):
    ax = results["cohesion"].plot("up")
    expected = model.similarity(row_names(ax))
    np.testing.assert_allclose(ax.images[0].get_array(), expected, atol=1e-6)


def test_lines_follow_their_tables(results):
    curve, chance = results["validation"].plot(kind="accuracy").lines
    assert list(curve.get_ydata()) == results["validation"].table["balanced_accuracy"].tolist()
    assert chance.get_ydata()[0] == 0.5
    ax = results["probe_quality"].plot("G3")
    for line, name in zip(ax.lines, [text.get_text() for text in ax.texts], strict=True):
        scores = results["probe_quality"].table.loc[name.removesuffix(" (G3)"), "score"]
        assert pd.Series(line.get_ydata(), line.get_xdata()).to_dict() == scores.to_dict()


def test_the_network_joins_the_related_genes(results):
    ax = results["relations"].plot()

    def gene_at(point):
        place = ax.transLimits.transform(point)
        return min(ax.texts, key=lambda text: np.hypot(*(text.get_position() - place))).get_text()

    joined = {tuple(map(gene_at, line.get_xydata())) for line in ax.lines}
    assert joined == {(source, target) for source, target, _ in results["relations"].table.index}


def test_named_rows_are_drawn_in_the_kind_that_is_asked_for(results):
    assert row_names(results["gsea"].plot("down", "up", kind="dot")) == ["up", "down"]
    assert results["gsea"].plot("up", kind="running_sum").get_ylabel() == "Running sum"
    with pytest.raises(sw.InputError, match="takes no rows"):
        results["max_es"].plot("up", kind="maxima")


def test_plots_of_expression_draw_the_layer_that_was_tested(study):
    expression, labels, sets = study
    cells = anndata.AnnData(made_up.noise(400, 20, 1).T, layers={"tested": expression.T.to_numpy()})
    result, expected = sw.gsea(cells, labels, sets, layer="tested"), sw.gsea(*study)
    np.testing.assert_allclose(
        result.plot_leading_edge("up", cells).images[0].get_array(),
        expected.plot_leading_edge("up", expression).images[0].get_array(),
    )
    np.testing.assert_allclose(
        points(result.plot_class_means("up", cells).collections[1]),
        points(expected.plot_class_means("up", expression).collections[1]),
    )

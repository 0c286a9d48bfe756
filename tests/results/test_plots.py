import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import made_up
import setwise as sw


def test_every_plot_draws_on_the_axes_given_and_leaves_the_settings(results):
    settings = dict(matplotlib.rcParams)
    for result in results.values():
        for kind in result._drawings():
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

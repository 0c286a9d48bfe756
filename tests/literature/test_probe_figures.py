from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import made_up
import setwise as sw

ARRAY, ID_MAP = made_up.probes()
EXONS, INTRONS = [f"G{n}_good" for n in range(14)], [f"G{n}_bad" for n in range(12)]
#: Gives G0 26 probes.
MERGED = ID_MAP.mask(ID_MAP.index.isin(EXONS + INTRONS), "G0")
OPTIONS = {"gold": made_up.genes(20), "windows": [6, 10, 20], "window": 10, "fixed_draws": True}


@pytest.fixture(scope="module")
def result(model):
    groups = {"exon": EXONS, "intron": INTRONS}
    return sw.probe_quality(ARRAY, MERGED, model, genes="G0,G50", groups=groups, **OPTIONS)


def drawn(result, kind, gene="G0"):
    return result.plot(gene, kind=kind, ax=Figure((7.2, 5.6), layout="constrained").add_subplot())


def test_26_lines_take_their_groups_colours_and_their_names_stay_apart(result):
    ax = drawn(result, "score")
    colours = {line.get_label().split()[0]: line.get_color() for line in ax.lines}
    exon, intron = ({colours[probe] for probe in group} for group in (EXONS, INTRONS))
    assert (len(colours), len(exon), len(intron), len(exon | intron)) == (26, 1, 1, 2)
    heights = sorted(text.get_position()[1] for text in ax.texts)
    assert all(above - below > 0.03 for below, above in pairwise(heights))
    assert -0.01 < heights[0] < heights[-1] < 1.01


def test_figures_are_of_the_chosen_gene_alone(result):
    assert result.probes.at["G50_good", "group"] == "no group"
    judged = result.table.xs(10, level="window").loc[EXONS + INTRONS]
    r = np.corrcoef(judged["score"], judged["f_measure"])[0, 1]
    assert drawn(result, "correlation").lines[0].get_ydata()[1] == pytest.approx(r)
    ax = drawn(result, "agreement")
    assert f"r = {r:.2f}" in ax.get_title("left")
    assert len(ax.collections[0].get_offsets()) == 26
    p_value = stats.mannwhitneyu(judged["score"][EXONS], judged["score"][INTRONS]).pvalue
    assert f"p = {p_value:.2g}" in drawn(result, "groups").get_title("left")


@pytest.mark.parametrize("gene", ["G0", "G50"])
def test_every_kind_is_drawn_for_many_probes_or_one(result, gene):
    for kind in result.figures():
        if (gene, kind) == ("G50", "correlation"):
            with pytest.raises(sw.InputError, match="three probes or more"):
                drawn(result, kind, gene)
        else:
            assert drawn(result, kind, gene).has_data()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": "absent.txt"}, "Cannot read absent.txt"),
        ({"genes": "G0", "groups": pd.Series({"G9_good": "exon"})}, "hold none"),
        ({"genes": "G0", "groups": {"a": EXONS, "b": EXONS}}, "one group only"),
    ],
)
def test_wrong_genes_and_groups_are_named(model, options, message):
    with pytest.raises(sw.InputError, match=message):
        sw.probe_quality(ARRAY, ID_MAP, model, **OPTIONS, **options)


def test_a_network_has_the_correlations_of_the_probes_nearest_genes(model):
    result = sw.probe_quality(ARRAY[:400], ID_MAP, model, genes=made_up.genes(60), **OPTIONS)
    first, last = result.probes.index[[0, -1]]
    genes = result.coexpressed(first, 20)
    expected = ARRAY.loc[[f"{gene}_good" for gene in genes]].T.corr()
    np.testing.assert_allclose(result.figure((first,), "network").correlations, expected, atol=1e-5)
    with pytest.raises(sw.InputError, match="run again with genes="):
        result.plot(last, kind="network")

"""Themes, and cutting a result to some rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import made_up
import setwise as sw

GENES = made_up.genes(3000)


@pytest.mark.parametrize("seed", range(3))
def test_themes_are_the_clusters_of_average_linkage(seed):
    random = np.random.default_rng(seed)
    starts = random.integers(300, size=80)
    sets = {
        f"s{n}": random.choice(GENES[at : at + 90], random.integers(20, 70), replace=False)
        for n, at in enumerate(starts)
    }
    result = sw.ora(GENES[:400], sets, background=GENES)
    held = [np.isin(GENES[:400], genes) for genes in result.table["genes"]]
    tree = hierarchy.linkage(pdist(np.array(held, float), "cosine"), "average")
    expected = result.table.groupby(hierarchy.fcluster(tree, 0.7, "distance")).groups.values()
    themes = result.themes(min_similarity=0.3)
    assert set(map(frozenset, themes["members"])) == set(map(frozenset, expected))
    assert themes["p_adjusted"].is_monotonic_increasing
    for theme in themes.itertuples():
        counts = result.table.loc[list(theme.members), "genes"].explode().value_counts()
        assert counts[list(theme.key_genes)].tolist() == counts.head(10).tolist()


def test_a_specific_set_stands_for_its_theme_and_directions_never_mix():
    scores = pd.Series(np.random.default_rng(0).normal(size=3000), GENES)
    scores[:40] += 4
    scores[40:80] -= 4
    sets = {"specific": GENES[:40], "vague": GENES[:40] + GENES[100:400], "down": GENES[40:80]}
    result = sw.prerank(scores, sets, correlation="none")
    members = result.themes()["members"].map(set).to_dict()
    assert members == {"specific": {"specific", "vague"}, "down": {"down"}}
    assert result.finding.startswith("The significant sets make 2 themes.")
    assert result.themes(level=0).empty


def test_every_significant_row_is_in_one_theme_of_its_group(results):
    for result in results.values():
        if isinstance(result, sw.SetResult):
            members = result.themes()["members"].explode()
            groups = members.index.get_level_values(0)
            rows = zip(groups, members, strict=True) if result.group_names else members
            assert sorted(rows) == sorted(result.table.query(f"{result.significance} < 0.05").index)


def test_a_selection_keeps_its_figures_and_can_be_saved(results, tmp_path):
    whole = results["enrich_many"]
    chosen = whole.select(["up", "down"], group="b vs a")
    pd.testing.assert_frame_equal(chosen.table, whole.table.loc[chosen.table.index])
    assert set(chosen.table.index) == {("b vs a", "up"), ("b vs a", "down")}
    assert "adjusted among them all" in sw.load(chosen.save(tmp_path)).notes[-1]
    assert (tmp_path / "map.png").exists()
    assert len(whole.select(pattern="^SET1").table) == 6
    assert whole.select(("a vs b", "up")).table.index.tolist() == [("a vs b", "up")]
    assert (whole.select(whole.table["nes"] > 1).table["nes"] > 1).all()
    for wrong, message in [({"names": "a vs b"}, "pass group="), ({"pattern": "absent"}, "No row")]:
        with pytest.raises(sw.InputError, match=message):
            whole.select(**wrong)


def test_real_studies_come_down_to_few_themes(data):
    study = data / "benchmark/LUAD.tsv.gz", data / "benchmark/LUAD.samples.tsv"
    themes = sw.enrich(*study, "go_bp", label_column="group", blocks="block").themes()
    assert 4 * len(themes) < themes["sets"].sum()
    up = (
        sw.ora(data / "rnaseq/airway_deseq2.csv.gz", "go_bp", correlation="none").themes().loc["up"]
    )
    assert up.index[:3].str.contains("hormone").any()


def test_one_contrast_of_several_speaks_of_itself_alone():
    expression, labels, sets = made_up.study()
    both = sw.enrich(expression, labels, sets, contrast=[("a", "b"), ("b", "a")])
    one = both.select(group="b vs a")
    assert set(one.genes.index.get_level_values(0)) == {"b vs a"}
    ax = one.plot(kind="dot")
    assert [ax.get_xlabel(), ax.get_title("left")] == ["NES (positive: higher in b)", "b vs a"]
    assert len(both.summary().first_rows().index.unique(0)) == 2
    with pytest.raises(sw.InputError, match="group="):
        both.plot(kind="map")

"""Failed, copied, noisy and swapped samples."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import made_up
import setwise as sw
from setwise.cli.main import main

SETS = made_up.random_sets(made_up.genes(3000), 10, (40, 80))


def counted(side=3, seed=0):
    """A fifth of the genes change in class a."""
    random = np.random.default_rng(seed)
    logs = random.normal(4, 2, (3000, 1)) + random.normal(0, 0.1, (3000, 2 * side))
    logs[:600, :side] += random.normal(0, 1, (600, 1))
    labels = made_up.classes(side, side)
    return pd.DataFrame(random.poisson(np.exp(logs)), made_up.genes(3000), labels.index), labels


def thinned(counts, sample, share):
    return counts.assign(**{sample: np.random.default_rng(1).binomial(counts[sample], share)})


def flags(*arguments, **options):
    table = sw.check_samples(*arguments, **options).table
    return table.loc[table["flag"] != "", "flag"].to_dict()


def changed(result):
    return (result.genes["p_adjusted"] < 0.05).sum()


@settings(max_examples=10)
@given(st.integers(2, 6), st.integers(0, 1000))
def test_sound_samples_have_no_flag_and_full_weight(side, seed):
    counts, labels = counted(side, seed)
    table = sw.check_samples(counts, labels).table
    assert table["flag"].eq("").all()
    assert table["weight"].eq(1).all()
    assert table["reads"].tolist() == counts.sum().tolist()
    assert table["genes_detected"].tolist() == (counts > 0).sum().tolist()


@pytest.mark.parametrize("share", [0, 0.001])
def test_a_failed_library_is_named_wherever_samples_are_tested(share):
    counts, labels = counted(4)
    failed = thinned(counts, "s1", share)
    assert flags(failed, labels) == {"s1": "failed"}
    for test, sets in [(sw.enrich, [SETS]), (sw.gsea, [SETS]), (sw.rank_genes, []), (sw.srvs, [])]:
        with pytest.raises(sw.InputError, match=r"'s1' failed.*exclude=\['s1'\]"):
            test(failed, labels, *sets)
    without = sw.enrich(counts.drop(columns="s1"), labels.drop("s1"), SETS)
    made_up.assert_same(sw.enrich(failed, labels, SETS, exclude="s1").table, without.table)


def test_a_failed_array_is_named():
    counts, labels = counted()
    logs = np.log2(counts + 20)
    logs["s4"] = np.random.default_rng(0).permutation(logs["s4"])
    assert flags(logs, labels) == {"s4": "failed"}


def test_controls_that_all_detect_few_proteins_did_not_fail():
    counts, labels = counted(4)
    logs = np.log2(counts + 1.5).iloc[:, 1:]
    logs.iloc[:, :3] = logs.iloc[:, :3].where(logs.iloc[:, :3] > 8.5)
    assert flags(logs, labels[1:]) == {}


@pytest.mark.parametrize("factor", [1, 0.8, 3])
@pytest.mark.parametrize("side", [2, 4])
def test_a_copy_is_named_with_its_original(side, factor):
    counts, labels = counted(side)
    copied = counts.assign(s1=(counts["s0"] * factor).round())
    assert flags(copied, labels) == {"s0": "copy", "s1": "copy"}
    with pytest.raises(sw.InputError, match="'s0' and 's1' are copies"):
        sw.enrich(copied, labels, SETS)
    assert "are copies" in sw.check_samples(copied, labels, allow_flagged=True).finding


@pytest.mark.parametrize("blocks", [None, [1, 2, 3, 4] * 2])
@pytest.mark.parametrize("other", ["s5", "s6"])
def test_the_finding_opens_with_a_swap(blocks, other):
    counts, labels = counted(4)
    swapped = counts.assign(s1=counts[other], **{other: counts["s1"]})
    with pytest.warns(sw.SetwiseWarning, match="may be swapped"):
        result = sw.enrich(swapped, labels, SETS, blocks=blocks)
    assert result.finding.startswith(f"The samples 's1' and '{other}' may be swapped")


def test_a_swap_is_found_under_any_row_of_a_table_of_contrasts():
    counts, labels = counted(4)
    sheet = pd.DataFrame({"sex": list("fm") * 4, "drug": labels})
    rows = {"variable": ["sex", "drug"], "reference": ["f", "b"], "target": ["m", "a"]}
    swapped = counts.assign(s0=counts["s6"], s6=counts["s0"])
    with pytest.warns(sw.SetwiseWarning, match="'s0' and 's6' may be swapped"):
        sw.enrich(swapped, sheet, SETS, contrast=pd.DataFrame(rows))


def test_an_empty_library_does_not_make_a_table_of_mostly_silent_genes_look_like_cells():
    counts, labels = counted(4)
    silent = pd.DataFrame(0, [f"silent{n}" for n in range(6000)], counts.columns)
    assert flags(pd.concat([counts, silent]).assign(s1=0), labels) == {"s1": "failed"}


def test_two_a_side_have_two_readings_of_a_swap():
    counts, labels = counted(2)
    finding = sw.check_samples(counts.assign(s1=counts["s2"], s2=counts["s1"]), labels).finding
    assert "'s0' and 's3', or else 's1' and 's2'" in finding


@pytest.mark.parametrize("blocks", [None, [1, 2, 3, 4] * 2])
def test_a_shallow_sample_is_weighed_down_and_costs_little(blocks):
    counts, labels = counted(4)
    whole = sw.enrich(counts, labels, SETS, blocks=blocks)
    shallow = sw.enrich(thinned(counts, "s1", 0.02), labels, SETS, blocks=blocks)
    assert shallow.samples["weight"].idxmin() == "s1"
    assert "weighed down (Ritchie et al. 2006): s1 to" in shallow.methods
    assert changed(shallow) > 0.75 * changed(whole)
    assert (
        shallow.genes.loc[shallow.genes.index.isin(counts.index[600:]), "p_value"] < 0.05
    ).mean() < 0.07


def test_the_check_does_not_depend_on_the_order_of_the_file():
    counts, labels = counted(4)
    counts = thinned(counts, "s1", 0.02)
    forwards, backwards = (
        sw.check_samples(own, labels).table for own in (counts, counts.iloc[::-1, ::-1])
    )
    made_up.assert_same(forwards, backwards[::-1])


def test_one_class_is_still_checked_for_failures():
    counts, _ = counted()
    with pytest.warns(sw.SetwiseWarning, match="No model"):
        assert "were not looked for" in sw.check_samples(counts, ["a"] * 6).finding
    assert flags(thinned(counts, "s1", 0.001), ["a"] * 6) == {"s1": "failed"}


def test_the_adjusted_components_lose_the_batch_and_keep_no_names():
    counts, labels = counted(4)
    batches = np.tile([1, 0], 4)
    logs = np.log2(counts + 20) + np.random.default_rng(0).normal(0, 2, (3000, 1)) * batches
    sheet = labels.to_frame("group").assign(batch=batches, name=list("stuvwxyz"))
    check = sw.check_samples(logs, sheet, label_column="group", covariates="batch")
    assert abs(np.corrcoef(check.components["pc1"], batches)[0, 1]) > 0.99
    assert abs(np.corrcoef(check.components["adjusted_pc1"], labels == "a")[0, 1]) > 0.99
    assert "name" not in check.table
    assert (
        check.plot(kind="adjusted_samples", colour_by="group").get_legend().get_title().get_text()
        == "group"
    )
    with pytest.raises(sw.InputError, match=r"colour_by must be.*'group', 'batch'"):
        check.plot(colour_by="name")


def test_lanes_are_added_up_checked_and_excluded():
    counts, labels = counted()
    first = pd.DataFrame(
        np.random.default_rng(0).binomial(counts, 0.5), counts.index, counts.columns
    )
    lanes = pd.concat([first.add_suffix("_L1"), (counts - first).add_suffix("_L2")], axis=1)
    sheet = pd.DataFrame({"group": [*labels] * 2, "sample": [*labels.index] * 2}, lanes.columns)
    options = {"label_column": "group", "replicates": "sample"}
    made_up.assert_same(
        sw.enrich(lanes, sheet, SETS, **options).genes, sw.enrich(counts, labels, SETS).genes
    )
    lanes[["s1_L1", "s1_L2"]] //= 2000
    with pytest.raises(sw.InputError, match=r"exclude=\['s1_a'\]"):
        sw.enrich(lanes, sheet, SETS, **options)
    for names in "s1_a", "s1", ["s1_L1", "s1_L2"]:
        assert len(sw.enrich(lanes, sheet, SETS, exclude=names, **options).labels) == 5


@pytest.mark.parametrize("logged", [False, True])
def test_levels_can_be_kept_as_they_are(logged):
    counts, labels = counted()
    counts.iloc[:, :3] *= 4
    values = np.log2(counts + 1) if logged else counts
    for normalize, expected in [(None, 0), (False, 2)]:
        genes = sw.enrich(values, labels, SETS, normalize=normalize).genes
        assert genes["log_fold_change"].median() == pytest.approx(expected, abs=0.1)


def test_the_command_names_its_own_option(tmp_path):
    counts, labels = counted()
    thinned(counts, "s1", 0.001).to_csv(data := tmp_path / "counts.csv")
    labels.rename("group").rename_axis("sample").to_csv(sheet := tmp_path / "samples.csv")
    assert "failed" in CliRunner().invoke(main, ["check-samples", str(data), str(sheet)]).stdout
    assert (
        "--exclude 's1'" in CliRunner().invoke(main, ["rank-genes", str(data), str(sheet)]).stderr
    )


def test_a_shallow_sample_of_airway_is_better_weighed_than_dropped(data):
    counts = sw.read_expression(data / "rnaseq/airway_counts.csv.gz").astype(int)
    design = data / "rnaseq/airway_samples.csv", "hallmark"
    options = {"label_column": "dex", "blocks": "celltype"}
    assert sw.enrich(counts, *design, **options).samples["weight"].eq(1).all()
    shallow = sw.enrich(thinned(counts, "SRR1039509", 0.02), *design, **options)
    assert changed(shallow) > changed(sw.enrich(counts, *design, exclude="SRR1039509", **options))

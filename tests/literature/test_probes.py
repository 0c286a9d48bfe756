import numpy as np
import pandas as pd
import pytest
from scipy import stats

import made_up
import setwise as sw
from naive import literature as naive

ARRAY, ID_MAP = made_up.probes()
GENES = made_up.genes(400)


@pytest.mark.parametrize(("correlation", "absolute"), [("pearson", False), ("spearman", True)])
def test_windows_and_their_scores_match_the_twin(model, correlation, absolute):
    options = {
        "correlation": correlation,
        "absolute": absolute,
        "windows": [10, 60, 400],
        "window": 60,
    }
    result = sw.probe_quality(ARRAY, ID_MAP, model, genes=["G3"], gold=GENES[:30], **options)
    similar = model.similarity(GENES).to_numpy() >= model.threshold
    assert any("array cannot fill" in note for note in result.notes)
    for (probe, size), row in result.table.iterrows():
        window = result.coexpressed(probe, size)
        assert (
            len(set(window) ^ set(naive.window(ARRAY, ID_MAP, probe, size, correlation, absolute)))
            <= 2 * absolute
        )
        assert row["lpv"] == pytest.approx(
            naive.lpv(similar, [GENES.index(gene) for gene in window])
        )
        found = len(set(window) & set(GENES[:30]))
        assert (row["precision"], row["recall"]) == (found / size, found / 29)
        assert row["f_measure"] == pytest.approx(2 * found / (size + 29))
        assert row["gold_p_value"] == pytest.approx(stats.hypergeom.sf(found - 1, 399, 29, size))
    expected = ARRAY.T[["G3_good", "G3_bad"]].corr(correlation).iloc[0, 1]
    assert result.probe_correlations["correlation"].tolist() == pytest.approx([expected], abs=1e-6)


def test_good_probes_are_supported_and_noise_holds_the_level(model):
    array = pd.concat([ARRAY[:400], made_up.noise(400, 30, 5).rename("{}_bad".format)])
    id_map = {probe: probe.split("_")[0] for probe in array.index}
    result = sw.probe_quality(array, id_map, model, windows=[20], window=20)
    supported = (
        (result.probes["verdict"] == "supported").groupby(lambda probe: probe.split("_")[1]).mean()
    )
    assert supported["good"] > 0.95
    assert supported["bad"] < 0.05
    assert 0.02 < (result.probes["p_value"].filter(like="bad") < 0.05).mean() < 0.08
    adjusted = stats.false_discovery_control(result.probes["p_value"])
    np.testing.assert_allclose(result.probes["p_adjusted"], adjusted)
    groups = {
        kind: [probe for probe in array.index if probe.endswith(kind)] for kind in ("good", "bad")
    }
    assert result.compare_probes(groups)["p_value"].iloc[0] < 1e-20


def test_several_standards_and_data_sets_are_compared(model):
    gold = {f"topic{n}": GENES[20 * n : 20 * n + 20] for n in range(6)}
    options = {"genes": GENES[:40], "gold": gold, "windows": [20], "window": 20}
    real = sw.probe_quality(ARRAY, ID_MAP, model, **options)
    noise = sw.probe_quality(made_up.noise(440, 30).set_axis(ARRAY.index), ID_MAP, model, **options)
    judged = real.table.xs(20, level="window")
    expected = np.corrcoef(judged["score"], judged["f_measure"])[0, 1]
    assert real.gold_correlations.at[("topic0", 20), "f_measure"] == pytest.approx(expected)
    compared = real.compare_gold({"own": ["topic0", "topic1"], "other": list(gold)[2:]}).iloc[0]
    assert compared["mean"] > compared["other_mean"]
    assert list(sw.compare_datasets({"noise": noise, "real": real}).index) == ["real", "noise"]


def test_further_shuffles_agree_with_a_long_count(model):
    weak = ARRAY[:20] + 3 * made_up.noise(20, 30, 7).to_numpy()
    array = pd.concat([weak[:6], ARRAY[6:20], ARRAY[100:400]])
    id_map = {probe: probe.split("_")[0] for probe in array.index}
    options = {"genes": GENES[:6], "windows": [19], "window": 19}
    deep = sw.probe_quality(array, id_map, model, permutations=20, **options).probes["p_value"]
    long = sw.probe_quality(array, id_map, model, permutations=50_000, fixed_draws=True, **options)
    counted = long.probes["p_value"].loc[lambda p: p.between(2e-4, 0.02)]
    assert len(counted) > 0
    assert (deep[counted.index] / counted).between(0.35, 3).all()


def test_a_lone_good_probe_is_found_among_noise_whatever_the_seed(model):
    noise = made_up.noise(100, 30, 5).rename("{}_bad".format)
    array = pd.concat([ARRAY[:20], ARRAY[100:400], noise])
    id_map = {probe: probe.split("_")[0] for probe in array.index}
    options = {"genes": ["G0", *GENES[20:50]], "windows": [19], "window": 19}
    fixed = sw.probe_quality(array, id_map, model, fixed_draws=True, **options).probes
    assert set(fixed["verdict"]) == {"no evidence"}
    for seed in range(3):
        probes = sw.probe_quality(array, id_map, model, seed=seed, **options).probes
        assert list(probes.index[probes["verdict"] == "supported"]) == ["G0_good"]

"""Signed and weighted sets, from their spellings to their tests."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import made_up
import setwise as sw

CASES = Path(__file__).parents[1] / "cases"
GENES = made_up.genes(400)
SIGNED = {"signature": {"A": 1, "B": -1, "C": 1}}


def weights_of(sets):
    return {name: part[name].to_dict() for name, part in sets.weights.groupby("set")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.gmt", "signature\tna\tA\tB-\tC+\n"),
        ("x.gmt", "signature\tna\tA,1.0\tB,-1\tC, 1e0\n"),
        ("signature.grp", "A+\nB−\nC\n"),
        ("x.json", '{"signature": ["A", "B-", "C"]}'),
        ("x.csv", "set,gene\nsignature,A\nsignature,B-\nsignature,C\n"),
        ("x.csv", "source,target,weight\nsignature,A,1\nsignature,B,-1\nsignature,C,1\n"),
        ("x.csv", "tf,confidence,target,mor\nsignature,A,A,1\nsignature,A,B,-1\nsignature,A,C,1\n"),
        ("x.csv", "set,gene,direction\nsignature,A,up\nsignature,B,Down\nsignature,C,up\n"),
        ("x.csv", "set;gene;weight\nsignature;A;1,0\nsignature;B;-1,0\nsignature;C;1,0\n"),
    ],
)
def test_every_spelling_gives_the_same_weights(name, text, tmp_path):
    (tmp_path / name).write_text(text, "utf-8")
    assert weights_of(sw.read_gene_sets(tmp_path / name)) == SIGNED
    plain = sw.read_gene_sets(tmp_path / name, unweighted=True)
    assert (dict(plain), len(plain.weights)) == ({"signature": ("A", "B", "C")}, 0)


def test_dicts_and_series_carry_weights_but_names_and_ids_do_not():
    series = pd.Series(SIGNED["signature"])
    assert (
        weights_of(sw.GeneSets(SIGNED)) == weights_of(sw.GeneSets({"signature": series})) == SIGNED
    )
    plain = {
        "ids": pd.Series([7157, 672]),
        "even": {"A": 2, "B": 2},
        "ions": ["NAD+", "ATP", "ADP"],
    }
    sets = sw.GeneSets(plain)
    assert (sets["ids"], sets["ions"][0], len(sets.weights)) == (("7157", "672"), "NAD+", 0)


@given(
    st.dictionaries(
        st.sampled_from("XYZ"),
        st.dictionaries(st.sampled_from(GENES[:9]), st.floats(-1e9, 1e9), min_size=1),
        min_size=1,
    )
)
def test_weights_survive_a_gmt_a_merge_and_a_selection(tmp_path_factory, weighted):
    sets = sw.GeneSets(weighted | SIGNED).merge({"plain": GENES[:3]})
    sets.write_gmt(path := tmp_path_factory.mktemp("sets") / "sets.gmt")
    assert weights_of(sw.read_gene_sets(path).filter(pattern="[XYZ]")) == weighted


def test_a_missing_weight_is_named():
    table = pd.DataFrame({"source": "S", "target": GENES[:3], "weight": [1, None, -1]})
    with pytest.raises(sw.InputError, match="no weight or sign"):
        sw.read_gene_sets(table)


def test_the_statistic_is_the_slopes_t_and_leaves_plain_sets_alone(study):
    expression, _, sets = study
    ranking = expression.iloc[:, :9].mean(axis=1) - 8
    weights = pd.Series(np.linspace(2, -1, 40), GENES[:40])
    table = sw.prerank(ranking, {**sets, "weighted": weights}).table
    fit = stats.linregress(weights.reindex(GENES, fill_value=0), ranking)
    row = table.loc["weighted"]
    assert (row["es"], row["nes"]) == pytest.approx((fit.rvalue, fit.slope / fit.stderr))
    pushes = (weights * (ranking - ranking.mean())).dropna().sort_values(ascending=False)
    assert row["leading_edge"] == tuple(pushes.index[: len(row["leading_edge"])])
    alone = sw.prerank(ranking, sets).table[["es", "nes", "p_value"]]
    pd.testing.assert_frame_equal(table.loc[alone.index, alone.columns], alone)


def test_a_repressors_targets_at_the_top_mean_that_it_is_down():
    result = sw.prerank(CASES / "ranking.rnk", CASES / "signed_net.csv", min_size=3)
    assert result.table.at["REPRESSOR", "nes"] < -3


@pytest.mark.parametrize("shape", ["normal", "skewed"])
@pytest.mark.parametrize("side", ["greater", "less"])
def test_tails_are_those_of_random_sets(shape, side):
    random = np.random.default_rng(0)
    scores = random.normal(size=3000) if shape == "normal" else random.gamma(1, size=3000) - 1
    weights = random.normal(0.7, 1, 20)
    draws = np.array([random.choice(3000, 20, replace=False) for _ in range(100_000)])
    order = np.argsort(scores[draws] @ weights * (-1 if side == "greater" else 1))
    shares, names = [0.001, 0.01, 0.05, 0.3], np.array(made_up.genes(3000))
    sets = {
        str(p): dict(zip(names[draws[order[int(p * 1e5)]]], weights, strict=True)) for p in shares
    }
    table = sw.prerank(pd.Series(scores, names), sets, correlation="none", alternative=side).table
    np.testing.assert_allclose(table["p_value"], shares, rtol=0.25)


def test_enrich_holds_its_level_when_signed_genes_move_against_each_other():
    signs, tables = np.resize([1, -1], 1200), []
    for seed in range(20):
        expression, sets = made_up.modules(seed, 8)
        signed = {name: dict(zip(genes, signs, strict=False)) for name, genes in sets.items()}
        flipped = (expression - 8).mul(signs, axis=0) + 8
        tables.append(sw.enrich(flipped, made_up.classes(4, 4), signed).table)
    rates = (pd.concat(tables)[["p_value", "p_independent"]] < 0.05).mean()
    assert rates["p_value"] < 0.08
    assert rates["p_independent"] > 0.4


def test_methods_that_cannot_use_weights_refuse_them(study, tmp_path):
    expression, labels, _ = study
    sets = sw.GeneSets({"signed": GENES[:20] + [f"{gene}-" for gene in GENES[20:40]]})
    calls = [
        lambda sets: sw.gsea(expression, labels, sets, permutations=200),
        lambda sets: sw.ora(GENES[:30], sets, background=GENES),
        lambda sets: sw.score_samples(expression, sets),
        lambda sets: sw.enrich(expression, labels, sets, alternative="mixed"),
    ]
    for call in calls:
        with pytest.raises(sw.InputError, match=r"ulm.*unweighted\(\)"):
            call(sets)
        assert len(call(sets.unweighted()).table) == 1
    result = sw.load(sw.enrich(expression, labels, sets).save(tmp_path))
    assert result.table.at["signed", "higher_in"] == "a"
    assert list(result.figure(("signed",), None).curves) == [
        "signed: down genes",
        "signed: up genes",
    ]
    with pytest.raises(sw.InputError, match="explain_overlap cannot"):
        sw.explain_overlap(result, expression)


def test_a_braf_inhibitor_turns_mapk_and_pi3k_down(data):
    table = sw.prerank(data / "ranked/limma_gse42872.tsv.gz", data / "sets/progeny.csv").table
    assert (table.loc[["MAPK", "PI3K"], "nes"] < -5).all()
    assert (table.loc[["MAPK", "PI3K"], "p_adjusted"] < 0.01).all()

import numpy as np
import pytest

import made_up
import setwise as sw
from naive import literature as naive

GENES = made_up.genes(400)
SETS = {"topic": GENES[:20], "topics": GENES[:90], **made_up.random_sets(GENES, 10, (5, 120))}


def test_lpv_matches_the_twin(model):
    table = sw.cohesion(SETS, model, background="model").table
    similar = model.similarity(GENES).to_numpy() >= model.threshold
    for name, row in table.iterrows():
        rows = [GENES.index(gene) for gene in SETS[name]]
        assert row["similar_fraction"] == pytest.approx(naive.similar_share(similar, rows))
        assert row["lpv"] == pytest.approx(naive.lpv(similar, rows), rel=1e-9)
        assert row["score"] == pytest.approx(-np.log10(row["lpv"]))
    assert table["p_value"]["topic"] == 1 / 1001


@pytest.mark.parametrize("unit", ["genes", "pairs"])
def test_sampling_converges_on_the_limit(model, unit):
    def scores(samples):
        return sw.cohesion(SETS, model, background="model", unit=unit, samples=samples).table[
            "score"
        ]

    rough, close = ((scores(samples) - scores(None)).abs().mean() for samples in (1, 20_000))
    assert close < min(0.15, rough)


@pytest.mark.parametrize("matched", [False, True])
def test_random_sets_of_the_background_hold_the_level(model, matched):
    background = GENES[:160]
    sets = made_up.random_sets(background, 1500, (20, 80))
    table = sw.cohesion(sets, model, background=background, match_literature=matched).table
    assert 0.025 < (table["p_value"] < 0.05).mean() < 0.07
    assert (sw.cohesion(sets, model, background="model").table["p_value"] < 0.05).mean() > 0.9


def test_genes_without_literature_are_counted(model):
    result = sw.cohesion({"x": [*GENES[:10], "UNKNOWN"]}, model, background="model")
    assert result.table["size"].tolist() == [10]
    assert "Left out 1 gene of the sets that the model lacks: 'UNKNOWN'." in result.notes
    with pytest.raises(sw.InputError, match="background is required"):
        sw.cohesion(SETS, model, background=None)


@pytest.mark.slow
def test_real_sets_are_cohesive_and_random_ones_are_not(data, go, bcrabl):
    model = sw.LiteratureModel.from_documents(data / "literature/refseq_summaries.tsv.gz")
    table = sw.cohesion(go, model, background="model", min_size=15, max_size=500).table
    assert (table["lpv"] < 0.05).mean() >= 0.95
    mitochondria = sw.cohesion(data / "sets/mitochondria.gmt", model, background="model").table
    assert mitochondria.at["MITOCARTA3_HUMAN", "score"] == pytest.approx(43, abs=2)
    array = bcrabl[0].index
    table = sw.cohesion(
        made_up.random_sets(array, 2000, (10, 500)), model, background=array, fixed_draws=True
    ).table
    assert 0.03 < (table["p_value"] < 0.05).mean() < 0.07


def test_one_real_set_among_many_random_ones_survives_the_correction(model):
    sets = {"topic": GENES[:20], **made_up.random_sets(GENES, 200, (20, 80))}
    fixed = sw.cohesion(sets, model, background="model", fixed_draws=True).table
    assert fixed.at["topic", "p_value"] == 1 / 1001
    assert fixed.at["topic", "p_adjusted"] > 0.05
    table = sw.cohesion(sets, model, background="model").table
    assert list(table.index[table["p_adjusted"] < 0.05]) == ["topic"]
    plain = fixed.index[fixed["p_value"] > 0.1]
    assert table["p_value"][plain].equals(fixed["p_value"][plain])


def test_former_symbols_are_found_and_genes_without_literature_are_counted():
    genes = list(sw.collection("hallmark")["HALLMARK_OXIDATIVE_PHOSPHORYLATION"])
    model = sw.LiteratureModel.from_embeddings(made_up.noise(len(genes), 8).set_axis(genes))
    present = ["ATP5PF", *genes[-6:]]
    sets = {"present": present, "former": ["ATP5J", *present[1:], "ALB"]}
    result = sw.cohesion(sets, model, background="model")
    assert result.sets["former"] == result.sets["present"]
    assert any(note.startswith("7 of the sets' 8 genes") for note in result.notes)

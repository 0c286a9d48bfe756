"""The bundled model, what sets are about, and the choice of a gene's probe."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import made_up
import setwise as sw
from setwise import example


@pytest.fixture(scope="module")
def hallmarks():
    return sw.cohesion("hallmark", background="model")


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("OXIDATIVE_PHOSPHORYLATION", "mitochondrial"),
        ("CHOLESTEROL_HOMEOSTASIS", "cholesterol"),
        ("INTERFERON_ALPHA_RESPONSE", "interferon"),
        ("EPITHELIAL_MESENCHYMAL_TRANSITION", "collagen"),
    ],
)
def test_a_hallmark_is_known_by_its_first_term(hallmarks, name, term):
    row = hallmarks.table.loc[f"HALLMARK_{name}"]
    assert row["terms"][0] == term
    assert set(row["central_genes"]) < set(hallmarks.sets[row.name])


def test_the_finding_says_what_sets_are_about_and_what_was_read(hallmarks, model):
    assert "mitochondrial" in hallmarks.finding
    assert "literature" not in hallmarks.finding + hallmarks.methods
    sets = {"first": made_up.genes(20)}
    result = sw.cohesion(sets, model, background="model")
    assert "alike in text" in result.finding
    assert result.table.at["first", "terms"] == tuple(model.terms(sets["first"], 5).index)
    likeness = model.similarity(sets["first"]).sum()
    assert result.table.at["first", "central_genes"][0] == likeness.idxmax()


def test_mouse_genes_are_found_through_their_orthologs():
    genes = sw.collection("hallmark", species="mouse")["HALLMARK_MYOGENESIS"]
    [row] = sw.cohesion({"module": genes}, background="model").table.itertuples()
    assert row.size > 150
    assert row.terms[0] == "muscle"


@pytest.mark.slow
def test_the_model_is_cached_and_a_damaged_copy_is_built_again(tmp_path, monkeypatch):
    script = "import setwise; print(setwise.LiteratureModel.from_summaries().threshold)"
    threshold = sw.LiteratureModel.from_summaries().threshold
    [cached] = Path(os.environ["SETWISE_CACHE"]).glob("summaries.*.model")
    (tmp_path / cached.name).write_bytes(cached.read_bytes()[:1000])
    monkeypatch.setenv("SETWISE_CACHE", str(tmp_path))
    assert float(subprocess.check_output([sys.executable, "-c", script])) == pytest.approx(
        threshold, 1e-3
    )
    assert len(sw.LiteratureModel.load(tmp_path / cached.name)) > 14_000


@pytest.fixture(scope="module")
def exchanged():
    """Real probes, of which the second hundred have the profiles of the third."""
    values, genes = sw.read_expression(example.EXPRESSION), sw.read_id_map(example.PROBES)
    genes = genes[genes.index.isin(values.index)]
    sound, wrong, donors = np.split(genes.sample(300, random_state=0).index.to_numpy(), 3)
    values.loc[[*wrong, *donors]] = values.loc[[*donors, *wrong]].to_numpy()
    quick = {"windows": [100], "window": 100, "permutations": 1, "fixed_draws": True}
    return values, genes, sound, wrong, sw.probe_quality(values, genes, **quick), quick


def test_own_gene_tells_a_probe_from_another_genes_profile(exchanged):
    values, genes, sound, wrong, result, quick = exchanged
    own = result.probes["own_gene"][[*sound, *wrong]].dropna()
    assert roc_auc_score(own.index.isin(sound), own) > 0.7
    assert own[own.index.isin(wrong)].mean() == pytest.approx(0.5, abs=0.1)
    alone = sw.probe_quality(values, genes, genes=list(genes[sound[:3]]), **quick).probes
    columns = ["own_gene", "intensity", "spread", "agreement", "recommended"]
    made_up.assert_same(alone[columns], result.probes.loc[alone.index, columns])


def test_collapse_keeps_the_recommended_probes(exchanged, tmp_path):
    values, *_, result, _ = exchanged
    assert result.probes.groupby("gene")["recommended"].sum().eq(1).all()
    expected = values.loc[result.recommended.index].set_axis(pd.Index(result.recommended))
    for chosen in result.recommended, result.save(tmp_path, report=False) / "recommended.tsv":
        made_up.assert_same(sw.collapse(values, chosen).sort_index(), expected.sort_index())


def test_a_probe_that_is_noise_is_not_recommended(golub):
    values = golub[0]
    noise = values.loc["MPO"].sample(frac=1, random_state=0).to_numpy()
    genes = {gene: gene for gene in values.index} | {"A_noise": "MPO"}
    values = pd.concat([values, pd.DataFrame([noise], ["A_noise"], values.columns)])
    result = sw.probe_quality(values, genes, genes="MPO", fixed_draws=True)
    assert result.finding.startswith("For MPO, use MPO (own_gene")
    assert result.plot("MPO", kind="choice").get_yticklabels()[0].get_text() == "MPO (MPO)"


def test_a_probe_that_was_relabelled_is_not_recommended(data):
    genes = sw.read_id_map(data / "geo/GPL96.txt.gz")
    genes["201292_at"] = "INS"
    values = data / "geo/GSE14520-GPL571_series_matrix.txt.gz"
    result = sw.probe_quality(values, genes, genes="INS,TOP2A", fixed_draws=True)
    assert result.recommended.to_dict() == {"201291_s_at": "TOP2A", "206598_at": "INS"}

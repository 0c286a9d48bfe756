import gzip
from dataclasses import replace

import numpy as np
import pytest

import made_up
import setwise as sw
from naive import literature as naive

Model = sw.LiteratureModel


def cosines(model, genes):
    return model.similarity(genes).to_numpy()


def article(pmid, title, abstract=""):
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{title}</ArticleTitle>"
        f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n"
    )


def xml(*records):
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{"".join(records)}</PubmedArticleSet>\n'


def gene2pubmed(rows):
    return "#tax_id\tGeneID\tPubMed_ID\n" + "".join("{}\t{}\t{}\n".format(*row) for row in rows)


@pytest.mark.parametrize(("count", "concepts"), [(60, 500), (400, 30), (1200, 60)])
def test_similarities_and_threshold_match_the_twin(count, concepts):
    texts = made_up.documents(count)
    model, expected = Model.from_documents(texts, concepts=concepts), naive.cosines(texts, concepts)
    np.testing.assert_allclose(cosines(model, texts.index), expected, atol=5e-3)
    own = cosines(model, model.genes)
    assert model.threshold == pytest.approx(
        np.quantile(own[np.triu_indices(count, 1)], 0.95), abs=1e-6
    )
    links = np.unpackbits(model.links.view(np.uint8), axis=1, bitorder="little")[:, :count]
    clear = (np.abs(own - model.threshold) > 1e-6) & ~np.eye(count, dtype=bool)
    np.testing.assert_array_equal(links[clear], own[clear] >= model.threshold)


def test_neighbours_and_terms_are_those_of_the_topic(model):
    assert set(model.nearest("G0", 19).index) == set(made_up.genes(20)[1:])
    assert all(term.startswith("topic1-") for term in model.terms(made_up.genes(40)[20:]).index)
    with pytest.raises(sw.InputError, match="knows nothing of 'XYZ'"):
        model.nearest("XYZ")


def test_the_order_of_documents_has_no_effect(model):
    made_up.assert_same(
        Model.from_documents(made_up.documents()[::-1], concepts=30).vectors, model.vectors
    )


def test_medline_honours_species_revisions_and_deletions(write):
    texts = made_up.documents(60).set_axis(range(1, 61))
    links = [(9606, n, 100 + n) for n in texts.index] + [(9606, 1, 999), (10090, 77, 101)]
    first = [
        article(100 + n, "topic2-1 " * 9 if n == 2 else text[:3], f"<i>{text[4:]}</i>")
        for n, text in texts.items()
    ]
    later = article(102, texts[2]), "<DeleteCitation><PMID>999</PMID></DeleteCitation>"
    files = [
        write("1.xml.gz", gzip.compress(xml(*first, article(999, texts[60])).encode())),
        write("2.xml", xml(*later)),
    ]
    table, symbols = write("gene2pubmed", gene2pubmed(links)), {n: f"SYM{n}" for n in texts.index}
    model = Model.from_medline(table, files[0].parent, species="human", id_map=symbols)
    np.testing.assert_allclose(cosines(model, texts.index), naive.cosines(texts, 500), atol=1e-3)
    assert model.nearest("SYM1").equals(model.nearest(1))
    assert "after 1 were revised and 1 deleted" in model.notes[0]
    with pytest.raises(sw.InputError, match="Pick one with species"):
        Model.from_medline(table, files)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xml(article(1, "alpha"))[:-30], "cut off"),
        (gzip.compress(xml(article(1, "alpha")).encode())[:-12], "cut off"),
        ('<!DOCTYPE x [<!ENTITY a "aaaa">]><PubmedArticleSet>&a;</PubmedArticleSet>', "entities"),
        ("<html></html>", "not PubMed's"),
    ],
)
def test_unsound_xml_is_refused(write, content, message):
    with pytest.raises(sw.InputError, match=message):
        Model.from_medline(write("links", gene2pubmed([(9606, 1, 1)])), write("bad.xml", content))


def test_the_bundled_names_tie_a_complex_together_and_say_what_they_are():
    model = Model.from_annotation(species="mouse", concepts=50)
    assert all(gene.startswith("Psm") for gene in model.nearest("Psma1", 5).index)
    result = sw.cohesion("hallmark", model, background="model")
    assert result.table.at["HALLMARK_OXIDATIVE_PHOSPHORYLATION", "similar_fraction"] > 0.4
    assert any("by construction" in note for note in result.notes)


def test_a_saved_model_of_citations_opens_with_a_caveat(model, tmp_path):
    replace(model, settings=replace(model.settings, source="citations")).save(tmp_path / "old")
    result = sw.cohesion({"x": made_up.genes(20)}, tmp_path / "old", background="model")
    assert any("how much genes are studied" in note for note in result.notes)


def test_embeddings_are_taken_as_they_are():
    vectors = made_up.noise(50, 6) - 8
    np.testing.assert_allclose(
        cosines(Model.from_embeddings(vectors), vectors.index),
        naive.cosines_of(vectors, 6),
        atol=1e-6,
    )


def test_a_model_survives_its_file_and_damage_is_named(model, tmp_path, write):
    model.save(tmp_path / "model")
    model.save(tmp_path / "model")
    made_up.assert_same(Model.load(tmp_path / "model"), model)
    content = (tmp_path / "model").read_bytes()
    for damaged in (content[:-100], content[:5000] + b"\0" * 50 + content[5050:], b"text"):
        with pytest.raises(sw.InputError, match="damaged"):
            Model.load(write("damaged", damaged))


def test_a_model_replaces_only_another_model(model, write):
    with pytest.raises(sw.InputError, match="will not overwrite"):
        model.save(path := write("notes.txt", "mine"))
    assert path.read_text() == "mine"

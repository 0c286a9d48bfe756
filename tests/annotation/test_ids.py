"""Ids of different kinds and species meet through the bundled table."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import setwise as sw
from setwise.annotation import bundle
from setwise.annotation.kinds import Kind, kind_of
from setwise.data import ids
from setwise.data.sets import IndexedSets

P53 = "HALLMARK_P53_PATHWAY"
TP53 = {
    ("human", "symbol"): "TP53",
    ("human", "entrez"): "7157",
    ("human", "ensembl"): "ENSG00000141510",
    ("mouse", "symbol"): "Trp53",
    ("mouse", "entrez"): "22059",
    ("mouse", "ensembl"): "ENSMUSG00000059552",
}


def genes_of(species):
    """The hallmarks' genes that have one id of each kind."""
    columns = {
        name: bundle.column(species, name).to_pylist() for name in ("symbol", "entrez", "ensembl")
    }
    table = pd.DataFrame(columns).dropna()
    table = table[table["symbol"].isin(sw.collection("hallmark", species=species).genes)]
    return table.assign(entrez=table["entrez"].astype(str), ensembl=table["ensembl"].map(min))


def ranking_in(species, scheme):
    """TP53 leads, and the rest of its pathway is raised."""
    genes = genes_of(species)
    scores = np.random.default_rng(0).normal(size=len(genes))
    scores += 2 * genes["symbol"].isin(sw.collection("hallmark", species=species)[P53]).to_numpy()
    ranking = pd.Series(scores, genes[scheme].to_numpy())
    ranking[TP53[species, scheme]] = 9
    return ranking


@pytest.mark.parametrize(("species", "scheme"), TP53)
@pytest.mark.parametrize("sets_species", ["human", "mouse"])
def test_any_kind_of_id_meets_either_species(species, scheme, sets_species):
    result = sw.prerank(
        ranking_in(species, scheme), sw.collection("hallmark", species=sets_species)
    )
    assert result.table.index[0] == P53
    assert result.table.at[P53, "leading_edge"][0] == TP53[species, "symbol"]
    assert result.ranking.index[0] == TP53[species, scheme]
    assert result.sets.symbols[TP53[species, scheme]] == TP53[species, "symbol"]
    is_translated = (species, scheme) != (sets_species, "symbol")
    assert ("were matched to" in result.methods) == is_translated
    assert "MSigDB 7.5.1" in result.methods


def test_ids_of_one_kind_keep_their_numbers_and_show_symbols(tmp_path):
    entrez = genes_of("mouse").set_index("symbol")["entrez"]
    sets = sw.collection("hallmark", species="mouse").translate(entrez)
    ranking = ranking_in("mouse", "entrez").round(2)
    shown, bare = sw.prerank(ranking, sets), sw.prerank(ranking, sets, id_map="none")
    made_up.assert_same(*(result.table.drop(columns="leading_edge") for result in (shown, bare)))
    assert (shown.table.at[P53, "leading_edge"][0], bare.table.at[P53, "leading_edge"][0]) == (
        "Trp53",
        "22059",
    )
    made_up.assert_same(
        sw.load(shown.save(tmp_path, report=False)).sets.symbols, shown.sets.symbols
    )


def test_former_symbols_versions_and_unknown_ids():
    ranking = ranking_in("human", "symbol").rename({"H2AX": "H2AFX"})
    ranking["NOT_A_GENE"] = 8
    ensembl = genes_of("human").set_index("symbol")["ensembl"] + ".12"
    result = sw.prerank(ranking, sw.collection("hallmark").translate(ensembl))
    assert "H2AFX" in result.sets["HALLMARK_E2F_TARGETS"]
    assert result.ranking.index[1] == "NOT_A_GENE"
    assert "H2AFX" not in sw.prerank(ranking, "hallmark").sets["HALLMARK_E2F_TARGETS"]


def test_letter_case_matches_only_what_orthologs_leave():
    ranking = ranking_in("mouse", "symbol")
    ranking["Madeup1"], ranking["Tp53"] = 1.0, 2.0
    result = sw.prerank(ranking, {"s": ["TP53", "MADEUP1", "CDK1", "MCM2"]}, min_size=1)
    assert set(result.sets["s"]) == {"Trp53", "Madeup1", "Cdk1", "Mcm2"}


def two_ids_of_one_gene():
    ensembl = pd.Series(
        bundle.column("human", "ensembl").to_pylist(), bundle.names("human", "symbol")
    )
    return ensembl["HLA-A"][:2]


def test_counts_of_one_gene_are_summed_and_follow_ups_find_them_again():
    first, second = two_ids_of_one_gene()
    genes = genes_of("human")["ensembl"]
    counts = pd.DataFrame(np.random.default_rng(1).poisson(30, (len(genes), 12)), genes.to_numpy())
    counts = counts.add_prefix("s")
    split = pd.concat([counts, (counts.loc[[first]] // 2).set_axis([second])])
    split.loc[first] -= split.loc[second]
    labels = list("aaaaaabbbbbb")
    whole, parted = (sw.gsea(data, labels, "hallmark", permutations=50) for data in (counts, split))
    made_up.assert_same(parted.table, whole.table)
    assert second in parted.dropped["item"].tolist()
    made_up.assert_same(
        sw.explain_overlap(parted, split).table, sw.explain_overlap(whole, counts).table
    )
    labelled = parted.plot_leading_edge(P53, split).get_yticklabels()
    assert labelled[0].get_text() == parted.table.at[P53, "leading_edge"][0]


def test_tables_by_gene_keep_the_ids_and_gain_symbols():
    genes = genes_of("human").head(60)
    data = made_up.noise(60, 12).set_axis(genes["ensembl"].to_numpy())
    result = sw.rank_genes(data, list("ab" * 6), permutations=500)
    assert result.table["symbol"].to_dict() == genes.set_index("ensembl")["symbol"].to_dict()
    assert result.table["symbol"].iloc[0] in result.finding


def test_an_id_map_overrides_the_table():
    ranking = ranking_in("human", "ensembl")
    to_entrez = genes_of("human").set_index("ensembl")["entrez"]
    with pytest.raises(sw.InputError, match="Hardly any ids"):
        sw.prerank(ranking, "hallmark", id_map=to_entrez)


@pytest.mark.parametrize(
    "names",
    [
        ["CDC6", "RAD51", "MCM2", "CDC20", *(f"YAL{n:03}W" for n in range(40))],
        list(map(str, range(1, 9000))),
        list(map(str, range(1, 9000, 7))),
        [f"ENSRNOG{n:011}" for n in range(100)],
        [
            *sorted(bundle.symbols_only_in("rat"))[:20],
            *sorted({*genes_of("mouse")["symbol"]} - bundle.symbols_only_in("mouse"))[:300],
        ],
    ],
    ids=["yeast", "numbered", "numbered and filtered", "rat ensembl", "rat symbols"],
)
def test_other_ids_are_never_translated_by_chance(names):
    assert kind_of(ids.array(names)) is None
    ensembl = genes_of("mouse").set_index("symbol")["ensembl"]
    sets = sw.collection("hallmark", species="mouse").translate(ensembl)
    with pytest.raises(sw.InputError, match="Hardly any ids"):
        sw.prerank(pd.Series(np.linspace(-1, 1, len(names)), names), sets, min_size=1)


def test_the_kind_is_known_among_stand_ins():
    names = [*genes_of("mouse")["symbol"][:30], *(f"Gm{n}" for n in range(99_000, 99_050))]
    assert kind_of(ids.array(names)) == Kind("mouse", "symbol")


@given(
    st.dictionaries(st.text("abc", min_size=1), st.sets(st.integers(0, 9), min_size=1), min_size=1),
    st.sets(st.tuples(st.integers(0, 9), st.integers(0, 5))),
)
def test_a_member_gives_all_of_its_targets(members, pairs):
    sets, targets = IndexedSets.of(members), ids.array(map(str, range(6)))
    place = {int(gene): number for number, gene in enumerate(sets.genes)}
    known = np.array([(place[a], b) for a, b in pairs if a in place], np.int64).reshape(-1, 2)
    moved = sets.onto_pairs(targets, *known.T)
    for name, genes in members.items():
        assert sorted(moved.genes_of(name)) == sorted({str(b) for a, b in pairs if a in genes})


def test_symbols_of_one_species_need_no_table():
    code = (
        "import setwise as sw; from setwise.annotation import bundle; bundle.column = None;"
        " sw.prerank({f'G{n}': n - 9.5 for n in range(20)}, {'s': ['G1', 'G2']}, min_size=1,"
        " correlation='none')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_former_symbol_beside_the_present_one_is_another_gene():
    ranking = ranking_in("human", "symbol")
    ranking["H2AFX"] = 8
    result = sw.prerank(ranking, sw.collection("hallmark", species="mouse"))
    assert result.ranking["H2AFX"] == 8
    assert {"H2AX", "H2AFX"} & set(result.sets["HALLMARK_E2F_TARGETS"]) == {"H2AX"}


def test_a_combined_gene_keeps_the_id_of_its_largest_row():
    first, second = two_ids_of_one_gene()
    ranking = ranking_in("human", "ensembl")
    ranking[first], ranking[second] = 0.1, -7
    assert sw.prerank(ranking, "hallmark").ranking[second] == -7


def test_a_file_with_both_species_sets_loses_neither():
    ranking = ranking_in("human", "symbol")
    human, mouse = (sw.collection("hallmark", species=name)[P53] for name in ("human", "mouse"))
    sets = {"human": human, "more": human[:100], "mouse": mouse[:80]}
    assert sw.prerank(ranking, sets).table.at["mouse", "size"] > 70

"""Ordinary inputs that a name or one threshold would misread, from a path and from a DataFrame."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import made_up
import setwise as sw

CASES = Path(__file__).parents[1] / "cases" / "ordinary"
SETS, COUNTS = CASES / "sets.gmt", CASES / "counts.csv"
LABELS = ["ko"] * 3 + ["wt"] * 3
RESULTS = pd.read_csv(CASES / "direction_up_down_ns.csv").drop(columns="direction")


@pytest.fixture(params=["path", "frame"])
def given(request, tmp_path):
    """A case by its name, or a DataFrame, in either form."""

    def form(source, **reading):
        if isinstance(source, str):
            path, separator = CASES / source, "," if source.endswith(".csv") else "\t"
            return path if request.param == "path" else pd.read_csv(path, sep=separator, **reading)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        source.to_csv(path, index=False)
        return path if request.param == "path" else source

    return form


def assert_close(found, expected, columns=("p_value",), rtol=1e-6):
    for column in columns:
        assert np.allclose(found.table[column], expected.table[column][found.table.index], rtol)
    assert len(found.table) == len(expected.table) > 0


def hallmark_counts(seed=0):
    random = np.random.default_rng(seed)
    genes = sorted(sw.read_gene_sets("hallmark").genes)
    means = np.exp(random.normal(4, 2, (len(genes), 1))) * random.lognormal(0, 0.2, (len(genes), 6))
    return pd.DataFrame(means, genes, [f"s{n}" for n in range(6)])


def counted(means, depths=1, seed=0):
    return means * 0 + np.random.default_rng(seed).poisson(means * depths)


# ---- Tables of results


@pytest.mark.parametrize("analysis", [sw.ora, sw.prerank])
@pytest.mark.parametrize("name", ["direction", "regulation", "group"])
@pytest.mark.parametrize("words", [("Up", "Down", "NS"), ("in KO", "in WT", "same"), (1, 2, 3)])
def test_calls_make_no_groups(given, analysis, name, words):
    is_hit, folds = RESULTS["padj"] < 0.05, RESULTS["log2FoldChange"]
    calls = np.select([is_hit & (folds > 0), is_hit], words[:2], words[2])
    assert_close(analysis(given(RESULTS.assign(**{name: calls})), SETS), analysis(RESULTS, SETS))


def test_modules_share_one_background(given):
    result = sw.ora(given(RESULTS.assign(moduleColor=["red", "blue"] * 200)), SETS)
    assert {"red: up", "blue: down"} <= set(result.group_names)
    assert result.table.loc["red: up"].at["planted_up", "size"] == 20


@pytest.mark.parametrize(
    "words", [{}, {True: 1, False: 0}, {True: "yes", False: "no"}, {True: "yes", False: None}]
)
def test_only_flagged_genes_are_hits(given, words):
    flags = pd.read_csv(CASES / "true_false_flags.tsv", sep="\t")
    expected = sw.ora(flags["gene"][flags["DE"]], SETS, background=flags["gene"])
    flags["DE"] = flags["DE"].map(words) if words else flags["DE"]
    for options in ({}, {"background": flags["gene"]}):
        assert_close(sw.ora(given(flags), SETS, **options), expected)


@pytest.mark.parametrize(
    "words", [("Up", "Down", ""), ("induced", "repressed", "no change"), (1.0, -1.0, 0.0)]
)
def test_calls_alone_give_two_lists(given, words):
    table = RESULTS[["gene"]].assign(change=np.repeat(words, [20, 20, 360]))
    assert sw.ora(given(table), SETS).lists.sizes.to_dict() == {"up": 20, "down": 20}


def test_a_series_of_signs_has_two_lists():
    signs = pd.Series([1] * 20 + [-1] * 20 + [0] * 360, RESULTS["gene"].tolist())
    assert sw.ora(signs, SETS).lists.sizes.to_dict() == {"up": 20, "down": 20}


def test_a_flag_on_a_short_list_may_only_describe_it(given):
    hits = pd.DataFrame({"gene": RESULTS["gene"][:20], "secreted": [True, False] * 10})
    with pytest.raises(sw.InputError, match="'secreted' may pick the hits or only describe"):
        sw.ora(given(hits), SETS, background=RESULTS["gene"])


CUTS = {
    "p": RESULTS["pvalue"] < 0.1,
    "fold": RESULTS["log2FoldChange"].abs() > 0.25,
    "top": RESULTS["pvalue"].rank() <= 250,
    "sign": RESULTS["log2FoldChange"] > 0,
}


@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_table_is_no_background(given, cut):
    table = given(RESULTS[CUTS[cut]])
    with pytest.raises(sw.InputError, match=r"was cut.*background="):
        sw.ora(table, SETS)
    with pytest.raises(sw.InputError, match="background was cut"):
        sw.ora(CASES / "hits.txt", SETS, background=table)


@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_table_has_unknown_noise(given, cut):
    assert sw.read_ranking(RESULTS).attrs["noise"]["by_band"]
    noise = sw.read_ranking(given(RESULTS[CUTS[cut]]), allow_cut=True).attrs["noise"]
    assert noise["by_band"] is noise["statistic"] is None


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("up_only_table.csv", "same sign"),
        ("rank_1_is_top.csv", "Which end is the top"),
        ("one_row_ranking.csv", "genes in columns"),
    ],
)
def test_what_is_no_ranking(given, case, cause):
    with pytest.raises(sw.InputError, match=cause):
        sw.prerank(given(case), SETS)


@pytest.mark.parametrize(("name", "options"), [("rank", {}), ("value", {"pct": True})])
def test_positions_in_other_forms(given, name, options):
    table = RESULTS[["gene"]].assign(**{name: RESULTS["stat"].rank(**options)})
    with pytest.raises(sw.InputError, match="Which end is the top"):
        sw.prerank(given(table[RESULTS["baseMean"] > 100 * (name == "rank")]), SETS)


@pytest.mark.filterwarnings("ignore:.*are tied")
def test_a_sorted_frame_of_entrez_ids_without_a_header():
    path, sets = CASES / "entrez_no_header.rnk", CASES / "entrez_sets.gmt"
    frame = pd.read_csv(path, sep="\t", header=None).sort_values(1)
    assert_close(sw.prerank(frame, sets), sw.prerank(path, sets))


@pytest.mark.filterwarnings("ignore:.*are tied")
def test_p_values_rounded_to_nought_are_restored(given):
    table = RESULTS.drop(columns="stat")
    table["pvalue"] = 2 * stats.norm.sf((table["log2FoldChange"] / table["lfcSE"]).abs())
    is_nought = (table["pvalue"] < 0.0005).to_numpy()
    rounded, exact = sw.read_ranking(given(table.round({"pvalue": 3}))), sw.read_ranking(table)
    assert is_nought.any()
    assert np.allclose(rounded[is_nought], exact[is_nought])


def test_a_test_against_a_least_change_keeps_its_noise():
    beyond = (RESULTS["log2FoldChange"].abs() - 0.5).clip(lower=0) / RESULTS["lfcSE"]
    table = RESULTS.assign(stat=beyond * np.sign(RESULTS["stat"]), pvalue=2 * stats.norm.sf(beyond))
    found, expected = (sw.read_ranking(one).attrs["noise"]["by_band"] for one in (table, RESULTS))
    assert found == pytest.approx(expected, rel=1e-3)
    assert sw.read_ranking(table.drop(columns="lfcSE")).attrs["noise"]["by_band"] is None


def test_mann_whitneys_u_is_never_a_score(given):
    table = pd.DataFrame(
        {
            "feature": RESULTS["gene"],
            "logFC": RESULTS["log2FoldChange"],
            "statistic": 5000 + 400 * RESULTS["stat"],
            "pval": RESULTS["pvalue"],
        }
    )
    for source in (table, table.assign(auc=0.5, pct_in=40.0, pct_out=30.0, group="B")):
        scores = sw.read_ranking(given(source))
        assert stats.spearmanr(scores, RESULTS["stat"]).statistic > 0.999


def test_seurats_avg_diff_parts_up_from_down(given):
    table = RESULTS[["gene", "pvalue", "log2FoldChange"]].set_axis(
        ["gene", "p_val", "avg_diff"], axis=1
    )
    result = sw.ora(given(table.assign(**{"pct.1": 0.5, "pct.2": 0.4})), SETS)
    assert set(result.group_names) == {"up", "down"}


def test_negatives_in_brackets(given):
    bracketed = RESULTS.map(lambda x: f"({-x})" if isinstance(x, float) and x < 0 else x)
    for analysis in (sw.ora, sw.prerank):
        assert_close(analysis(given(bracketed), SETS), analysis(RESULTS, SETS))


def test_genes_that_share_a_tiny_change_are_no_cut():
    scores = np.r_[
        np.linspace(-4, -0.01, 200), np.linspace(0.01, 4, 200), np.linspace(4e-5, 5e-5, 40)
    ]
    table = pd.DataFrame(
        {"stat": scores, "pvalue": 2 * stats.norm.sf(abs(scores))}, made_up.genes(440)
    )
    table = table.assign(log2FoldChange=scores, padj=table["pvalue"])
    assert len(sw.ora(table, {"low": made_up.genes(30)}, correlation="none").table)


def test_a_halving_written_as_minus_two_is_no_cut(given):
    folds = RESULTS["log2FoldChange"]
    table = pd.DataFrame({"gene": RESULTS["gene"], "FC": np.sign(folds) * 2 ** folds.abs()})
    assert np.allclose(sw.read_ranking(given(table)), folds)


def test_a_statistic_against_its_fold_changes_is_refused(given):
    with pytest.raises(sw.InputError, match="opposite signs"):
        sw.prerank(given(RESULTS.assign(stat=-RESULTS["stat"])), SETS)


def test_p_values_written_as_bounds_are_never_passed_over(given):
    bounds = RESULTS["pvalue"].map(lambda p: ">0.05" if p > 0.05 else f"{p:.3f}")
    with pytest.raises(sw.InputError, match=r"'>0\.05' is not a number"):
        sw.ora(given(RESULTS[["gene"]].assign(pvalue=bounds)), SETS, background=RESULTS["gene"])


# ---- Sets


@pytest.mark.parametrize("spell", [str.title, lambda gene: gene])
def test_each_source_is_matched_alone(tmp_path, spell):
    hallmarks = sw.read_gene_sets("hallmark")
    genes = sorted(hallmarks.genes)
    scores = pd.Series(np.random.default_rng(0).normal(size=len(genes)), list(map(spell, genes)))
    own = sw.GeneSets(made_up.random_sets([gene.title() for gene in genes], 12))
    own.write_gmt(path := tmp_path / "own.gmt")
    for both in (["hallmark", path], own.merge(hallmarks)):
        together = sw.prerank(scores, both).table
        for alone in (sw.prerank(scores, one).table for one in (path, "hallmark")):
            assert np.allclose(together.loc[alone.index, ["size", "es"]], alone[["size", "es"]])


def test_a_table_of_terms_genes_and_names(given):
    sets = sw.read_gene_sets(given("term_gene_name.csv"))
    assert sets.sizes.tolist() == [20] * 8
    assert sets.descriptions["map00000"] == "Pathway planted_up"


@pytest.mark.parametrize(
    ("case", "column", "some"),
    [
        ("gene_process_function.csv", "bp", {"process 0"}),
        ("made_up.emapper.annotations", "GOs", {"GO:0000001", "GO:0008150"}),
        ("made_up.emapper.annotations", "KEGG_Pathway", {"ko00000", "map00000"}),
    ],
)
def test_several_columns_of_terms_need_one_picked(given, case, column, some):
    source = given(case, skiprows=3 * ("emapper" in case))
    with pytest.raises(sw.InputError, match="set_column="):
        sw.read_gene_sets(source)
    sets = sw.read_gene_sets(source, set_column=column)
    assert all("g000" in sets[name] for name in some)
    assert not any("," in name or name in ("NA", "-") for name in sets)
    assert "some protein" not in sets.descriptions.values()


def test_a_gaf_meets_its_database_ids(write):
    hits, gaf = CASES / "database_ids.txt", CASES / "made_up.gaf"
    every_id = [f"X{gene}" for gene in RESULTS["gene"]]
    for background in ("annotated", every_id):
        expected = sw.ora(hits, sw.read_gene_sets(gaf, gene_column="id"), background=background)
        assert_close(sw.ora(hits, gaf, background=background), expected)
    line = gaf.read_text().splitlines()[1].replace("G000S", "both")
    more = write("more.gaf", gaf.read_text() + line.replace("protein", "protein_complex") + "\n")
    assert "both" not in sw.read_gene_sets(more).genes


# ---- Matrices and sheets


DEPTHS = np.array([3, 2.5, 3, 1, 1.2, 1])
OF_COUNTS = {
    "logs": lambda counts: np.log2(counts + 1).round(3),
    "panel": lambda counts: counts[counts.min(axis=1) > 20][:800],
}


@pytest.mark.parametrize("form", OF_COUNTS)
def test_depth_is_never_taken_for_change(given, form):
    values = OF_COUNTS[form](counted(hallmark_counts(), DEPTHS))
    source = given(values.rename_axis("gene").reset_index())
    result = sw.enrich(source, LABELS, "hallmark", min_size=5)
    assert (result.genes["p_adjusted"] < 0.05).mean() < 0.01
    assert "were aligned" in result.methods
    for refusing in (lambda: sw.gsea(source, LABELS, "hallmark"), lambda: sw.srvs(source, LABELS)):
        with pytest.raises(sw.InputError, match="as if their depths differed"):
            refusing()


@pytest.mark.parametrize("wild", [999, -999])
def test_one_wild_value_among_logs_is_an_error(given, wild):
    values = made_up.noise(400, 6)
    values.loc["G7", "s2"] = wild
    with pytest.raises(sw.InputError, match=f"'G7' has {wild} in 's2'"):
        sw.enrich(given(values.reset_index(names="gene")), LABELS, {"a": made_up.genes(20)})


@pytest.mark.parametrize("count", [40, 99, 100])
def test_few_cells_are_cells_too(count):
    random = np.random.default_rng(0)
    means = random.lognormal(-2, 1.5, (2000, 1))
    cells = pd.DataFrame(random.poisson(means, (2000, count)), made_up.genes(2000))
    result = sw.score_samples(cells, {"a": made_up.genes(160)}, method="zscore")
    assert "Each cell's counts were scaled" in result.methods


@pytest.mark.parametrize(
    ("case", "samples"),
    [
        ("flag_column_matrix.tsv", [f"s{n}" for n in range(6)]),
        ("silac_proteinGroups.txt", ["L E1", "H E1", "L E2", "H E2"]),
    ],
)
def test_columns_that_are_no_samples(given, case, samples):
    assert list(sw.read_expression(given(case))) == samples


@pytest.mark.parametrize("column", ["GI", "N.Sequences"])
def test_numbers_that_describe_a_gene(given, column):
    table = made_up.noise(60, 4).reset_index(names="gene").assign(**{column: range(60)})
    assert column not in sw.read_expression(given(table))


def test_maxquants_decoys_are_left_out(given):
    table = pd.read_csv(CASES / "silac_proteinGroups.txt", sep="\t").drop(columns="Reverse")
    table["Decoy"] = ["+"] + [""] * (len(table) - 1)
    assert "g000" not in sw.read_expression(given(table)).index


def test_a_sheet_without_a_header():
    path = CASES / "sheet_no_header.csv"
    assert len(sw.read_labels(path)) == 6
    for sheet in (path, pd.read_csv(path, header=None)):
        assert sw.read_study(COUNTS, sheet).labels.value_counts().tolist() == [3, 3]
    with pytest.raises(sw.InputError, match="first row"):
        sw.read_study(COUNTS, pd.read_csv(path))


@pytest.mark.parametrize("key", ["id", "Run", "library"])
def test_names_that_repeat_are_never_matched_by_position(given, key):
    sheet = pd.DataFrame({key: [f"s{n}" for n in range(6)], "arm": LABELS})[::-1]
    for rows in ([0, 0, 2, 3, 4, 5], [*range(6)] * 2):
        repeating = given(sheet.iloc[rows].reset_index(drop=True))
        assert (
            sw.enrich(COUNTS, repeating, SETS, label_column="arm").table.at["planted_up", "es"] > 0
        )


def test_lanes_are_no_replicates(given):
    study = given("lanes_counts.csv"), given("lanes_samples.csv"), SETS
    with pytest.raises(sw.InputError, match="replicates='sample'"):
        sw.enrich(*study, label_column="group")
    lanes = pd.read_csv(CASES / "lanes_counts.csv", index_col=0)
    classes = pd.read_csv(CASES / "lanes_samples.csv").groupby("sample")["group"].first()
    expected = sw.enrich(
        lanes.T.groupby(lambda run: run[:2]).sum().T, classes, SETS, scale="counts"
    )
    assert_close(sw.enrich(*study, label_column="group", replicates="sample"), expected)


def test_cell_types_one_and_one_point_nought(given):
    names = [f"c{n}" for n in range(240)]
    cells = pd.DataFrame(np.random.default_rng(0).poisson(5, (100, 240)), made_up.genes(100), names)
    sheet = pd.DataFrame({"cell": names, "donor": list("abcdef") * 40, "arm": list("xy") * 120})
    sheet["type"] = ["1"] * 120 + ["1.0"] * 120
    options = {"label_column": "arm", "replicates": "donor", "by": "type"}
    result = sw.enrich(cells, given(sheet), {"a": made_up.genes(20)}, **options)
    assert result.group_names == ("1", "1.0")


@pytest.mark.parametrize(
    "control",
    [
        "DMSO",
        "mock",
        "PBS",
        "Healthy",
        "sham",
        "placebo",
        "uninfected",
        "day 0",
        "siCtrl",
        "shScr",
        "DMSO control",
    ],
)
def test_a_control_is_the_reference(control):
    for other in ("ABC", "zinc"):
        result = sw.enrich(COUNTS, [other] * 3 + [control] * 3, SETS)
        assert result.table.at["planted_up", "es"] > 0


def test_of_two_controls_the_surer_is_the_reference():
    assert sw.enrich(COUNTS, ["DMSO"] * 3 + ["WT"] * 3, SETS).table.at["planted_up", "es"] > 0
    with pytest.raises(sw.InputError, match="contrast="):
        sw.enrich(COUNTS, ["DMSO"] * 3 + ["mock"] * 3, SETS)


def test_messages_name_the_real_cause():
    with pytest.raises(sw.InputError, match="list is empty"):
        sw.ora([], SETS)
    with pytest.raises(sw.InputError, match="For a dict of sets"):
        sw.read_gene_sets({"a": ["g000"]})
    ratios = pd.Series(["1.5", "2", "#DIV/0!", "3", "4", "2.5"], name="ratio")
    with pytest.raises(sw.InputError, match="'ratio' has numbers, but also '#DIV/0!'"):
        sw.enrich(COUNTS, LABELS, SETS, covariates=ratios)

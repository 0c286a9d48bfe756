"""What pipelines hand over: a file for each sample, R's objects, and nf-core's tables."""

import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import made_up
import setwise as sw
from setwise.cli.main import main

STORED = Path(__file__).parents[1] / "stored/pipelines"
NAMES = [f"{kind}_{number}" for kind in ("wt", "ko") for number in (1, 2, 3, 10)]
SHEET = pd.DataFrame(
    {"genotype": np.repeat(["wt", "ko"], 4), "drug": ["none", "dex"] * 4, "run": list("xxyy") * 2},
    pd.Index(NAMES, name="sample"),
)
_random = np.random.default_rng(0)
_means = np.exp(_random.normal(4, 1.5, (400, 1)) + _random.normal(0, 0.1, (400, 8)))
_means[:30, 4:] *= 3
_means[30:60, 1::2] *= 3
COUNTS = pd.DataFrame(_random.poisson(_means), made_up.genes(400), NAMES)
SETS = {"of ko": made_up.genes(30), "of dex": made_up.genes(60)[30:]}
SETS |= made_up.random_sets(made_up.genes(400), 5)


def lines(*columns):
    return "".join("\t".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def star(counts, strand="reverse"):
    other, same = counts // 20, counts
    columns = {
        "reverse": (counts + other, other, same),
        "forward": (counts + other, same, other),
        "unstranded": (counts, counts // 2, counts - counts // 2),
    }[strand]
    summary = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
    return lines(summary, [9] * 4, [10**8] * 4, [9] * 4) + lines(counts.index, *columns)


def header(text, *columns):
    return text.replace(" ", "\t") + "\n" + lines(*columns)


ONES = [1] * 400
TOOLS = {
    "{}.htseq.txt": lambda own: lines(own.index, own) + "__no_feature\t7\n__ambiguous\t0\n",
    "{}_counts.tsv": lambda own: header("gene count", own.index, own),
    "{}/ReadsPerGene.out.tab": star,
    "star/{}_ReadsPerGene.out.tab": lambda own: star(own, "forward"),
    "{}.ReadsPerGene.out.tab": lambda own: star(own, "unstranded"),
    "{}.featureCounts.txt": lambda own: (
        "# Program:featureCounts v2\n"
        + header("Geneid Chr Start End Strand Length x.bam", own.index, *[ONES] * 5, own)
    ),
    "{}.genes.results": lambda own: header(
        "gene_id transcript_id(s) length effective_length expected_count TPM FPKM",
        *(own.index, ONES, ONES, ONES, own * 1.0, ONES, ONES),
    ),
    "GSM7_{}_raw.txt": lambda own: lines(own.index, own),
}


def written(folder, pattern="{}.htseq.txt"):
    paths = [folder / pattern.format(name) for name in NAMES]
    for path, name in zip(paths, NAMES, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(TOOLS[pattern](COUNTS[name]))
    return paths


@pytest.mark.parametrize("pattern", TOOLS)
def test_a_file_for_each_sample_gives_the_matrix(pattern, tmp_path):
    paths = written(tmp_path, pattern)
    SHEET.to_csv(tmp_path / "samples.csv")
    (tmp_path / "README.txt").write_text("Counts of the first run.\nAsk the facility for more.\n")
    for source in tmp_path, paths:
        study = sw.read_study(source, tmp_path / "samples.csv", label_column="genotype")
        pd.testing.assert_frame_equal(
            study.expression[NAMES],
            COUNTS,
            check_dtype=False,
            check_names=False,
            check_index_type=False,
            check_column_type=False,
        )


def test_files_saved_again_give_the_same_matrix(tmp_path):
    first, second, third, *_ = written(tmp_path)
    expected = sw.read_expression(tmp_path)
    first.with_suffix(".txt.gz").write_bytes(gzip.compress(first.read_bytes()))
    first.unlink()
    second.write_text(second.read_text().replace("\n", "\r\n"), "utf-16")
    third.write_text("".join(third.read_text().splitlines(keepends=True)[::-1]))
    made_up.assert_same(sw.read_expression(tmp_path), expected)


@pytest.mark.parametrize("place", [0, 4])
@pytest.mark.parametrize("kept", [0, 3, 900, 901, 902, 903, -2])
@pytest.mark.parametrize(
    "pattern", ["{}/ReadsPerGene.out.tab", "{}.featureCounts.txt", "{}_counts.tsv"]
)
def test_a_file_that_is_cut_off_is_named(pattern, kept, place, tmp_path):
    path = written(tmp_path, pattern)[place]
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(sw.InputError, match=NAMES[place]):
        sw.read_expression(tmp_path)
    assert len(sw.read_study(tmp_path, SHEET["drug"], exclude=NAMES[place]).labels) == 7


def test_a_missing_file_is_named(tmp_path):
    written(tmp_path)[2].unlink()
    with pytest.raises(sw.InputError, match=r"no counts were found.*exclude=\['wt_3'\]"):
        sw.enrich(tmp_path, SHEET["genotype"], SETS)
    assert len(sw.enrich(tmp_path, SHEET["genotype"], SETS, exclude="wt_3").labels) == 7


@pytest.mark.parametrize("text", ["Counts.\n", "Counted in\t2026\nby lane\t2\n"])
def test_a_readme_is_no_sample(text, tmp_path):
    written(tmp_path)
    (tmp_path / "README.txt").write_text(text)
    study = sw.read_study(tmp_path, SHEET, label_column="drug")
    assert sorted(study.labels.index) == sorted(NAMES)


def test_no_output_replaces_a_samples_file(tmp_path):
    path = written(tmp_path)[0]
    with pytest.raises(sw.InputError, match="one of the inputs"):
        sw.enrich(tmp_path, SHEET["genotype"], SETS).to_html(path)


@pytest.mark.parametrize("tool", ["salmon", "kallisto", "RSEM"])
def test_transcripts_become_genes_as_in_tximport(tool, tmp_path):
    estimates = pd.read_csv(STORED / "transcripts.csv")
    name, columns = {
        "salmon": ("{}/quant.sf", "Name Length EffectiveLength TPM NumReads"),
        "kallisto": ("{}/abundance.tsv", "target_id length eff_length tpm est_counts"),
        "RSEM": ("{}.isoforms.results", "transcript_id length effective_length TPM expected_count"),
    }[tool]
    for sample, own in estimates.groupby("sample"):
        (path := tmp_path / name.format(sample)).parent.mkdir(exist_ok=True)
        table = own.drop(columns=["sample", "gene"]).set_axis(columns.split(), axis=1)
        table.to_csv(path, sep="\t", index=False)
    with pytest.raises(sw.InputError, match="id_map="):
        sw.read_expression(tmp_path)
    pairs = (
        estimates[["Name", "gene"]].drop_duplicates().set_axis(["transcript_id", "gene_id"], axis=1)
    )
    expected = pd.read_csv(STORED / "tximport.csv", index_col=0)
    np.testing.assert_allclose(sw.read_expression(tmp_path, id_map=pairs), expected)
    np.testing.assert_allclose(
        sw.read_study(tmp_path, list("aab"), id_map=pairs).expression, expected
    )
    pairs.to_csv(tmp_path / "tx2gene.tsv", sep="\t", index=False, header=False)
    np.testing.assert_allclose(sw.read_expression(tmp_path), expected)
    with pytest.raises(sw.InputError, match="Is the map cut off"):
        sw.read_expression(tmp_path, id_map=pairs[: len(pairs) // 4])


@pytest.mark.parametrize("name", ["matrix", "frame", "column", "dgelist", "experiment", "ranged"])
def test_rs_objects_give_their_counts(name):
    expected = sw.read_expression(STORED / "counts.csv")
    made_up.assert_same(sw.read_expression(STORED / f"{name}.rds"), expected)


@pytest.mark.parametrize("name", ["dgelist", "experiment", "ranged"])
def test_rs_objects_describe_their_samples(name):
    study = sw.read_study(STORED / f"{name}.rds", label_column="group", covariates="age")
    assert study.labels.tolist() == ["ko", "wt"] * 3
    assert study.covariates["age"].tolist() == [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]
    assert sw.read_samples(STORED / f"{name}.rds").columns.tolist() == ["group", "age"]


def test_other_objects_and_assays_are_refused_by_name(write):
    assert sw.read_expression(STORED / "experiment.rds", layer="tpm").max().max() < 15
    with pytest.raises(sw.InputError, match="'tpm', 'counts'"):
        sw.read_expression(STORED / "experiment.rds", layer="vst")
    cut = write("cut.rds", gzip.decompress((STORED / "dgelist.rds").read_bytes())[:300])
    for path in STORED / "other.rds", cut:
        with pytest.raises(sw.InputError, match=rf"{path.name}.*DGEList"):
            sw.read_expression(path)


CONTRASTS = """id,variable,reference,target,blocking,exclude_samples_col,exclude_samples_values
ko_effect,genotype,wt,ko,run;drug,,
dex_effect,drug,none,dex,genotype,,
dex_in_ko,drug,none,dex,,genotype,wt
"""


def test_each_contrast_of_a_file_has_its_own_model(write):
    result = sw.enrich(COUNTS, SHEET, SETS, contrast=write("contrasts.csv", CONTRASTS))
    alone = {
        "ko_effect": {"label_column": "genotype", "blocks": "run", "covariates": "drug"},
        "dex_effect": {"label_column": "drug", "blocks": "genotype", "contrast": ("dex", "none")},
        "dex_in_ko": {"label_column": "drug", "exclude": NAMES[:4], "contrast": ("dex", "none")},
    }
    assert result.group_names == tuple(alone)
    for name, options in alone.items():
        made_up.assert_same(result.table.loc[name], sw.enrich(COUNTS, SHEET, SETS, **options).table)
    assert "ko_effect has 1 significant set: of ko (higher in ko)." in result.finding
    assert (
        "share 1 set: of dex (dex_effect: higher in dex; dex_in_ko: higher in dex)"
        in result.finding
    )
    assert "For ko_effect: The model was adjusted for run, drug." in result.methods


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("target", "aim", "variable, reference, target"),
        ("wt,ko", "wt,", "line 2, column 'target' is empty"),
        ("wt,ko", "wt,KO2", "'KO2', which is no class"),
        ("run;", "lane;", "no column 'lane'"),
        ("dex_in_ko", "ko_effect", "'ko_effect' twice"),
        ("genotype,wt\n", "genotype,WT\n", "excludes 'WT', but the column 'genotype' has"),
    ],
)
def test_a_wrong_file_of_contrasts_is_refused(old, new, message, write):
    with pytest.raises(sw.InputError, match=message):
        sw.enrich(COUNTS, SHEET, SETS, contrast=write("contrasts.csv", CONTRASTS.replace(old, new)))


def test_numbered_patients_are_blocks_of_a_contrast():
    counts = pd.DataFrame(_random.poisson(50, (400, 24)), COUNTS.index).add_prefix("s")
    sheet = pd.DataFrame({"drug": ["a", "b"] * 12, "patient": np.arange(24) // 2}, counts.columns)
    row = {"variable": "drug", "reference": "a", "target": "b", "blocking": "patient"}
    assert (
        sw.enrich(counts, sheet, SETS, contrast=pd.DataFrame([row])).params["blocks"] == "patient"
    )


@pytest.fixture
def run_of_nf_core(tmp_path):
    """Its counts are estimates, and its sheet has a row for each lane."""
    table = (COUNTS * 1.01).assign(gene_name=COUNTS.index).set_axis([f"ID{n}" for n in range(400)])
    for aligner, factor in ("salmon", 0), ("star_salmon", 1):
        (folder := tmp_path / "results" / aligner / "wt_1").mkdir(parents=True)
        (folder / "quant.sf").write_text("Name\tLength\n")
        own = pd.concat([table["gene_name"], table[NAMES] * factor], axis=1).rename_axis("gene_id")
        own.to_csv(folder.parent / "salmon.merged.gene_counts_length_scaled.tsv", sep="\t")
        own[:9].to_csv(folder.parent / "salmon.merged.gene_counts.tsv", sep="\t")
    lanes = SHEET.loc[NAMES * 2].assign(fastq_1=[f"/data/{n}.fq.gz" for n in range(16)])
    lanes.to_csv(tmp_path / "samplesheet.csv")
    (tmp_path / "contrasts.csv").write_text(CONTRASTS)
    sw.GeneSets(SETS).write_gmt(tmp_path / "sets.gmt")
    return tmp_path


def test_one_command_takes_a_run_to_a_report_and_a_workbook(run_of_nf_core, monkeypatch):
    monkeypatch.chdir(run_of_nf_core)
    words = "enrich results samplesheet.csv sets.gmt --contrast contrasts.csv --out out --workbook"
    assert CliRunner().invoke(main, words.split(), catch_exceptions=False).exit_code == 0
    result, book = sw.load("out"), openpyxl.load_workbook("out/result.xlsx")
    assert book.sheetnames[:5] == ["summary", *result.group_names, "genes ko_effect"]
    assert [cell.value for cell in book["genes dex_effect"][1]][:3] == [
        "gene",
        "symbol",
        "log_fold_change",
    ]
    assert book["ko_effect"].auto_filter.ref.startswith("A1:")
    assert [cell.value for cell in book["ko_effect"][2]][:3] == ["of ko", "of ko", "higher in ko"]
    assert {"p_adjusted", "nes", "log_fold_change"} <= {cell.value for cell in book["legend"]["A"]}
    for text in result.methods, Path("out/report.html").read_text("utf-8"):
        assert "4 samples of ko (ko_1, ko_10, ko_2, ko_3)" in text
        assert f"setwise {sw.__version__}" in text
        assert "samplesheet.csv" in text
        assert "star_salmon/salmon.merged.gene_counts_length_scaled.tsv" in text
        assert str(run_of_nf_core) not in text


def test_tables_by_gene_keep_their_ids_and_gain_symbols(run_of_nf_core):
    study = run_of_nf_core / "results", SHEET["genotype"]
    result = sw.enrich(*study, SETS)
    for table in result.genes, sw.rank_genes(*study, null="rotation").table:
        assert ("ID" + table["symbol"].str[1:] == table.index).all()
    assert (
        len(result.plot("of ko", kind="volcano").lines[1].get_xdata())
        == result.table.at["of ko", "size"]
    )

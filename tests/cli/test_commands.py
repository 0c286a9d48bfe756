import inspect
import io
import signal
import subprocess
import sys
from pathlib import Path

import anndata
import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import made_up
import setwise as sw
from setwise.cli.main import main
from setwise.cli.wording import for_the_command_line


def run(line, code=0):
    outcome = CliRunner().invoke(main, line, catch_exceptions=False)
    assert outcome.exit_code == code, outcome.stderr
    return outcome


def printed(line):
    return pd.read_csv(io.StringIO(run(line).stdout), sep="\t", index_col=0)


@pytest.fixture
def files(study, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expression, labels, sets = study
    array, id_map = made_up.probes()
    sheet = pd.DataFrame(
        {"group": labels, "age": np.arange(20) % 7, "sex": list("mmf" * 7)[:20], "day": [1, 2] * 10}
    )
    tables = {
        "x": expression,
        "sheet": sheet,
        "labels": labels,
        "array": array,
        "map": id_map.rename("gene").rename_axis("probe"),
    }
    tables |= {
        "ranks": expression.iloc[:, :2] - 8,
        "texts": made_up.documents().rename("text"),
        "counts": np.exp(expression).round(),
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.tsv", sep="\t")
    made_up.relations().to_csv("known.tsv", sep="\t", index=False)
    sw.GeneSets(sets).write_gmt("sets.gmt")
    model.save("model")
    for name, count in [("hits", 25), ("all", 400)]:
        (tmp_path / f"{name}.txt").write_text("\n".join(made_up.genes(count)))
    return sheet


def test_the_command_gives_the_functions_table(files, study):
    expected = sw.gsea(
        *study, contrast=("b", "a"), blocks=files["day"], covariates=files[["age", "sex"]], seed=3
    )
    options = "--label-column group --contrast b a --blocks day --covariates age,sex --seed 3"
    assert printed(f"gsea x.tsv sheet.tsv sets.gmt {options}")["nes"].to_dict() == pytest.approx(
        expected.table["nes"].to_dict(), rel=1e-12
    )


@pytest.mark.parametrize(
    ("line", "first_row", "column"),
    [
        ("max-es x.tsv labels.tsv sets.gmt sets.gmt --contrast b a", "down", "fwer"),
        ("prerank ranks.tsv sets.gmt --each-column", "s0", "log2_error"),
        ("ora hits.txt sets.gmt --background all.txt", "up", "odds_ratio"),
        ("rank-genes x.tsv labels.tsv --metric sam", "G", "fdr"),
        ("score-samples x.tsv sets.gmt --method aucell", "up", "s19"),
        (
            "coregulated-core array.tsv hits.txt --id-map map.tsv --id-map-columns probe gene",
            "G",
            "in_core",
        ),
        ("cohesion sets.gmt model --background model --match-literature", ("up", "down"), "lpv"),
        (
            "probe-quality array.tsv map.tsv model --gold hits.txt --windows 10,20",
            "G",
            "recall",
        ),
        ("srvs x.tsv labels.tsv --candidates hits.txt --solver homotopy", "G", "frequency"),
        (
            "validate-biomarkers x.tsv labels.tsv --rank-by t --rank-by srvs --folds 3",
            "t",
            "accuracy",
        ),
        (
            "biomarker-study x.tsv labels.tsv --relations known.tsv --entity asthma",
            "G",
            "rscore",
        ),
        ("rscore known.tsv asthma", "G", "rscore"),
        ("subnetwork-enrichment hits.txt known.tsv --background all.txt", "asthma", "overlap"),
        ("relations-between hits.txt all.txt known.tsv", "G", "references"),
        ("collapse array.tsv map.tsv --how mean", "G", "s0"),
        ("normalize-counts counts.tsv", "G0", "s0"),
        ("scale-to-reference x.tsv", "G0", "s0"),
        ("filter-expressed x.tsv --level 9", "G0", "s0"),
        ("nearest-genes model G0", "G", "similarity"),
        ("shared-terms model hits.txt", "topic0", "score"),
    ],
    ids=lambda value: str(value).split()[0],
)
def test_each_analysis_prints_its_table(files, line, first_row, column):
    table = printed(line)
    assert table.index[0].startswith(first_row)
    assert column in table


def test_commands_feed_each_other(files, tmp_path):
    outcome = run("gsea x.tsv labels.tsv sets.gmt --out result --quiet")
    assert (outcome.stderr, "strongest is" in outcome.stdout) == ("", True)
    plots = {"bar.png", "dot.png", "map.png", "running_sum.png"}
    assert {file.name for file in (tmp_path / "result").iterdir()} == {
        "result.setwise",
        "table.tsv",
        "themes.tsv",
        "report.html",
        *plots,
    }
    assert "explained" in printed("explain-overlap result x.tsv")
    run("plot result up down --to sums.pdf")
    assert (tmp_path / "sums.pdf").read_bytes().startswith(b"%PDF")
    run("export result --xlsx result.xlsx --broad broad")
    assert set(printed("read-broad broad").index) == set(sw.load("result").table.index)
    run("score-samples x.tsv sets.gmt --out scores")
    assert len(printed("regress-trait scores sheet.tsv --label-column age --covariates sex")) == 14
    run("atlas-sets x.tsv --grid 2 2 --out atlas.gmt")
    assert len(sw.read_gene_sets("atlas.gmt")) == 4
    run("build-model documents texts.tsv --concepts 30 --out new.model")
    run("probe-quality array.tsv map.tsv new.model --genes hits.txt --windows 20 --out probes")
    assert printed("compare-datasets probes").at["probes", "probes"] == 50
    table = printed("probe-quality array.tsv map.tsv new.model --genes G3 --windows 20")
    assert table["gene"].tolist() == ["G3", "G3"]


def test_contrasts_go_to_one_figure_and_every_plot_has_its_command(files, tmp_path):
    run("enrich x.tsv labels.tsv sets.gmt --contrast a b --contrast b a --out both")
    assert (tmp_path / "both/grid.png").exists()
    assert set(printed("themes both").loc["a vs b", "theme"]) == {"up", "down"}
    run("enrich x.tsv labels.tsv sets.gmt --out one")
    for words, text in [
        ("both --top 3", "b vs a"),
        ("both up --group 'b vs a' --kind volcano", "log2 fold change"),
        ("both 'b vs a' up", "Running sum"),
        ("both --kind samples", "PC1"),
        ("one up --expression x.tsv --annotations sheet.tsv", "sex: f"),
        ("one up --expression x.tsv --kind class_means", "Mean in a"),
        ("one up --expression x.tsv --kind differences", "Share of genes"),
    ]:
        run(f"plot {words} --to plot.svg")
        assert text in (tmp_path / "plot.svg").read_text("utf-8")
    assert printed("select both up --group 'b vs a'")["set"].tolist() == ["up"]
    assert "--expression" in run("plot one up --kind leading_edge --to plot.svg", code=2).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gsea absent.tsv labels.tsv sets.gmt", "Cannot read absent.tsv"),
        ("gsea x.tsv sets.gmt", "--label-column"),
        (
            "gsea x.tsv sheet.tsv sets.gmt --label-column group --blocks cage",
            "no column 'cage' for --blocks",
        ),
        ("gsea x.tsv labels.tsv sets.gmt --out x.tsv/result", "Cannot write"),
        ("normalize-counts counts.tsv --out counts.tsv", "one of the inputs"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(files, line, message):
    outcome = run(line, code=2)
    assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1)
    assert message in outcome.stderr


def every_command(group=main, depth=1):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from every_command(command, depth + 1)
        else:
            yield command, depth


def test_every_command_has_help_and_an_example_that_parses():
    for command, depth in every_command():
        options = [option for option in command.params if isinstance(option, click.Option)]
        assert all(option.help for option in options), command.name
        words = command.epilog.splitlines()[-1].split()
        assert words[depth] == command.name
        command.make_context(command.name, words[depth + 1 :])


def test_every_analysis_has_a_command():
    functions = {name for name in sw.__all__ if inspect.isfunction(getattr(sw, name))}
    commands = {name.replace("-", "_") for name in main.list_commands(None)}
    assert {name for name in functions - commands if not name.startswith("read_")} == {"load"}


def modules_loaded_by(*words):
    script = (
        "import atexit, sys; from setwise.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    return set(subprocess.check_output([sys.executable, "-c", script, *words], text=True).split())


def test_a_command_is_loaded_only_when_it_is_called():
    assert not modules_loaded_by("--help") & {"pandas", "numpy"}
    loaded = modules_loaded_by("ora", "--help")
    assert "setwise.analyses.enrichment.ora.analysis" in loaded
    assert "setwise.analyses.enrichment.permutation.gsea" not in loaded


def test_from_a_geo_download_to_the_cell_cycle_in_one_command(data):
    series, rest = (
        data / "geo/GSE14520-GPL571_series_matrix.txt.gz",
        f"{data}/sets/hallmark.gmt --id-map {data}/geo/GPL96.txt.gz",
    )
    tissues = sw.read_labels(series, column="tissue")
    tumour, other = (
        tissues[tissues.str.contains("Non-Tumor") == healthy].iloc[0] for healthy in (False, True)
    )
    pooled = printed(f"gsea {series} {rest} --label-column tissue --contrast '{tumour}' '{other}'")
    paired = printed(
        f"gsea {series} {data}/geo/gse14520_samples.tsv {rest} --label-column tissue --blocks"
        " patient"
    )
    for name in ("HALLMARK_E2F_TARGETS", "HALLMARK_G2M_CHECKPOINT"):
        assert (pooled.at[name, "higher_in"], paired.at[name, "higher_in"]) == (tumour, "tumour")
        assert max(pooled.at[name, "p_value"], paired.at[name, "p_value"]) < 0.05


def test_with_a_label_column_every_later_file_holds_sets(files, study):
    expression, labels, sets = study
    anndata.AnnData(expression.T, obs=labels.rename("group").to_frame()).write_h5ad("x.h5ad")
    sw.GeneSets({"extra": list(expression.index[:20])}).write_gmt("more.gmt")
    table = printed("gsea x.h5ad sets.gmt more.gmt --label-column group --permutations 20")
    assert {"extra", next(iter(sets))} <= set(table.index)


def test_a_piped_sheet_gives_labels_and_blocks(files):
    options = "sets.gmt --label-column group --blocks day --permutations 20"
    piped = subprocess.run(
        [sys.executable, "-m", "setwise", "gsea", "x.tsv", "-", *options.split()],
        input=Path("sheet.tsv").read_text(),
        capture_output=True,
        text=True,
        check=True,
    )
    assert piped.stdout == run(f"gsea x.tsv sheet.tsv {options}").stdout


@pytest.mark.parametrize(
    ("python", "command"),
    [
        ("Pick one with score_column=.", "Pick one with --score-column."),
        ("Insist with allow_cut=True.", "Insist with --allow-cut."),
        ("Pick two with contrast=('a', 'b').", "Pick two with --contrast 'a' 'b'."),
        ("No set has from min_size=15 genes.", "No set has from --min-size 15 genes."),
        ("Use normalize_counts first.", "Use setwise normalize-counts first."),
        ("min_size.tsv has 'min_size=2'.", "min_size.tsv has 'min_size=2'."),
    ],
)
def test_messages_use_the_commands_names_but_keep_the_users(python, command):
    options = ["score_column", "allow_cut", "contrast", "min_size"]
    assert for_the_command_line(python, options) == command


def test_ctrl_c_ends_the_command_by_that_signal(files):
    words = "gsea x.tsv - sets.gmt --permutations 100000000 --quiet"
    with subprocess.Popen(
        [sys.executable, "-m", "setwise", *words.split()],
        stdin=subprocess.PIPE,
        # A runner in the background would pass on that it ignores the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stderr=subprocess.PIPE,
    ) as command:
        # More than a pipe holds, so the command is surely reading by the end of it.
        command.stdin.write(b"\n" * 1_000_000)
        command.send_signal(signal.SIGINT)
        assert b"Traceback" not in command.communicate()[1]
    assert command.returncode == -signal.SIGINT


def test_a_misspelt_collection_gets_a_hint(files):
    assert "'hallmark' meant" in run("gsea x.tsv labels.tsv hallmarks", 2).stderr


def test_a_name_too_long_for_a_file_of_sets_gets_a_message(files):
    assert "Cannot read" in run(f"gsea x.tsv labels.tsv {'s' * 300}", 2).stderr

"""A tour of the three methods on the example data."""

from pathlib import Path

import click

import setwise as sw
from setwise import example
from setwise.cli.output import reporting


@click.command(epilog="\b\nExample:\n  setwise demo --out tour")
@click.option(
    "--out", "-o", type=Path, default="setwise-demo", show_default=True, help="The folder to write."
)
def demo(out: Path) -> None:
    """Analyse a small leukaemia study, and write tables, plots and reports."""

    def show(name: str, result: sw.Result) -> None:
        click.echo(f"{result!r}\nReport: {result.save(out / name) / 'report.html'}\n")

    with reporting():
        click.echo("27 ALL against 11 AML samples (Golub et al. 1999), with Gene Ontology sets.\n")
        genes = sw.collapse(example.EXPRESSION, example.PROBES)
        study = genes, sw.read_labels(example.SAMPLES)
        sets, contrast = sw.read_gene_sets(example.SETS), ("AML", "ALL")
        show("gsea", sw.gsea(*study, sets, contrast=contrast))
        show("max_es", sw.max_es(*study, sets, contrast=contrast))
        model = sw.LiteratureModel.from_citations(example.CITATIONS)
        show(
            "cohesion", sw.cohesion(sets, model, background=genes.index, min_size=15, max_size=500)
        )
        show("biomarkers", sw.biomarker_study(*study, sets=sets, contrast=contrast))

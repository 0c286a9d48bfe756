"""A tour of the three methods on the example data."""

from typing import Annotated

import click

import setwise as sw
from setwise import example
from setwise.base.declarations import Help, public
from setwise.base.paths import PathLike, as_path


@public
def demo(
    *, out: Annotated[PathLike, Help("The folder to write.", metavar="FOLDER")] = "setwise-demo"
) -> None:
    """Analyse a small leukaemia study, and write tables, plots and reports."""

    def show(name: str, result: sw.Result) -> None:
        click.echo(f"{result!r}\nReport: {result.save(as_path(out) / name) / 'report.html'}\n")

    click.echo("27 ALL against 11 AML samples (Golub et al. 1999), with Gene Ontology sets.\n")
    genes = sw.collapse(example.EXPRESSION, example.PROBES)
    study = genes, sw.read_labels(example.SAMPLES)
    sets, contrast = sw.read_gene_sets(example.SETS), ("AML", "ALL")
    show("enrich", sw.enrich(*study, sets, contrast=contrast))
    show("gsea", sw.gsea(*study, sets, contrast=contrast))
    show("max_es", sw.max_es(*study, sets, contrast=contrast))
    show("cohesion", sw.cohesion("hallmark", background=genes.index, min_size=15))
    show("biomarkers", sw.biomarker_study(*study, sets=sets, contrast=contrast))

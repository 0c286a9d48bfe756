"""A subcommand for each public function, under the function's own name."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

import setwise as sw
from setwise.cli import arguments, output, saved, signature
from setwise.cli.demo import demo
from setwise.errors import InputError
from setwise.results import folder

#: Each function, with the rest of an example of its command.
_EXAMPLES: dict[Callable[..., Any], str] = {
    sw.gsea: "data.gct labels.cls sets.gmt --contrast NGT DMT --out result",
    sw.max_es: "data.gct labels.cls sets.gmt --contrast NGT DMT --out result",
    sw.prerank: "deseq2.tsv sets.gmt --out result",
    sw.ora: "hits.txt sets.gmt --background measured.txt --out result",
    sw.rank_genes: "data.tsv samples.tsv --label-column tissue --blocks patient --out result",
    sw.score_samples: "cells.h5ad sets.gmt --method aucell --out scores",
    sw.explain_overlap: "result data.gct --out overlap",
    sw.coregulated_core: "atlas.tsv oxphos.txt --out core",
    sw.atlas_sets: "atlas.tsv --grid 6 6 --out clusters.gmt",
    sw.regress_trait: "scores samples.tsv --label-column vo2max --covariates age,sex",
    sw.cohesion: "sets.gmt human.model --background measured.txt --out result",
    sw.probe_quality: "probes.tsv GPL96.txt human.model --gold mitocarta.txt --out result",
    sw.srvs: "data.gct labels.cls --out result",
    sw.validate_biomarkers: "data.gct labels.cls --rank-by srvs --rank-by t --out result",
    sw.biomarker_study: "data.gct labels.cls --relations known.tsv --entity cancer --out result",
    sw.rscore: "known.tsv cancer",
    sw.subnetwork_enrichment: "hits.txt known.tsv --background measured.txt --out result",
    sw.relations_between: "first.txt second.txt known.tsv --out result",
    sw.collapse: "probes.gct hg_u95.chip --how mean --out genes.tsv",
    sw.normalize_counts: "counts.tsv --out logged.tsv",
    sw.scale_to_reference: "data.gct --out scaled.tsv",
    sw.filter_expressed: "data.gct --level 100 --out expressed.tsv",
    sw.fetch_msigdb: "h.all --version 2024.1.Hs --out hallmarks.gmt",
    sw.fetch_enrichr: "KEGG_2021_Human --out kegg.gmt",
    sw.fetch_geo: "GSE14520 --platform GPL571",
    sw.read_broad: "my_analysis.Gsea.1590890274474 --out result",
    saved.compare_datasets: "liver eye",
    saved.nearest_genes: "human.model TP53",
    saved.shared_terms: "human.model genes.txt",
    saved.plot: "result VOXPHOS --to voxphos.pdf",
    saved.export: "result --xlsx result.xlsx --broad for_enrichment_map",
}
_MODEL_EXAMPLES: dict[Callable[..., Any], str] = {
    sw.LiteratureModel.from_medline: "gene2pubmed.gz baseline/ --species human --out human.model",
    sw.LiteratureModel.from_citations: "gene2pubmed.gz --species human --out human.model",
    sw.LiteratureModel.from_documents: "summaries.tsv --out human.model",
    sw.LiteratureModel.from_embeddings: "vectors.tsv --out human.model",
}
#: Where options that several functions share are described.
_DESCRIBING = (sw.gsea, sw.srvs, sw.validate_biomarkers, sw.ora, sw.fetch_msigdb)


def _output_options(function: Callable[..., Any], *, is_folder: bool) -> list[click.Option]:
    options = [click.Option(["--quiet", "-q"], is_flag=True, help="Show no notes and no progress.")]
    if inspect.signature(function).return_annotation not in (None, Path):
        text = "Write to this file instead of stdout."
        if is_folder:
            text = (
                "Save the tables, plots and report here, and print a summary instead of the table."
            )
        place = click.Path(file_okay=not is_folder, dir_okay=is_folder, path_type=Path)
        required = function in _MODEL_EXAMPLES
        text = "The file to save the model to." if required else text
        options.append(click.Option(["--out", "-o"], type=place, required=required, help=text))
    return options


def _command(function: Callable[..., Any], example: str, prefix: str = "") -> click.Command:
    name = function.__name__.removeprefix("from_").replace("_", "-")
    declared = inspect.signature(function)
    returned = declared.return_annotation
    is_folder = isinstance(returned, type) and issubclass(returned, sw.Result)

    def run(quiet: bool, out: Path | None = None, **values: Any) -> None:
        with output.reporting() as warned, ExitStack() as connections:
            given = arguments.given(values)
            if "labels" in values and values.get("sets") == ():
                if "labels" not in given or "label_column" not in given:
                    raise InputError(
                        "Give EXPRESSION LABELS SETS, or leave out LABELS and give --label-column."
                    )
                given["sets"] = given.pop("labels")
            if out:
                arguments.refuse_to_overwrite(out, given)
                if is_folder:
                    folder.check_ahead(out)
            if quiet and "progress" in declared.parameters:
                given["progress"] = False
            outcome = function(**arguments.resolve(given, connections))
            for note in [] if quiet else output.notes_of(outcome):
                if note not in warned:
                    click.echo(note, err=True)
            if outcome is not None:
                output.deliver(outcome, out)

    parameters = [*signature.parameters(function, *_DESCRIBING, *_MODEL_EXAMPLES)]
    if function is sw.prerank:
        text = "Take each column of the table as a ranking of its own."
        parameters.append(click.Option(["--each-column"], is_flag=True, help=text))
    return click.Command(
        name,
        callback=run,
        params=[*parameters, *_output_options(function, is_folder=is_folder)],
        help=signature.summary(function),
        epilog=f"\b\nExample:\n  setwise {prefix}{name} {example}",
    )


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(sw.__version__, prog_name="setwise")
def main() -> None:
    """Find which groups of genes matter. Try `setwise demo`.

    Results go to stdout or to --out, and notes and progress to stderr. The exit code is 0 on
    success, 2 for bad input and 1 for any other failure.
    """


main.add_command(demo)
for _function, _example in _EXAMPLES.items():
    main.add_command(_command(_function, _example))
_builders = [_command(*entry, prefix="build-model ") for entry in _MODEL_EXAMPLES.items()]
main.add_command(_InOrder("build-model", _builders, help="Build a model of the genes' literature."))

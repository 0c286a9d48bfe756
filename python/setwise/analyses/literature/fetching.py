"""A model of NCBI's gene summaries and GeneRIFs, fetched and built once."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from setwise.analyses.call import Call
from setwise.analyses.literature import sources
from setwise.analyses.literature.building import build
from setwise.analyses.literature.model import Concepts, LiteratureModel
from setwise.annotation import downloads, species_files
from setwise.annotation.bundle import Species
from setwise.annotation.species import taxa_of
from setwise.base import options
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.engine.work import Work
from setwise.inputs.fetching import Cache, Refresh, Server
from setwise.inputs.literature.texts import ncbi_documents


@public
def fetch_literature(
    species: Annotated[Species, Help("Whose genes to model: human or mouse.")],
    *,
    concepts: Concepts = 500,
    refresh: Refresh = False,
    cache: Cache = None,
    server: Server = species_files.NCBI_GENE,
    threads: options.Threads = None,
    progress: options.Progress = None,
) -> LiteratureModel:
    """Build a model from NCBI's gene summaries and GeneRIFs, or take it from the cache.

    Its genes are found by symbol or by Entrez id.
    """
    call, work = Call(), Work(threads, progress)
    remotes = {
        "gene_info": species_files.gene_info(f"{server}/DATA/GENE_INFO", species),
        "gene_summary": species_files.gene_summaries(server),
        "generifs": species_files.generifs(server),
    }
    paths: list[Path] = []
    for name, remote in remotes.items():
        path, record = downloads.fetch(remote, cache, refresh=refresh)
        paths.append(path)
        call.digests[name] = record["sha256"]
        call.notes.append(f"Downloaded {record['address']} on {record['downloaded']}.")
    genes, summaries, generifs = paths
    kept = genes.with_name(f"{species}.{concepts}.model")
    with suppress(InputError):
        model = LiteratureModel.load(kept)
        if model.provenance.digests.items() >= call.digests.items():
            return model

    def read() -> sources.Terms:
        documents = ncbi_documents(genes, summaries, generifs, taxa_of(species)[0])
        return sources.of_documents(documents, work)

    model = LiteratureModel(
        **build(call, work, "NCBI's gene summaries and GeneRIFs", read, concepts, species)
    )
    # A damaged model would be taken for someone else's file, which saving does not replace.
    kept.unlink(missing_ok=True)
    model.save(kept)
    return model

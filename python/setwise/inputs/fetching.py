"""Named collections, GO, lists of genes and GEO records, fetched on request."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from setwise.annotation import downloads, species_files
from setwise.annotation.species import find as find_species
from setwise.base.declarations import Help, public
from setwise.base.notes import Notes
from setwise.base.paths import PathLike
from setwise.data.sets import IndexedSets
from setwise.formats.obo import read_obo
from setwise.inputs.sets.files import SetOptions, read_sets
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.sets.terms.choices import EvidenceCodes, TermChoices, WithoutEvidence

Cache = Annotated[
    PathLike | None,
    Help(
        "The folder for downloads, instead of SETWISE_CACHE or the system's place for caches.",
        metavar="FOLDER",
    ),
]
Server = Annotated[str, Help("The address of a mirror.")]
Refresh = Annotated[
    bool, Help("Download the latest release, even if the cache has an earlier one.")
]


@public
def fetch_msigdb(
    collection: Annotated[str, Help('Such as "h.all", "c2.cp.reactome" or "mh.all".')],
    *,
    version: Annotated[str, Help('The release, such as "2024.1.Hs" or "2024.1.Mm".')],
    id_type: Annotated[Literal["symbols", "entrez"], Help("The kind of id.")] = "symbols",
    cache: Cache = None,
    server: Server = downloads.MSIGDB,
) -> GeneSets:
    """Download a collection of one MSigDB release, or take it from the cache."""
    remote = downloads.msigdb(server, collection, version, id_type)
    return _fetch_sets(remote, downloads.read_gmt, cache)


@public
def fetch_enrichr(
    library: Annotated[str, Help('Its name, such as "KEGG_2021_Human".')],
    *,
    cache: Cache = None,
    server: Server = downloads.ENRICHR,
) -> GeneSets:
    """Download an Enrichr library, or take it from the cache.

    Different sets that share a name are numbered from the second on, as in "name (2)".
    """
    return _fetch_sets(downloads.enrichr(server, library), downloads.read_enrichr, cache)


@public
def fetch_go(
    branch: Annotated[
        Literal["bp", "cc", "mf", "all"],
        Help("Biological process (bp), cellular component (cc), molecular function (mf), or all."),
    ],
    *,
    species: Annotated[
        int | str,
        Help(
            'A name such as "mouse", "zebrafish" or "arabidopsis", or the code in the name of a GO'
            ' Consortium file, such as "HORSE".'
        ),
    ] = "human",
    evidence: EvidenceCodes = None,
    without_evidence: WithoutEvidence = None,
    gene_column: Annotated[
        Literal["symbol", "id"], Help("Symbols, or the ids of the species' database or UniProt.")
    ] = "symbol",
    refresh: Refresh = False,
    cache: Cache = None,
    server: Server = species_files.GO,
) -> GeneSets:
    """Download the Gene Ontology and a species' annotations, or take them from the cache.

    Each term has the genes of all the terms that are a kind of it or a part of it.
    """
    gaf, record = downloads.fetch(species_files.gaf(server, species), cache, refresh=refresh)
    obo, obo_record = downloads.fetch(
        species_files.go_basic(server, species), cache, refresh=refresh
    )
    known = find_species(species)
    choices = TermChoices(
        ontology=read_obo(obo),
        evidence=evidence,
        without_evidence=without_evidence,
        species=known.name if known else None,
        branch=None if branch == "all" else branch,
        is_one_species=True,
    )
    notes = Notes()
    sets = read_sets(gaf, SetOptions(gene_column=gene_column, terms=choices), notes)
    source = {
        **record,
        "version": sets.details.source.get("release", record["version"]),
        "ontology_address": obo_record["address"],
        "ontology_sha256": obo_record["sha256"],
        **sets.details.source,
    }
    details = replace(sets.details, source=source, notes=tuple(notes))
    return GeneSets.of(replace(sets, details=details))


@public
def fetch_gene_info(
    species: Annotated[
        int | str,
        Help(
            'A name such as "human", "mouse" or "arabidopsis", or a file\'s place under NCBI\'s'
            ' GENE_INFO, such as "Plants/Zea_mays".'
        ),
    ],
    *,
    refresh: Refresh = False,
    cache: Cache = None,
    server: Server = species_files.GENE_INFO,
) -> Path:
    """Download NCBI's list of a species' genes, or take it from the cache, and return its path.

    As an `id_map`, it turns Ensembl ids, Entrez ids and locus tags into symbols.
    """
    path, _ = downloads.fetch(species_files.gene_info(server, species), cache, refresh=refresh)
    return path


@public
def fetch_geo(
    accession: Annotated[
        str,
        Help(
            "A series (GSE) gives its series matrix, a data set (GDS) its SOFT file, and a"
            " platform (GPL) GEO's annotation table, or else the submitter's."
        ),
    ],
    *,
    platform: Annotated[
        str | None, Help("Which matrix to take of a series that used several platforms.")
    ] = None,
    cache: Cache = None,
    server: Server = downloads.GEO,
) -> Path:
    """Download a GEO record, or take it from the cache, and return its path."""
    path, _ = downloads.fetch(downloads.geo_record(server, accession, platform), cache)
    return path


def _fetch_sets(
    remote: downloads.Remote, read: Callable[[Path], IndexedSets], cache: PathLike | None
) -> GeneSets:
    path, record = downloads.fetch(remote, cache)
    sets = read(path)
    return GeneSets.of(sets.with_details(source=record))

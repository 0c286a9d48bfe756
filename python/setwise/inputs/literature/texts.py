"""The sources of a literature model, from any of their forms."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.base.paths import as_path, is_path
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.formats import gene_texts
from setwise.formats.grids import Grid
from setwise.formats.medline import read_articles
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.literature.citations import read_citations
from setwise.inputs.options import InputOptions
from setwise.inputs.roles import genes as gene_roles
from setwise.inputs.roles import names
from setwise.inputs.roles.evidence import Evidence, interpret

__all__ = [
    "Documents",
    "as_documents",
    "as_embeddings",
    "ncbi_documents",
    "read_articles",
    "read_citations",
    "xml_files",
]


class Documents(NamedTuple):
    #: The gene of each text. One may have several.
    genes: Ids
    texts: Ids
    #: Other ids of the genes, by gene, if the source has any.
    other_ids: pd.Series | None = None


def as_documents(source: Any, notes: Notes) -> Documents:
    if isinstance(source, Mapping | pd.Series):
        by_gene = (source if isinstance(source, pd.Series) else pd.Series(dict(source))).explode()
        genes, texts, other_ids = Documents(ids.clean(by_gene.index), ids.array(by_gene))
    else:
        genes, texts, other_ids = interpret(source, "documents", _documents_in, notes)
    usable = np.array([isinstance(text, str) for text in texts], bool) & (genes != "")
    notes.dropped(genes[~usable], "document", "with no text or no gene")
    if not usable.any():
        raise InputError("There are no documents. Give text by gene.")
    return Documents(genes[usable], texts[usable], other_ids)


def _documents_in(grid: Grid, notes: Notes) -> Documents:
    table = grid.table()
    column = names.first_named(table, "text")
    if column is None:
        raise InputError(f"{table.origin} needs a 'text' column. It has {table.titles()}.")
    key = gene_roles.columns_of_genes(table, None, names.named(table, "gene"), [column])[:1]
    if not key:
        raise gene_roles.no_genes(table)
    genes = gene_roles.read_genes(table, key, Evidence(), notes).ids
    entrez = names.first_named(table, "entrez", besides=key)
    other_ids = None if entrez is None else pd.Series(table.text(entrez), genes)
    return Documents(genes, ids.array(table.cells(column)), other_ids)


def ncbi_documents(gene_info: Path, summaries: Path, generifs: Path, taxon: str) -> Documents:
    """By symbol, the distinct texts on each gene that codes for a protein or has a GeneRIF.

    The other records are mostly regulatory regions, whose summaries are stock sentences.
    """
    texts = dict.fromkeys(gene_texts.generifs(generifs, taxon))
    studied = {gene for gene, _ in texts}
    texts |= dict.fromkeys(gene_texts.summaries(summaries, taxon))
    symbols = pd.Series(
        {
            gene: symbol
            for gene, symbol, kind in gene_texts.rows(gene_info, gene_texts.GENES, taxon)
            if symbol != "NEWENTRY" and (kind == "protein-coding" or gene in studied)
        },
        dtype=object,
    )
    # Genes that share a symbol keep their ids.
    name_of = dict(symbols.mask(symbols.duplicated(keep=False), symbols.index).items())
    kept = [(name_of[gene], text) for gene, text in texts if gene in name_of]
    if not kept:
        raise InputError(f"NCBI's files have no text on the genes of taxon {taxon}.")
    genes, words = map(ids.array, zip(*kept, strict=True))
    return Documents(genes, words, pd.Series(list(name_of), list(name_of.values())))


def as_embeddings(source: Any, notes: Notes) -> Matrix:
    if isinstance(source, Mapping):
        source = pd.DataFrame(list(source.values()), index=ids.array(source))
    return as_expression(source, InputOptions(), notes)


def xml_files(files: object) -> list[Path]:
    """Files in the order given; a folder's in the order of their names, which is PubMed's."""
    given = files if isinstance(files, Iterable) and not is_path(files) else [files]
    paths = []
    for path in map(as_path, given):
        paths += sorted([*path.glob("*.xml"), *path.glob("*.xml.gz")]) if path.is_dir() else [path]
    return paths

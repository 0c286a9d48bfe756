"""NCBI's gene_info as an id map. Ids of other databases share its one column `dbXrefs`."""

import pandas as pd

from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.id_map import NO_GENE, IdMap
from setwise.formats.table import Table, plain
from setwise.inputs.roles.evidence import Evidence

#: Kinds of id that cannot be mistaken for each other, so that one map can hold them all.
#: Ensembl calls the genes of flies and worms by FlyBase's and WormBase's ids.
_USUAL_KINDS = ("Symbol", "GeneID", "Ensembl", "FLYBASE", "WormBase", "LocusTag")
_OTHER_NAMES = {"entrez": "GeneID", "dbxrefs": "Ensembl"}


def is_gene_info(table: Table) -> bool:
    return {"geneid", "symbol", "locustag", "dbxrefs"} <= set(table.keys)


def read_gene_info(
    table: Table, source: str | None, target: str | None, evidence: Evidence, notes: Notes
) -> IdMap:
    by_database = _cross_references(table)
    databases = {plain(name): name for name in by_database}

    def named(kind: str, option: str) -> tuple[str, pd.Series]:
        kind = _OTHER_NAMES.get(plain(kind), kind)
        if database := databases.get(plain(kind)):
            return database, by_database[database]
        try:
            column = table.require(kind, option)
        except InputError as error:
            raise InputError(f"{error} Its dbXrefs have {listed(by_database, 20)}.") from None
        return table.title(column), _present(pd.Series(table.text(column), dtype=object))

    found = (named(k, "source") for k in _USUAL_KINDS if plain(k) in {*databases, *table.keys})
    usual = {kind: values for kind, values in found if len(values)}
    sources = usual if source is None else dict([named(source, "source")])
    if target is None:
        others = {kind: usual[kind] for kind in usual if source is None or kind not in sources}
        target = _likeliest_target(others, evidence)
    target, targets = named(target, "target")
    sources = {kind: values for kind, values in sources.items() if kind != target}
    if not sources:
        raise InputError(f"{table.origin}: source and target must be different kinds of id.")
    notes.append(f"The id map goes from {listed(sources)} to {target!r}.")
    pairs = pd.concat(sources.values()).to_frame("from").join(targets.rename("to"), how="inner")
    return IdMap.of(ids.array(pairs["from"]), ids.array(pairs["to"]), notes)


def _present(values: pd.Series) -> pd.Series:
    """NEWENTRY is the symbol of a record that stands for genes yet to be entered."""
    return values[~values.isin([*NO_GENE, "NEWENTRY"])]


def _cross_references(table: Table) -> dict[str, pd.Series]:
    """Each database's ids, by row. A cell reads "MIM:191170|HGNC:HGNC:11998|Ensembl:ENSG..."."""
    cells = pd.Series(table.text(table.keys.index("dbxrefs")), dtype=object)
    parts = cells.str.split("|").explode().str.extract(r"([^:]+):(.+)").dropna()
    return {str(database): group[1] for database, group in parts.groupby(0, sort=False)}


def _likeliest_target(kinds: dict[str, pd.Series], evidence: Evidence) -> str:
    """The first kind, unless another meets far more of the call's genes."""
    met = {kind: evidence.genes_met(ids.array(values)) for kind, values in kinds.items()}
    first = next(iter(met), "Symbol")
    best = max(met, key=met.__getitem__, default=first)
    return best if met.get(best, 0) > 2 * met.get(first, 0) else first

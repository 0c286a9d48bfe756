"""The folders that the Broad's GSEA writes, and that Cytoscape's EnrichmentMap reads."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from setwise import ids, provenance
from setwise.enrichment.walked import Walked, WalkResult
from setwise.errors import InputError, Notes
from setwise.gene_sets import GeneSets
from setwise.inputs.sets import match_sets
from setwise.io import gmt, writing
from setwise.io.ranking import read_ranking
from setwise.io.sets import read_gene_sets
from setwise.io.table import as_table
from setwise.io.text import PathLike, as_path
from setwise.work import Work

_COLUMNS = {
    "es": "ES",
    "nes": "NES",
    "p_value": "NOM p-val",
    "fdr": "FDR q-val",
    "fwer": "FWER p-val",
}
_WEIGHTS = (1.0, 0.0, 1.5, 2.0)
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BroadResult(WalkResult):
    """A run of the Broad's GSEA, as `read_broad` opens it."""

    kind = "broad"
    title = "A run of the Broad's GSEA"
    effect, significance, drivers = "nes", "fdr", "leading_edge"

    @property
    def methods(self) -> str:
        return (
            "The figures are those of the Broad's GSEA. Running sums and leading edges were worked"
            f" out from its ranking, with the weight ({self.params['weight']:g}) that gives its"
            " scores."
        )


def read_broad(path: PathLike) -> BroadResult:
    """Open the output folder of the Broad's GSEA, to plot it, save it or make a report of it.

    Returns
    -------
    BroadResult
        By set, largest |NES| first: `size es nes p_value fdr fwer peak leading_edge`.
    """
    notes, folder = Notes(), as_path(path)
    reports = [f for f in sorted(folder.glob("gsea_report_for_*")) if f.suffix in (".tsv", ".xls")]
    rankings, collections = (sorted(folder.glob(f"edb/*.{ending}")) for ending in ("rnk", "gmt"))
    if not (reports and rankings and collections):
        raise InputError(
            f"{path} lacks the gsea_report_for_* tables, or edb/ with an RNK and a GMT file."
        )
    table = pd.concat([_read_report(report, notes) for report in reports])
    scores = read_ranking(rankings[0])
    # The Broad's tables have the sets' names in upper case.
    sets = {name.upper(): genes for name, genes in read_gene_sets(collections[0]).items()}
    known = table.index.str.upper().isin(list(sets)) & ~table.index.duplicated()
    notes.dropped(table.index[~known], "set", "not in the run's GMT file")
    named = GeneSets({name: sets[name.upper()] for name in table.index[known]})
    matched = match_sets(named, ids.array(scores.index), (1, len(scores)), notes)
    table = table[known].loc[matched._names]
    runner = Work().runner
    walks = [Walked(scores.to_numpy(copy=True), matched, w, join_ties=False) for w in _WEIGHTS]
    found = [walk.enrichment(runner, "two-sided") for walk in walks]
    best = int(np.argmin([np.nansum(np.abs(es - table["es"])) for es, *_ in found]))
    table.insert(0, "size", matched._sets.sizes())
    table["peak"], table["leading_edge"] = found[best][1:]
    return BroadResult(
        table=table.iloc[np.argsort(-table["nes"].abs().to_numpy(), kind="stable")],
        params=provenance.params({"weight": _WEIGHTS[best]}, sets=named._digest),
        notes=notes,
        sets=walks[best].sets,
        ranking=walks[best].ranking,
    )


def _read_report(path: Path, notes: Notes) -> pd.DataFrame:
    report = as_table(path, "report", notes)
    columns = {}
    for ours, theirs in _COLUMNS.items():
        column = report.require(theirs, "a GSEA report")
        report.columns[column] = ["" if cell == "---" else cell for cell in report.columns[column]]
        columns[ours] = report.numbers(column)
    names = [re.sub(r"^'(?=[=+@-])", "", name) for name in report.text(0)]
    return pd.DataFrame(columns, ids.index(names, "set"))


def write_broad(result: WalkResult, path: PathLike) -> None:
    table, folder = result.table, as_path(path)
    if "nes" not in table or table.index.nlevels > 1 or result.params.get("halves"):
        raise InputError("The Broad's format holds one run of gsea or prerank, without halves.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty, and setwise will not overwrite it.")
    if "fdr" not in table:
        bonferroni = np.minimum(table["p_value"] * len(table), 1)
        table = table.assign(fdr=table["p_adjusted"], fwer=bonferroni)
    classes = [re.sub(r"\W", "_", name)[:60] for name in result.params.get("contrast") or ()]
    classes = classes if len({name.lower() for name in classes}) == 2 else ["na_pos", "na_neg"]
    with writing.staging(folder.parent) as scratch:
        (edb := scratch / "run" / "edb").mkdir(parents=True)
        lines = (f"{gene}\t{score!r}\n" for gene, score in result.ranking.items())
        (edb / "ranking.rnk").write_bytes("".join(lines).encode())
        (edb / "gene_sets.gmt").write_bytes(gmt.format_gmt(result.sets).encode())
        _edb(result, table).write(edb / "results.edb", encoding="UTF-8", xml_declaration=True)
        for name, side in zip(classes, [table["es"] >= 0, table["es"] < 0], strict=True):
            with (edb.parent / f"gsea_report_for_{name}_0.tsv").open("wb") as file:
                writing.write_tsv(_report(table[side], len(result.ranking)), file)
        if folder.exists():
            folder.rmdir()
        edb.parent.rename(folder)


def _rank_at_max(table: pd.DataFrame, genes: int) -> Any:
    """The Broad counts from 0 at the top for a positive score, and from the bottom otherwise."""
    return np.where(table["es"] < 0, genes - table["peak"] + 1, np.maximum(table["peak"] - 1, 0))


def _report(table: pd.DataFrame, genes: int) -> pd.DataFrame:
    report = table[list(_COLUMNS)].rename(columns=_COLUMNS).rename_axis("NAME")
    report.insert(0, "SIZE", table["size"])
    report.insert(0, "GS DETAILS", "")
    report.insert(0, "GS<br> follow link to MSigDB", table.index)
    report["RANK AT MAX"] = _rank_at_max(table, genes)
    tags, depth = table["leading_edge"].map(len) / table["size"], report["RANK AT MAX"] / genes
    signal = tags * (1 - depth) * genes / (genes - table["size"])
    figures = zip(tags, depth, signal, strict=True)
    report["LEADING EDGE"] = [
        "tags={:.0%}, list={:.0%}, signal={:.0%}".format(*row) for row in figures
    ]
    return report


def _edb(result: WalkResult, table: pd.DataFrame) -> Any:
    root = ElementTree.Element("EDB", LC_PROC="none", SORT_MODE="real", ORDER="descending")
    root.attrib |= {"METRIC": "None", "NUM_PERMS": str(result.params.get("draws", 0))}
    walked = result._walked(list(table.index))
    for name, row in zip(table.index, table.to_dict("records"), strict=True):
        places = walked.places.get(walked.sets._places[name])
        rank = max(row["peak"] - 1, 0)
        figures = {"ES": "es", "NES": "nes", "NP": "p_value", "FDR": "fdr", "FWER": "fwer"}
        attributes = {
            "RANKED_LIST": "ranking.rnk",
            "TEMPLATE": "na_as_pre_ranked",
            "GENESET": "gene_sets.gmt#" + _NOT_XML.sub("", name),
            **{theirs: repr(float(row[ours])) for theirs, ours in figures.items()},
            "RND_ES": "",
            "HIT_INDICES": " ".join(map(str, places.tolist())),
            "ES_PROFILE": " ".join(f"{height:.4f}" for height in walked.core.profile(places)[1::2]),
            "RANK_AT_ES": f"{rank:.4f}",
            "RANK_SCORE_AT_ES": f"{walked.scores[rank]:.4f}",
        }
        ElementTree.SubElement(root, "DTG", attributes)
    ElementTree.indent(root)
    return ElementTree.ElementTree(root)

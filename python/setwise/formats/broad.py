"""The folders that the Broad's GSEA writes, and that Cytoscape's EnrichmentMap reads."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Integers
from setwise.base.display import visible
from setwise.base.errors import InputError, listed
from setwise.data import ids
from setwise.data.sets import IndexedSets, SetDetails
from setwise.formats import gmt, text, writing
from setwise.formats.grids import Delimited
from setwise.formats.tsv import write_tsv

_REPORT_COLUMNS = {
    "es": "ES",
    "nes": "NES",
    "p_value": "NOM p-val",
    "fdr": "FDR q-val",
    "fwer": "FWER p-val",
}
_EDB_FIGURES = {"es": "ES", "nes": "NES", "p_value": "NP", "fdr": "FDR", "fwer": "FWER"}
#: The Broad repeats a set's name in this column. We put the name there as the user spelled it.
_OWN_NAME = "GS<br> follow link to MSigDB"
#: How the Broad writes a figure that does not exist. The last is Java's sign for NaN.
_NO_FIGURE = ("", "---", "\ufffd")


def portable_name(name: str) -> str:
    """A set's name in a form that the Broad's tool and EnrichmentMap both leave as it is.

    Both put a GMT file's names in upper case but not those of an edb file, and EnrichmentMap drops
    "Â" from the latter. The Broad cuts a name at "#". Neither undoes a quote or an apostrophe.
    """
    letters = unicodedata.normalize("NFD", visible(name).upper())
    unaccented = ids.trim(re.sub("[\u0300-\u036f]", "", letters))
    return re.sub(r"^(?='*[=+@-])|[#\"]", "_", unaccented)


@dataclass(frozen=True)
class RunFiles:
    reports: list[Path]
    #: It has the same figures as the reports, but the Broad rounds them to four decimals there.
    edb: Path | None
    ranking: Path
    sets: Path


def find_files(folder: Path) -> RunFiles:
    """`folder` is that of a run, or its edb folder."""
    inner = folder / "edb" if (folder / "edb").is_dir() else folder
    reports = [f for f in sorted(folder.glob("gsea_report_for_*")) if f.suffix in (".tsv", ".xls")]
    edb, ranking, sets = (
        min(inner.glob(pattern), default=None) for pattern in ("results.edb*", "*.rnk", "*.gmt")
    )
    if not ((reports or edb) and ranking and sets):
        raise InputError(
            f"{folder} is not a run of the Broad's GSEA. That has edb/ with an RNK and a GMT file,"
            " and either edb/results.edb or the gsea_report_for_* tables."
        )
    return RunFiles(reports, edb, ranking, sets)


def read_edb(path: Path) -> pd.DataFrame:
    """The figures by set."""
    names, rows = [], []

    def refuse_doctype(*_: object) -> None:
        # Entities can be declared nowhere else, so none can swell the file or fetch another.
        raise InputError(f"{path} declares a document type, which no edb file does.")

    def take_set(tag: str, attributes: dict[str, str]) -> None:
        if tag == "DTG":
            names.append(attributes["GENESET"].split("#", 1)[-1])
            figures = (attributes[theirs] for theirs in _EDB_FIGURES.values())
            rows.append([np.nan if cell in _NO_FIGURE else float(cell) for cell in figures])

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.StartElementHandler = refuse_doctype, take_set
    try:
        for block in text.blocks(path):
            parser.Parse(block)
        parser.Parse("", True)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: {error} is missing.") from None
    except (expat.ExpatError, ValueError) as error:
        raise InputError(f"{path} is cut off or is not a sound edb file ({error}).") from None
    if not rows:
        raise InputError(f"{path} holds no results.")
    return pd.DataFrame(rows, ids.index(names, "set"), list(_EDB_FIGURES))


def read_report(path: Path) -> pd.DataFrame:
    report = Delimited(path).table()
    columns = {
        ours: report.numbers(report.require(theirs, "a GSEA report"))
        for ours, theirs in _REPORT_COLUMNS.items()
    }
    names = list(report.text(0))
    if _OWN_NAME in report.names:
        own = list(report.text(report.names.index(_OWN_NAME)))
        names = own if list(map(portable_name, own)) == names else names
    return pd.DataFrame(columns, ids.index(names, "set"))


@dataclass(frozen=True)
class Run:
    #: By set: `size es nes p_value fdr fwer peak leading_edge`.
    table: pd.DataFrame
    ranking: pd.Series
    #: With their members as ascending places in the ranking.
    sets: IndexedSets
    #: A set's running sum after each of its members.
    heights: Callable[[str], Floats]
    classes: tuple[str, str] | None
    draws: int


def write_run(run: Run, folder: Path) -> None:
    _require_empty(folder)
    with writing.failing_as(folder), writing.staging(folder) as scratch:
        (scratch / "edb").mkdir()
        _write_edb(run, scratch / "edb")
        is_up = run.table["es"] >= 0
        for name, side in zip(_class_names(run.classes), [is_up, ~is_up], strict=True):
            with (scratch / f"gsea_report_for_{name}_0.tsv").open("wb") as file:
                write_tsv(_report(run.table[side], len(run.ranking)), file)
        with writing.taking_turn(scratch):
            _require_empty(folder)
            # No reader takes a folder without edb for a run, so that goes last.
            for entry in sorted(scratch.iterdir(), key=Path.is_dir):
                entry.rename(folder / entry.name)


def _require_empty(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and all(map(writing.is_scratch, folder.iterdir()))):
        raise InputError(f"{folder} is not empty, and setwise will not overwrite it.")


def _class_names(classes: tuple[str, str] | None) -> list[str]:
    names = [re.sub(r"\W", "_", name)[:60] for name in classes or ()]
    return names if len({name.lower() for name in names}) == 2 else ["na_pos", "na_neg"]


def _rank_at_max(table: pd.DataFrame, genes: int) -> Integers:
    """The Broad counts from 0 at the top for a positive score, and from the bottom otherwise."""
    return np.where(table["es"] < 0, genes - table["peak"] + 1, np.maximum(table["peak"] - 1, 0))


def _report(table: pd.DataFrame, genes: int) -> pd.DataFrame:
    report = table[list(_REPORT_COLUMNS)].rename(columns=_REPORT_COLUMNS)
    report.insert(0, "SIZE", table["size"])
    report.insert(0, "GS DETAILS", "")
    report.insert(0, _OWN_NAME, table.index)
    report["RANK AT MAX"] = _rank_at_max(table, genes)
    tags = table["leading_edge"].map(len) / table["size"]
    depth = report["RANK AT MAX"] / genes
    signal = tags * (1 - depth) * genes / (genes - table["size"])
    wording = "tags={:.0%}, list={:.0%}, signal={:.0%}"
    report["LEADING EDGE"] = list(map(wording.format, tags, depth, signal, strict=True))
    return report.rename(index=portable_name).rename_axis("NAME")


def _with_portable_names(sets: IndexedSets) -> IndexedSets:
    names = ids.array(map(portable_name, sets.names))
    if len(alike := sets.names[pd.Index(names).duplicated(keep=False)]):
        raise InputError(f"The Broad's format cannot tell apart {listed(alike)}. Rename them.")
    descriptions = dict(zip(names, sets.descriptions, strict=True))
    return replace(sets, names=names, details=SetDetails(descriptions))


def _for_java(figure: float) -> str:
    """Java reads NaN and Infinity as the json module spells them, and not as repr does."""
    return json.dumps(float(figure))


def _write_edb(run: Run, folder: Path) -> None:
    if broken := [gene for gene in run.ranking.index if re.search(r"[\t\r\n]", gene)]:
        raise InputError(f"RNK cannot hold the tab or line break in {listed(broken)}.")
    lines = (f"{gene}\t{score!r}\n" for gene, score in run.ranking.items())
    (folder / "ranking.rnk").write_bytes("".join(lines).encode())
    (folder / "gene_sets.gmt").write_bytes(gmt.format_gmt(_with_portable_names(run.sets)).encode())
    root = ElementTree.Element("EDB", LC_PROC="none", SORT_MODE="real", ORDER="descending")
    root.attrib |= {"METRIC": "None", "NUM_PERMS": str(run.draws)}
    for name, row in zip(run.table.index, run.table.to_dict("records"), strict=True):
        rank = max(row["peak"] - 1, 0)
        attributes = {
            "RANKED_LIST": "ranking.rnk",
            "TEMPLATE": "na_as_pre_ranked",
            "GENESET": "gene_sets.gmt#" + portable_name(name),
            **{theirs: _for_java(row[ours]) for ours, theirs in _EDB_FIGURES.items()},
            # No null scores are kept, but the Broad's reader insists on a number.
            "RND_ES": "NaN",
            "HIT_INDICES": " ".join(map(str, run.sets.places(name).tolist())),
            "ES_PROFILE": " ".join(f"{height:.4f}" for height in run.heights(name)),
            "RANK_AT_ES": f"{rank:.4f}",
            "RANK_SCORE_AT_ES": _for_java(round(run.ranking.iloc[rank], 4)),
        }
        ElementTree.SubElement(root, "DTG", attributes)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(folder / "results.edb", "UTF-8", xml_declaration=True)

"""What tables and figures call sets and genes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from setwise.base.errors import InputError
from setwise.data import ids
from setwise.data.sets import SetDetails

#: Such as GO:0071385, R-HSA-69278, hsa04110 or WP254.
_ACCESSION = re.compile(r"[A-Za-z-]{0,8}[:_-]?\d+")
_MSIGDB_NAME = re.compile(
    r"(?:HALLMARK|GOBP|GOCC|GOMF|GO|KEGG(?:_MEDICUS)?|REACTOME|WP|BIOCARTA|PID|HP)_([A-Z][A-Z0-9_]{3,})"
)
_SYMBOL = re.compile(
    r".*\d.*|[^AEIOUY]+|[IVX]+|[MTRN]?[DR]NA|[AG][TDM]P|NADP?H?|MAPK|MTOR|KRAS|ERBB|VEGF|EGFR?"
    r"|JAK|STAT|MYC|AKT|TNFA|TCA|ECM|ERK|RAS|PPAR|ROS|UV|HIV|ER"
)
_NO_DESCRIPTION = re.compile(r"https?://|(?i:n/?a|null|none|-)\Z")


def description_of(name: str, details: SetDetails) -> str:
    """Empty if it would only be an address, or a part of the name."""
    text = details.descriptions.get(name, "")
    return "" if text in name or _NO_DESCRIPTION.match(text) else text


def label_of(name: str, details: SetDetails) -> str:
    """A set's readable name: its description, if its own name is an accession."""
    is_id = name in details.collections or _ACCESSION.fullmatch(name)
    return details.labels.get(name) or (is_id and description_of(name, details)) or _tidied(name)


def _tidied(name: str) -> str:
    """MSigDB's names as phrases. A word with a digit or no vowel is taken for a symbol."""
    found = _MSIGDB_NAME.fullmatch(name)
    if found is None:
        return name
    words = found[1].split("_")
    return " ".join(word if _SYMBOL.fullmatch(word) else word.lower() for word in words)


def relabelled(details: SetDetails, names: Iterable[str], labels: object) -> SetDetails:
    """`labels` is "tidy", "ids", or what to call some of the sets."""
    if labels == "ids":
        return replace(details, labels={name: name for name in names})
    if isinstance(labels, Mapping):
        return replace(details, labels={name: str(label) for name, label in labels.items()})
    raise InputError(f"labels must be 'tidy', 'ids' or a dict by set, not {labels!r}.")


def labels_of(names: Iterable[str], details: SetDetails) -> list[str]:
    """Different sets with one readable name have their ids after it."""
    names = list(names)
    labels = pd.Series({name: label_of(name, details) for name in names}, dtype=object)
    labels = labels.mask(labels.duplicated(keep=False), labels + " (" + labels.index + ")")
    return labels[names].tolist()


def described(table: pd.DataFrame, details: SetDetails) -> pd.DataFrame:
    """A table by set, with any `description` and `collection` as its last columns."""
    index = table.index
    is_nested = isinstance(index, pd.MultiIndex)
    codes, names = (index.codes[-1], index.levels[-1]) if is_nested else (slice(None), index)
    if table.index.empty or not (details.collections or details.descriptions):
        return table
    listed_names, table = names.tolist(), table.copy(deep=False)
    known = {
        "description": details.descriptions and [description_of(n, details) for n in listed_names],
        "collection": details.collections
        and [details.collections.get(n, "") for n in listed_names],
    }
    for key, texts in known.items():
        if any(texts):
            table[key] = pd.Series(texts).array[codes]
    return table


def with_symbols(table: pd.DataFrame, symbols: Mapping[str, str]) -> pd.DataFrame:
    """A table by gene, with `symbol` as its last column if any of its ids has one."""
    return table.assign(symbol=ids.replaced(ids.array(table.index), symbols)) if symbols else table


def with_own_ids(table: pd.DataFrame, symbols: pd.Series) -> pd.DataFrame:
    """`symbols` are by id, and the table is by either. Of a symbol's ids, the first stands."""
    genes = ids.array(table.index)
    if ids.among(genes, symbols.index).all() or not ids.among(genes, symbols).any():
        known = ids.replaced(genes, symbols.to_dict())
        return table.assign(symbol=np.where(known == genes, table.get("symbol", genes), known))
    own = ids.replaced(genes, dict(zip(symbols[::-1], symbols.index[::-1], strict=True)))
    return table.assign(symbol=ids.replaced(own, symbols.to_dict())).set_axis(
        ids.index(own, "gene")
    )


def by_symbol(table: pd.DataFrame) -> pd.DataFrame:
    """A table by gene as figures and findings show it."""
    return table.set_index("symbol") if "symbol" in table else table

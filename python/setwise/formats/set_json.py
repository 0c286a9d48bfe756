"""Gene sets in JSON, as MSigDB writes them."""

import json
from typing import Any

from setwise.base.errors import InputError
from setwise.base.paths import PathLike
from setwise.data.sets import IndexedSets, SetDetails
from setwise.data.weights import sets_of


def parse(path: PathLike, text: str) -> IndexedSets:
    def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in pairs:
            if found.setdefault(name, value) != value:
                raise InputError(f"{path}: two different sets are named {name!r}. Rename one.")
        return found

    try:
        records = json.loads(text, object_pairs_hook=no_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not sound JSON: {error}.") from None
    if not isinstance(records, dict) or not records:
        raise InputError(f"{path} should hold an object with a key for each set.")
    sets: dict[str, Any] = {}
    descriptions = {}
    for name, record in records.items():
        record = record if isinstance(record, dict) else {"geneSymbols": record}
        sets[name] = record.get("geneSymbols")
        descriptions[name] = str(record.get("msigdbURL") or "")
        if not isinstance(sets[name], list):
            raise InputError(f"{path}: the set {name!r} has no list of 'geneSymbols'.")
    return sets_of(sets, SetDetails(descriptions))

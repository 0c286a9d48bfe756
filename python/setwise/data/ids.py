"""Ids as text: cleaning them, ordering them, and matching one collection to another."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setwise import _core
from setwise.base.arrays import Ids, Integers, Mask
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes

_STRAY = "".join(map(chr, [*range(0x21), *range(0x7F, 0xA1), *range(0x2000, 0x2010)]))
_STRAY += "\u2028\u2029\u202f\u2060\u3000\ufeff"
_WHOLE_FLOAT = re.compile(r"(\d+)\.0+")
_VERSION = re.compile(r"(ENS[A-Z]*\d+|[NX][MRP]_\d+)\.\d+")
_MONTH = "(?:jan|feb|mar|mrz|mär|apr|sep|sept|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}(?:[-. ]+\d+)?|{_MONTH}[-. ]+\d\d"
    r"|\d{4}-\d\d-\d\d(?: 00:00:00)?|\d\d?[/.]\d\d?[/.]\d{2,4}",
    re.IGNORECASE,
)
_ALL_BUT_DIGITS = "".join(sorted(set(map(chr, range(128))) - set(string.digits)))
#: If no more ids than this share differ in case alone, they may well be different genes.
_ODD_CASE = 0.1
_DATE_SERIAL = re.compile(r"(?:3[6-9]|4\d)\d{3}")


def trim(text: str) -> str:
    if text.isascii() and "!" <= text[:1] <= "~" and "!" <= text[-1] <= "~":
        return text
    text = text.strip(_STRAY)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def clean_one(value: Any) -> str:
    """An id or label as trimmed text. 1234, 1234.0 and "1234.0" are all "1234"; missing is ""."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str) and pd.isna(value) is True:
        return ""
    text = trim(str(value))
    whole = _WHOLE_FLOAT.fullmatch(text) if text.endswith("0") else None
    return whole[1] if whole else text


def array(values: Iterable[Any]) -> Ids:
    if isinstance(values, pd.Index | pd.Series | np.ndarray):
        return np.asarray(values, dtype=object)
    return np.fromiter(values, dtype=object)


def clean(values: Iterable[Any]) -> Ids:
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        are_whole = (np.abs(values) < 2**53).all() and (values % 1 == 0).all()
        if are_whole:
            return array(map(str, values.astype(np.int64).tolist()))
    ids = array(values)
    # One look at them all is far quicker than one at each, and most are clean.
    seen = _core.survey(ids, ".")
    may_be_float = seen.is_marked & (seen.last == ord("0"))
    is_odd = ~seen.is_ascii | _is_stray(seen.first) | _is_stray(seen.last) | may_be_float
    return rewritten(ids, is_odd, clean_one)


def labels(values: Iterable[Any]) -> Ids:
    """Like `clean`, but if the text has both "1" and "1.0", as of subclusters, they stay two."""
    given = array(values)
    cleaned = clean(given)
    spelt = array(trim(value) if isinstance(value, str) else None for value in given)
    is_changed = (spelt != cleaned) & pd.notna(spelt)
    return np.where(is_changed & among(cleaned, spelt[spelt == cleaned]), spelt, cleaned)


def _is_stray(edges: NDArray[np.uint8]) -> Mask:
    return (edges <= ord(" ")) | (edges > ord("~"))


def rewritten(ids: Ids, chosen: Mask, rewrite: Callable[[Any], str]) -> Ids:
    """The very same array if none is `chosen`."""
    if not chosen.any():
        return ids
    changed = ids.copy()
    changed[chosen] = array(map(rewrite, ids[chosen].tolist()))
    return changed


def replaced(ids: Ids, others: Mapping[str, str]) -> Ids:
    """Each id's entry in `others`, or else itself."""
    if not others:
        return ids
    items = ids.tolist()
    return array(map(others.get, items, items, strict=True))


def starting_with(ids: Ids, characters: str) -> Mask:
    """Which ids start with any of these ASCII characters."""
    is_wanted = np.zeros(256, bool)
    is_wanted[list(characters.encode())] = True
    return is_wanted[_core.survey(ids, "").first]


def among(ids: Ids, few: Iterable[str]) -> Mask:
    """Which ids are one of a few."""
    return lookup(array(set(few)), ids) >= 0


def distinct(ids: Ids) -> Ids:
    """Each id once, in the order of first appearance, and no blank."""
    return without_blanks(ids)[1]


def are_distinct(ids: Ids) -> bool:
    """Blanks may repeat."""
    numbers, found = without_blanks(ids)
    return bool(len(found) == (numbers >= 0).sum())


def numbered(ids: Ids) -> tuple[Integers, Ids]:
    """Each id's place among the distinct ones, and those in the order of first appearance."""
    numbers, found = pd.factorize(array(ids), use_na_sentinel=False)
    return numbers, found


def without_blanks(ids: Ids) -> tuple[Integers, Ids]:
    """Like `numbered`, with -1 for a blank."""
    # The blank comes first, so that it is always number 0.
    numbers, found = numbered(np.concatenate([array([""]), array(ids)]))
    return numbers[1:] - 1, found[1:]


def holding(ids: Ids, characters: str) -> Mask:
    """Which ids hold any of these ASCII characters."""
    return _core.survey(ids, characters).is_marked


def or_row_numbers(ids: Ids, rows: Mask) -> list[str]:
    """What to call some rows, of which any may have no id."""
    return [ids[row] or f"row {row + 1}" for row in np.flatnonzero(rows)]


def index(ids: Any, name: str | None = None) -> pd.Index:
    """An index for users, with whichever type their pandas gives to text."""
    return pd.Index(ids, name=name, dtype="str" if len(ids) == 0 else None)


def of_level(rows: pd.Index, level: int) -> Ids:
    """Rows that share an id share its string, which `get_level_values` would make anew for each."""
    if isinstance(rows, pd.MultiIndex):
        return array(rows.levels[level])[rows.codes[level]]
    return array(rows)


def lookup(known: Ids, wanted: Ids) -> NDArray[np.int64]:
    """The place of each of `wanted` in `known`, or -1 if it is there never or more than once."""
    among = pd.Index(array(known), dtype=object)
    places = (
        np.arange(len(among)) if among.is_unique else np.flatnonzero(~among.duplicated(keep=False))
    )
    among = among if among.is_unique else among[places]
    return np.append(places, -1)[among.get_indexer(pd.Index(array(wanted), dtype=object))]


def hashes(ids: Ids) -> NDArray[np.uint64]:
    return pd.util.hash_array(ids, categorize=False)


def hash_order(ids: Ids) -> NDArray[np.uint32]:
    """An order that depends on the ids alone, and does not line up gene families."""
    return np.argsort(hashes(ids)).astype(np.uint32)


def unversioned(ids: Ids) -> Ids:
    may_have_one = holding(ids, ".")
    may_have_one[may_have_one] = starting_with(ids[may_have_one], "ENX")
    return rewritten(ids, may_have_one, _without_version)


def _without_version(name: str) -> str:
    return found[1] if (found := _VERSION.fullmatch(name)) else name


def match(known: Ids, wanted: Ids, notes: Notes) -> NDArray[np.int64]:
    """Like `lookup`, but also across accession versions, and across case if plainly meant."""
    found = lookup(known, wanted)
    if found.min(initial=0) >= 0:
        return found
    bare_known, bare_wanted = unversioned(known), unversioned(wanted)
    if bare_known is not known or bare_wanted is not wanted:
        bare = np.where(found < 0, lookup(bare_known, bare_wanted), found)
        if gained := int((bare != found).sum()):
            notes.append(f"Matched {counted(gained, 'id')} by ignoring accession versions.")
        found = bare
    exact = int((found >= 0).sum())
    is_short = exact < min(len(known), len(wanted)) * (1 - _ODD_CASE)
    if is_short and _not_in_capitals(known) + _not_in_capitals(wanted) > exact * _ODD_CASE:
        upper = lookup(array(map(str.upper, known)), array(map(str.upper, wanted)))
        folded = np.where(found < 0, upper, found)
        if (folded >= 0).sum() > exact * (1 + _ODD_CASE):
            notes.append(
                f"Matched {counted(int((folded != found).sum()), 'id')} by ignoring case. Case is"
                " not orthology (Trp53 is TP53): pass orthologs as id_map."
            )
            found = folded
    return found


def _not_in_capitals(ids: Ids) -> int:
    seen = _core.survey(ids, string.ascii_lowercase)
    return int((seen.is_marked | ~seen.is_ascii).sum())


def require_overlap(found: NDArray[np.int64], sides: dict[str, Ids]) -> None:
    """Refuse two collections of ids, named by `sides`, that have hardly any in common."""
    shared = int((found >= 0).sum())
    if shared == 0 or shared < 0.05 * min(map(len, sides.values())):
        examples = " ".join(f"In {side}: {listed(ids, 4)}." for side, ids in sides.items())
        raise InputError(
            f"Hardly any ids are in common ({shared:,}) between {' and '.join(sides)}. {examples}"
            " Pass an id_map that translates the data's ids, or pick another gene_column."
            " Only human and mouse ids are translated unasked; other species need sets of their"
            " own."
        )


def warn_of_dates(ids: Ids, where: str, notes: Notes) -> None:
    seen = _core.survey(ids, _ALL_BUT_DIGITS)
    starts_with_digit = (seen.first >= ord("0")) & (seen.first <= ord("9"))
    is_number = starts_with_digit & seen.is_ascii & ~seen.is_marked
    suspects = ids[holding(ids, "-") | (starts_with_digit & ~is_number)]
    dates = list(filter(_DATE.fullmatch, suspects[holding(suspects, "-./ ")]))
    # Among Entrez ids, a serial date is just another id.
    if is_number.sum() < len(ids) / 2:
        dates += filter(_DATE_SERIAL.fullmatch, ids[is_number])
    if dates:
        notes.warn(
            f"A spreadsheet seems to have turned {counted(len(dates), 'gene symbol')} in {where}"
            f" into dates: {listed(dates)}. They are left as they are; restore them at the source."
        )

"""Matching the names that a sheet and a matrix have for the same samples."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids, Integers
from setwise.data import ids

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_FILE = re.compile(
    r"(?i)[/\\]|[._](bam|sam|cram|fastq|fq|cel|raw|mzml|wiff|d|txt|tsv|tab|sf|counts?|results)(\W|_|$)"
)
#: Beyond this many names, looking for each within each other would take too long.
_MOST_FILES = 3000

_Tokens = tuple[str, ...]


def _tokens(name: str) -> _Tokens:
    """The letters and numbers of a name, without what R and spreadsheets change in it."""
    tokens = [token.lstrip("0") or "0" for token in _TOKEN.findall(name.casefold())]
    # R puts an X before a name that starts with a digit.
    return tuple(tokens[1:] if re.match(r"X\d", name) else tokens)


def _by_spelling(names: list[str], samples: list[str]) -> list[tuple[int, int]]:
    places: dict[_Tokens, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(_tokens(name), []).append(place)
    return [(n, s) for s, sample in enumerate(samples) for n in places.get(_tokens(sample), ())]


def _by_file_name(names: list[str], samples: list[str]) -> list[tuple[int, int]]:
    """A file stands for the longest of the other side's names that its own holds."""
    if max(len(names), len(samples)) > _MOST_FILES:
        return []
    backwards = [(name, sample) for sample, name in _within(samples, names)]
    return _within(names, samples) or backwards


def _by_stem(names: list[str], samples: list[str]) -> list[tuple[int, int]]:
    """Two files of one sample, such as its reads and their alignment."""

    def stem(file: str) -> str:
        return _FILE.split(re.split(r"[/\\]", file)[-1])[0]

    return _by_spelling(list(map(stem, names)), list(map(stem, samples)))


def _within(names: list[str], files: list[str]) -> list[tuple[int, int]]:
    def spelt(name: str) -> str:
        return f" {' '.join(_tokens(name))} "

    short, pairs = list(map(spelt, names)), []
    for file_place, file in enumerate(files):
        if _FILE.search(file):
            long = spelt(file)
            held = [place for place, name in enumerate(short) if name.strip() and name in long]
            longest = max((len(short[place]) for place in held), default=0)
            pairs += [(place, file_place) for place in held if len(short[place]) == longest]
    return pairs


def match_samples(names: Ids, samples: Ids) -> Integers:
    """For each sample, its first place in `names` or -1. A near match must be one to one."""
    names = np.where(pd.Index(names).duplicated(), "", names)
    found = ids.lookup(names, samples)
    ways: list[Callable[[list[str], list[str]], list[tuple[int, int]]]] = [
        _by_spelling,
        _by_file_name,
        _by_stem,
    ]
    for way in ways:
        unmatched = np.flatnonzero(found < 0)
        spare = np.setdiff1d(np.flatnonzero(names != ""), found)
        if not (len(unmatched) and len(spare)):
            break
        pairs = way(names[spare].tolist(), samples[unmatched].tolist())
        uses_of_name = Counter(name for name, _ in pairs)
        uses_of_sample = Counter(sample for _, sample in pairs)
        for name, sample in pairs:
            if uses_of_name[name] == uses_of_sample[sample] == 1:
                found[unmatched[sample]] = spare[name]
    return found

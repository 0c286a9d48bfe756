"""From each sample's label to the phenotype that is tested."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids
from setwise.base.errors import InputError, OptionError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.design import Contrast, Phenotype
from setwise.data.matrix import LARGEST_VALUE
from setwise.formats.cls import FROM_CLS
from setwise.formats.table import plain
from setwise.inputs.samples.contrasts import JOINT, REST, as_contrasts

#: What is compared with, whichever way round the names sort. The surer words come first.
_REFERENCES = (
    re.compile("0|false|no|control|ctrl|wt|untreated|vehicle|normal"),
    re.compile(
        r".*(controls?|ctrl)\d*|(si|sh|sg)?(ctl|ctr|con|nt|nc|ntc)"
        "|(si|sh|sg)?(scr|scrambled?|nontargeting)|(si|sh|sg)(gfp|luc|neg)|wildtype|parental|naive"
        "|dmso|pbs|saline|veh|mock|sham|placebo|healthy|baseline|ev|(empty)?vector|igg|negative"
        "|(un|non|not)(treated|infected|stimulated|stim|exposed|induced|affected)"
        "|(day|d|t|week|wk|h)0+|0+(h|hr|hrs|d|days?|min)|pre|pretreatment|before"
    ),
)
_MOST_NUMBERED_CLASSES = 10
_SEVERAL = " Or look for any change among them with contrast='any'."


def refuse_near_twins(levels: Iterable[str], what: str, meant: Iterable[str] = ()) -> None:
    """Refuse levels that differ only by a slip of the hand, unless both are meant."""
    seen: dict[str, str] = {}
    meant = set(meant)
    for level in levels:
        twin = seen.setdefault(unicodedata.normalize("NFKC", level).casefold().rstrip("."), level)
        if twin != level and len(level) > 1 and not {twin, level} <= meant:
            raise InputError(f"The {what} have both {twin!r} and {level!r}. Spell them alike.")


def are_codes(values: Floats) -> bool:
    """Whether numbers only name classes: a few whole ones, which recur."""
    levels = len(np.unique(values))
    return bool((values % 1 == 0).all()) and levels <= min(_MOST_NUMBERED_CLASSES, len(values) / 2)


def as_phenotype(
    labels: pd.Series,
    samples: Ids,
    contrast: Any,
    continuous: bool | None,
    notes: Notes,
    *,
    all_classes: bool = False,
) -> Phenotype:
    """`continuous` says how to take numbers; by default they are a trait unless they are few.

    With `all_classes`, every labelled sample takes part, in any number of contrasts.
    """
    names = ids.clean(labels)
    notes.dropped(samples[names == ""], "sample", "with no label")
    levels, is_numeric = sorted(set(names) - {""}), labels.dtype.kind in "iuf"
    if is_numeric:
        known = np.flatnonzero(names != "")
        values = labels.to_numpy(np.float64, na_value=np.nan)[known]
        if not (np.abs(values) < LARGEST_VALUE).all():
            raise InputError("The phenotype has an infinite value.")
        if continuous is None:
            continuous = labels.attrs.get("continuous") or not (
                len(levels) <= 2 or are_codes(values)
            )
        if continuous and contrast is None:
            return Phenotype(known, values)
        levels.sort(key=float)
    elif isinstance(labels.dtype, pd.CategoricalDtype) and labels.dtype.ordered:
        levels = [level for level in ids.clean(labels.cat.categories) if level in levels]
    elif all_classes and contrast is not None:
        levels.sort(key=_natural_order)
    if not labels.attrs.get(FROM_CLS) and contrast is None:
        levels = _reference_last(levels)
    if all_classes and contrast is not None and len(levels) > 1:
        contrasts = as_contrasts(contrast, levels)
        refuse_near_twins(levels, "labels", (name for one in contrasts for name in one.weights))
        return Phenotype(np.flatnonzero(names != ""), names[names != ""], contrasts)
    first, second = _contrast(
        levels,
        contrast,
        _SEVERAL * all_classes + (_as_trend(levels, all_classes) if is_numeric else ""),
    )
    in_second = names == second if second in levels else (names != first) & (names != "")
    used = (names == first) | in_second
    notes.dropped(samples[~used & (names != "")], "sample", "of other classes")
    classes = ids.array([second, first])[(names[used] == first).astype(int)]
    return Phenotype(np.flatnonzero(used), classes, (Contrast.between(first, second),))


def of_all_labels(labels: pd.Series, samples: Ids, notes: Notes) -> Phenotype:
    """For a look at the samples, which needs no contrast, and so not even two classes."""
    names = ids.clean(labels)
    sizes = pd.Series(names[names != ""]).value_counts()
    known = labels[names != ""]
    if labels.dtype.kind in "iuf" and len(sizes) > 2 and not are_codes(known.to_numpy(np.float64)):
        return as_phenotype(labels, samples, None, True, notes)
    notes.dropped(samples[names == ""], "sample", "with no label")
    if sizes.sum() < 3:
        raise InputError("Samples are judged against each other, so label at least three.")
    first, *others = sizes.index
    contrast = Contrast.between(first, others[0] if others else REST)
    return Phenotype(np.flatnonzero(names != ""), names[names != ""], (contrast,))


def _natural_order(level: str) -> tuple[bool, list[Any]]:
    """Any control comes first, and Day4 before Day10."""
    is_reference = any(words.fullmatch(plain(level)) for words in _REFERENCES)
    parts = re.split(r"(\d+(?:\.\d+)?)", level)
    return not is_reference, [
        float(part) if place % 2 else part for place, part in enumerate(parts)
    ]


def _reference_last(levels: list[str]) -> list[str]:
    if len(levels) != 2:
        return levels
    surer, others = _REFERENCES
    references = [level for level in levels if surer.fullmatch(level.casefold())]
    if not references:
        references = [level for level in levels if others.fullmatch(plain(level))]
        if len(references) == 2:
            refuse_near_twins(levels, "labels")
            raise InputError(
                f"Either of {listed(levels)} could be the reference. Say which with"
                f" contrast=({levels[0]!r}, {levels[1]!r}), the reference last."
            )
    return sorted(levels, key=references.__contains__)


def _as_trend(numbers: list[str], takes_weights: bool) -> str:
    """How to take numbered classes as measurements."""
    if not takes_weights:
        return " If they are measurements, pass metric='pearson'."
    mean = np.mean(list(map(float, numbers)))
    weights = ", ".join(f"{number}: {float(number) - mean:.3g}" for number in numbers)
    return f" For a trend across them, give them the weights {{{weights}}} as a contrast."


def _contrast(levels: list[str], contrast: Any, hint: str) -> tuple[str, str]:
    if len(levels) < 2:
        raise InputError(f"The labels need two classes, but have {listed(levels)}.")
    if contrast is None:
        refuse_near_twins(levels, "labels")
        if len(levels) > 2:
            raise InputError(
                f"The labels have {len(levels)} classes: {listed(levels, 12)}. Pick two with"
                f" contrast=({levels[0]!r}, {levels[1]!r}), or one against the rest with"
                f" contrast=({levels[0]!r}, {REST!r})." + hint
            )
        return levels[0], levels[1]
    names = (
        []
        if isinstance(contrast, str | set) or not isinstance(contrast, Iterable)
        else list(ids.clean(contrast))
    )
    if (
        len(names) != 2
        or names[0] == names[1]
        or names[0] not in levels
        or names[1] not in [*levels, REST]
    ):
        raise OptionError(
            "contrast",
            f"must be two of the classes {listed(levels, 12)}, or one of them and then"
            f" {REST!r}, not {contrast!r}.",
        )
    refuse_near_twins(levels, "labels", names)
    return names[0], names[1]


def joined_classes(columns: list[pd.Series]) -> pd.Series:
    """A class for each combination of some columns' values, and a blank where any is blank."""
    if len(columns) == 1:
        return columns[0]
    parts = zip(*map(ids.clean, columns), strict=True)
    return pd.Series([JOINT.join(part) if all(part) else "" for part in parts], dtype=object)

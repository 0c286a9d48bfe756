"""The contrasts of an analysis that takes several, of any weights."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations
from numbers import Real
from typing import Any

from setwise.base import limits
from setwise.base.errors import InputError, OptionError, listed
from setwise.data import ids
from setwise.data.design import Contrast
from setwise.formats.table import plain

REST, EACH, ANY = "rest", "each", "any"
#: What joins the values of several columns into the name of a class.
JOINT = "_"
_FORMS = "(a, b), a list of such pairs, ('each', a), 'any', or {name: {class: weight}}"


def as_contrasts(given: Any, levels: list[str]) -> tuple[Contrast, ...]:
    if isinstance(given, Mapping):
        is_one = not any(isinstance(value, Mapping | tuple | list) for value in given.values())
        named = {"contrast": given} if is_one else given
        contrasts = [_named(str(name), weights, levels) for name, weights in named.items()]
    elif isinstance(given, str) and given == ANY:
        limits.check("For contrast='any', the study", len(levels), limits.CLASSES, "classes")
        contrasts = [Contrast.between(later, earlier) for earlier, later in combinations(levels, 2)]
    elif isinstance(given, str | set) or not isinstance(given, Iterable):
        raise OptionError("contrast", f"must be {_FORMS}, not {given!r}.")
    else:
        items = list(given)
        is_one = len(items) == 2 and not all(_is_pair(item, levels) for item in items)
        pairs = (own for pair in ([items] if is_one else items) for own in _spelt_out(pair, levels))
        contrasts = [_between(pair, levels) for pair in pairs]
    if not contrasts:
        raise OptionError("contrast", f"is empty. It must be {_FORMS}.")
    if repeated := [n for n, uses in Counter(one.name for one in contrasts).items() if uses > 1]:
        raise InputError(f"The contrast {listed(repeated)} is there twice.")
    return tuple(contrasts)


def _spelt_out(pair: Any, levels: list[str]) -> list[Any]:
    if (
        not (isinstance(pair, tuple | list) and len(pair) == 2 and pair[0] == EACH)
        or EACH in levels
    ):
        return [pair]
    reference = _class(pair[1], levels) if pair[1] != REST or REST in levels else REST
    return [(level, reference) for level in levels if level != reference]


def _is_pair(item: object, levels: list[str]) -> bool:
    """A tuple may also be one class of several columns."""
    return isinstance(item, tuple | list) and not _classes_named(item, levels)


def _classes_named(name: object, levels: list[str]) -> list[str]:
    """A class of several columns may be written as a tuple, or with any punctuation."""
    text = JOINT.join(ids.clean(name)) if isinstance(name, tuple | list) else ids.clean_one(name)
    if text in levels:
        return [text]
    return [level for level in levels if JOINT in level and plain(level) == plain(text)]


def _class(name: object, levels: list[str]) -> str:
    if len(found := _classes_named(name, levels)) != 1:
        raise OptionError(
            "contrast", f"names {name!r}, which is no class. The labels have {listed(levels, 20)}."
        )
    return found[0]


def _between(pair: Any, levels: list[str]) -> Contrast:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise OptionError("contrast", f"must be {_FORMS}, not {pair!r}.")
    first = _class(pair[0], levels)
    if pair[1] == REST and REST not in levels:
        others = [level for level in levels if level != first]
        return Contrast(
            f"{first} vs {REST}", {first: 1.0} | dict.fromkeys(others, -1 / len(others))
        )
    if (second := _class(pair[1], levels)) == first:
        raise OptionError("contrast", f"compares {first!r} with itself.")
    return Contrast.between(first, second)


def _named(name: str, given: Any, levels: list[str]) -> Contrast:
    if not isinstance(given, Mapping):
        return Contrast(name, _between(given, levels).weights)
    weights: Counter[str] = Counter()
    for level, weight in given.items():
        if not isinstance(weight, Real) or not abs(float(weight)) < 1e6:
            raise InputError(f"In the contrast {name!r}, {weight!r} is no weight.")
        weights[_class(level, levels)] += weight  # type: ignore[assignment]
    sizes = math.fsum(map(abs, weights.values()))
    # Thirds are written as 0.33.
    if not sizes or abs(excess := math.fsum(weights.values())) > 0.011 * sizes:
        raise InputError(
            f"The weights of the contrast {name!r} must add up to 0, as in a difference, and not"
            " all be 0."
        )
    return Contrast(
        name, _natural({c: w - excess * abs(w) / sizes for c, w in weights.items() if w})
    )


def _natural(weights: dict[str, float]) -> dict[str, float]:
    """Scaled so that a fold change is from the lowest weight to the highest.

    That makes a trend the change from its first class to its last, and sums into means.
    """
    values = list(weights.values())
    factor = (max(values) - min(values)) / math.fsum(value**2 for value in values)
    if sorted(values) == [-max(values)] * 2 + [max(values)] * 2 and max(values) >= 1:
        # A difference of differences, unless the names show that the sides are a factor's levels.
        parts = {name: set(re.split(r"[\W_]+", name)) for name in weights}
        higher, lower = ([parts[c] for c in weights if weights[c] * way > 0] for way in (1, -1))
        factor *= 1 if set.intersection(*higher) - set.union(*lower) else 2
    return weights if math.isclose(factor, 1) else {c: w * factor for c, w in weights.items()}

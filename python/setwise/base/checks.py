"""Checks of options, so that each kind of mistake gets the same message everywhere."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from setwise.base.errors import OptionError, listed

LARGEST_WHOLE = 2**31 - 1


def whole(name: str, value: object, least: float, most: float = LARGEST_WHOLE) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    raise OptionError(name, f"must be a whole number from {least:,} to {most:,}, not {value!r}.")


def number(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, Real) and least <= float(value) <= most:
        return float(value)
    raise OptionError(name, f"must be a number from {least:g} to {most:g}, not {value!r}.")


def choice(name: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise OptionError(name, f"must be one of {listed(choices, 20)}, not {value!r}.")


def several(name: str, value: object, count: int | None = None) -> list[Any]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else []
    if items and count in (None, len(items)):
        return items
    raise OptionError(name, f"must be a list of {count or 'one or more'} values, not {value!r}.")


def flag(name: str, value: object) -> bool:
    if isinstance(value, Integral | np.bool_) and value in (0, 1):
        return bool(value)
    raise OptionError(name, f"must be True or False, not {value!r}.")


def names(name: str, value: Any, *, several: bool) -> Any:
    """A column may be given by its number."""
    is_list = several and isinstance(value, Collection) and not isinstance(value, str | dict | set)
    items = list(value) if is_list else [value]
    if all(isinstance(item, str | Integral) and not isinstance(item, bool) for item in items):
        return items if is_list else value
    raise OptionError(name, f"must be a name{' or a list of them' * several}, not {value!r}.")

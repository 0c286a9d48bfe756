"""Checks of options, so that each kind of mistake gets the same message everywhere."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

from setwise import _core
from setwise.errors import InputError, listed


def whole(name: str, value: Any, least: int, most: int = 2**31 - 1) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}."
        )
    return int(value)


def number(name: str, value: Any, least: float, most: float) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")
    return float(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listed(choices, 20)}, not {value!r}.")
    return value


def several(name: str, value: Any, count: int | None = None) -> list[Any]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else []
    if not items or len(items) != (count or len(items)):
        raise InputError(
            f"{name} must be a list of {count or 'one or more'} values, not {value!r}."
        )
    return items


def seed(value: Any) -> int:
    return whole("seed", value, 0, 2**64 - 1)


def permutations(value: Any, least: int = 1) -> int:
    return whole("permutations", value, least, _core.MOST_DRAWS)


def weight(value: Any) -> float:
    return number("weight", value, 0, 10)

"""The error and the warning of setwise, and the wording that their messages share."""

import os
from collections.abc import Iterable
from itertools import islice
from typing import SupportsIndex

_LONGEST_ITEM = 80

#: Windows' codes for a file that is shared or locked.
_IN_USE = 32, 33


class InputError(ValueError):
    """An input cannot be used. The message names the place and the remedy."""


class OptionError(InputError):
    """The value of `option` cannot be used. The command line calls the option by its flag."""

    def __init__(self, option: str, complaint: str) -> None:
        super().__init__(option, complaint)
        self.option, self.complaint = option, complaint

    def __str__(self) -> str:
        return f"{self.option} {self.complaint}"


class SetwiseWarning(UserWarning):
    """The analysis ran, but its result may mislead."""


def reason_for(error: OSError) -> str:
    """Windows lets no program replace a file that another has open, or at times read it."""
    is_in_use = getattr(error, "winerror", None) in _IN_USE or (
        os.name == "nt" and isinstance(error, PermissionError)
    )
    hint = ". If it is open in Excel or another program, close it" * is_in_use
    return (error.strerror or str(error)).rstrip(".") + hint


def counted(count: SupportsIndex, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, quoted, for a message."""
    first = [str(item) for item in islice(items, most + 1)]
    shown = [repr(_shortened(text)) for text in first[:most]]
    if len(first) > most:
        shown.append("...")
    return ", ".join(shown) or "none"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_ITEM else text[: _LONGEST_ITEM - 3] + "..."

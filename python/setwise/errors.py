"""How setwise tells its user about their input: errors, warnings and notes."""

import sys
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

_PACKAGE = str(Path(__file__).parent)


class InputError(ValueError):
    """An input cannot be used. The message names the place and the remedy."""


class SetwiseWarning(UserWarning):
    """The analysis ran, but its result may mislead."""


class Notes(list[str]):
    """What an analysis matched, dropped and doubted, in the order that it happened."""

    def warn(self, message: str) -> None:
        """Add a note that is also a warning, pointing at the user's own line."""
        self.append(message)
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, SetwiseWarning, stacklevel=level)

    def dropped(self, items: Any, noun: str, reason: str) -> None:
        """Note that `items` were left out, if there are any."""
        if len(items):
            self.append(f"Left out {counted(len(items), noun)} {reason}: {listed(items)}.")

    def inherit(self, data: Any) -> None:
        """Take over the notes that a reader attached to a DataFrame or Series."""
        self.extend(note for note in data.attrs.get("notes", ()) if note not in self)

    def attach(self, data: Any) -> Any:
        if self:
            data.attrs["notes"] = list(self)
        return data


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[Any], most: int = 5) -> str:
    """The first few items, quoted, for a message."""
    first = [str(item) for item in islice(items, most + 1)]
    shown = [repr(text if len(text) <= 80 else text[:77] + "...") for text in first[:most]]
    return ", ".join(shown + ["..."] * (len(first) > most)) or "none"

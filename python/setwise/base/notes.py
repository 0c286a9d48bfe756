"""What an analysis tells its user about their input."""

import sys
import warnings
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from setwise.base.display import visible
from setwise.base.errors import SetwiseWarning, counted, listed

_PACKAGE = str(Path(__file__).parents[1])


class _Annotated(Protocol):
    """A DataFrame or Series."""

    attrs: dict[Any, Any]


class LeftOut(NamedTuple):
    items: Collection[object]
    noun: str
    reason: str


class Notes(list[str]):
    """What an analysis matched, dropped and doubted, each said once, in the order it happened."""

    def __init__(self, notes: Iterable[str] = ()) -> None:
        super().__init__(notes)
        #: In full, what the notes name the first few of.
        self.left_out: list[LeftOut] = list(getattr(notes, "left_out", ()))
        #: Those of the notes that belong in a paper's methods.
        self.methods: list[str] = list(getattr(notes, "methods", ()))

    def __reduce__(self) -> tuple[Any, ...]:
        # A list is unpickled through `extend`, before its attributes are set.
        return type(self), (list(self),), vars(self)

    @classmethod
    def of_groups(cls, by_group: Mapping[str, Notes]) -> Notes:
        """What holds of every group is said once, and the rest under the group's name."""
        joined, shared = cls(), set.intersection(*map(set, by_group.values()))
        holders: dict[str, list[str]] = {}
        for group, notes in by_group.items():
            joined.extend(note if note in shared else f"{group}: {note}" for note in notes)
            joined.left_out += notes.left_out
            for sentence in dict.fromkeys(notes.methods):
                holders.setdefault(sentence, []).append(group)
        for sentence, groups in holders.items():
            whose = f"For {'; '.join(groups)}: " * (len(groups) < len(by_group))
            joined.methods.append(whose + sentence)
        return joined

    def append(self, note: str) -> None:
        if note not in self:
            super().append(note)

    def extend(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.append(note)
        self.left_out += getattr(notes, "left_out", ())
        self.methods += getattr(notes, "methods", ())

    def method(self, sentence: str) -> None:
        self.append(sentence)
        self.methods.append(sentence)

    def warn(self, message: str) -> None:
        """Add a note that is also a warning, pointing at the user's own line."""
        self.append(message)
        frame, level = sys._getframe(), 1  # noqa: SLF001
        while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
            frame, level = frame.f_back, level + 1
        warnings.warn(visible(message), SetwiseWarning, stacklevel=level)

    def dropped(self, items: Collection[object], noun: str, reason: str) -> None:
        """Note that `items` were left out, if there are any."""
        if len(items):
            self.append(f"Left out {counted(len(items), noun)} {reason}: {listed(items)}.")
            self.record(items, noun, reason)

    def record(self, items: Collection[object], noun: str, reason: str) -> None:
        self.left_out.append(LeftOut(items, noun, reason))

    def inherit(self, data: _Annotated) -> None:
        """Take over the notes that a reader attached to a DataFrame or Series."""
        self.extend(data.attrs.get("notes", ()))

    def attach[Data: _Annotated](self, data: Data) -> Data:
        data.attrs["notes"] = list(self)
        return data

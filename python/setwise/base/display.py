"""Users' text, made harmless for where it is shown."""

import re

#: Control characters, those that reorder a line, and the others that XML forbids.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """The text for a terminal or XML, with control characters spelled out as Python does."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def percent(share: float) -> str:
    """Never 100% unless it is."""
    return f"{min(share, 0.999):.1%}" if 0.995 <= share < 1 else f"{share:.0%}"

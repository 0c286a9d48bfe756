"""Users' text, measured and wrapped to the room that it has. Lengths are in points."""

import re
from functools import cache

from setwise.base.display import visible

#: The height of a line, over the size of its font.
LEADING = 1.22
#: For kerning and rounding.
_SLACK = 1.02
#: Text breaks after these.
_WORD = re.compile(r"[^ _/-]*[ _/-]?")


@cache
def _advance(character: str, font_file: str) -> float:
    from matplotlib.font_manager import get_font
    from matplotlib.ft2font import LoadFlags

    font = get_font(font_file)
    font.set_size(100, 72)
    if not font.get_char_index(ord(character)):
        return 1.1
    return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


class Type:
    """Text in matplotlib's current font, at one size."""

    def __init__(self, size: float, weight: str = "normal") -> None:
        from matplotlib.font_manager import FontProperties, findfont

        self.size, self.line = size, LEADING * size
        self._file = findfont(FontProperties(weight=weight))

    def width(self, text: str) -> float:
        """Of the longest line."""
        widths = (sum(_advance(one, self._file) for one in line) for line in text.split("\n"))
        return max(widths) * self.size * _SLACK

    def fitted(self, name: object, width: float, lines: int = 2) -> str:
        """Never read as mathematics. If too long, it loses its middle: ends tell names apart."""
        text = visible(" ".join(str(name).split()))
        text = text if len(text) < 2000 else f"{text[:1000]} {text[-1000:]}"
        wrapped = self._wrapped(text, width)
        if len(wrapped) > lines:
            head = self._start(text, width * 0.55) if lines == 1 else ""
            tail = self._start(text[::-1], width - self.width(head + "…"))[::-1]
            tail = tail.partition(" ")[2] if " " in tail[:8].rstrip() and lines > 1 else tail
            wrapped = [*wrapped[: lines - 1], f"{head.rstrip()}…{tail.lstrip()}"]
        return "\n".join(wrapped).replace("$", r"\$")

    def _wrapped(self, text: str, width: float) -> list[str]:
        if self.width(text) <= width:
            return [text]
        lines = [""]
        for word in _WORD.findall(text):
            if lines[-1] and self.width((lines[-1] + word).rstrip()) > width:
                lines.append("")
            while self.width(word.rstrip()) > width and len(word) > 1:
                lines[-1] = self._start(word, width) or word[0]
                word = word[len(lines[-1]) :]
                lines.append("")
            lines[-1] += word
        return [line.rstrip() for line in lines if line.strip()]

    def _start(self, text: str, width: float) -> str:
        for place, character in enumerate(text):
            if (width := width - self.width(character)) < 0:
                return text[:place]
        return text

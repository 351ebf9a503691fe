"""Measuring text in the current font, and fitting it into the room that there is."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from regpipe.render import fonts

FONT_SIZE = 8
LINE_HEIGHT = 9.5
# A line may break after a space, underscore, slash or ellipsis, and after any character of Chinese or Japanese.
_BREAKS = re.compile(r"(?<=[ _/…\u3000-\u9fff])(?! )")
_MOST_REPEATED_LETTERS = 6


class Room(NamedTuple):
    width: float
    lines: int = 1


def font_families(texts: Iterable[str]) -> list[str]:
    """matplotlib takes each character from the first family that has it."""
    files = fonts.fallbacks(fonts.unusual_characters(texts)).files
    return ["DejaVu Sans", *map(_registered_family, files)]


@cache
def _registered_family(file: str) -> str:
    font_manager.fontManager.addfont(file)
    return font_manager.get_font(file).family_name


def width_of(text: str) -> float:
    """That of its longest line."""
    families = tuple(rcParams["font.family"])
    return max(_line_width(line, families) for line in text.split("\n"))


def height_of(text: str) -> float:
    return LINE_HEIGHT * len(text.splitlines())


@lru_cache(maxsize=4096)
def _line_width(line: str, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def fitted(text: str, room: Room) -> str:
    """Broken into lines, and cut short with an ellipsis where it still does not fit."""
    text = " ".join(text.split())
    if width_of(text) <= room.width:
        return text
    lines = [""]
    for piece in _BREAKS.split(text):
        has_more_lines = len(lines) < room.lines
        if lines[-1] and has_more_lines and width_of((lines[-1] + piece).rstrip()) > room.width:
            lines.append(piece)
        else:
            lines[-1] += piece
    return "\n".join(_shortened(line.rstrip(), room.width) for line in lines if line)


def _shortened(line: str, width: float) -> str:
    if width_of(line) <= width:
        return line
    length = int(len(line) * width / width_of(line))
    while length > 1 and width_of(line[:length].rstrip() + "…") > width:
        length -= 1
    return line[: max(length, 1)].rstrip() + "…"


def fitted_apart(texts: Sequence[str], rooms: Sequence[Room]) -> list[str]:
    """A text that could be taken for another once cut short loses most of the start that they share instead."""
    unspaced = {text: "".join(text.split()) for text in texts}
    labels = []
    for text, room in zip(texts, rooms, strict=True):
        label = fitted(text, room)
        legible = _shared_start([unspaced[text], "".join(label.split())])
        alike = [other for other, letters in unspaced.items() if letters.startswith(legible)]
        if legible != unspaced[text] and len(alike) > 1:
            label = _without_start(text, _shared_start(alike), room)
        labels.append(label)
    return labels


def _shared_start(texts: list[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return texts[0][: len(list(agreeing))]


def _without_start(text: str, start: str, room: Room) -> str:
    """What follows the ellipsis is a whole word, unless that word is itself mostly within `start`."""
    *whole_words, part_of_a_word = _BREAKS.split(start)
    if len(part_of_a_word) <= _MOST_REPEATED_LETTERS:
        start = "".join(whole_words)
    width = room.width if room.lines > 1 else room.width / 2
    return fitted(_shortened(start, width) + text[len(start) :], room)

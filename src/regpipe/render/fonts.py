"""Fonts. Those that come with matplotlib cover Latin, Greek and Cyrillic, so a report looks the same everywhere."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

# Up to the end of Cyrillic, then punctuation and mathematics.
_BUILT_IN = (range(0x370), range(0x384, 0x460), range(0x1E00, 0x1F00), range(0x2000, 0x20B6), range(0x2190, 0x2300))


def bundled(name: str) -> Path:
    spec = find_spec("matplotlib")  # found, not imported
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data/fonts/ttf" / f"{name}.ttf"


def unusual_characters(texts: Iterable[str]) -> frozenset[str]:
    """The letters, digits, punctuation and symbols that the built-in fonts may lack."""
    characters = set("".join(text for text in texts if not text.isascii()))
    return frozenset(filter(_is_unusual, characters))


def _is_unusual(character: str) -> bool:
    is_built_in = any(ord(character) in block for block in _BUILT_IN)
    return not is_built_in and unicodedata.category(character)[0] in "LNPS"


class Fallbacks(NamedTuple):
    files: list[str]  # of fonts that between them have the characters
    lacking: list[str]  # the characters that no installed font has


@cache
def fallbacks(characters: frozenset[str]) -> Fallbacks:
    if not characters:
        return Fallbacks([], [])
    from matplotlib import font_manager, ft2font

    needed = set(characters)
    files = []
    installed = sorted(
        font_manager.findSystemFonts(), key=lambda file: ("Regular" not in file, "Sans" not in file, file)
    )
    for file in [str(bundled("DejaVuSans")), *installed]:
        try:
            font = ft2font.FT2Font(file)
        except (OSError, RuntimeError):
            continue
        covered = {character for character in needed if font.get_char_index(ord(character))}
        if font.scalable and covered:
            needed -= covered
            files.append(file)
        if not needed:
            break
    return Fallbacks(files, sorted(needed))


def font_warning(texts: Iterable[str]) -> str | None:
    lacking = fallbacks(unusual_characters(texts)).lacking
    if not lacking:
        return None
    scripts = {unicodedata.name(character, "UNKNOWN").split()[0] for character in lacking}
    font = "Noto Sans CJK (fonts-noto-cjk)" if scripts & {"CJK", "HIRAGANA", "KATAKANA", "HANGUL"} else "a Noto font"
    return (
        f"Warning: no installed font has the characters {' '.join(lacking[:8])}, so the PDF and figures show boxes. "
        f"Install {font}, then: regpipe run -- --forceall"
    )

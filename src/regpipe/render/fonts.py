"""Fonts. Those that come with matplotlib cover Latin, Greek and Cyrillic, so a report looks the same everywhere."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# Up to the end of Cyrillic, then punctuation and mathematics.
_BUILT_IN = (range(0x370), range(0x384, 0x460), range(0x1E00, 0x1F00), range(0x2000, 0x20B6), range(0x2190, 0x2300))


def bundled(name: str) -> Path:
    spec = find_spec("matplotlib")  # found, not imported
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data/fonts/ttf" / f"{name}.ttf"


def unusual_characters(texts: Iterable[str]) -> frozenset[str]:
    characters = {character for text in texts if not text.isascii() for character in text}
    return frozenset(
        c
        for c in characters
        if not any(ord(c) in block for block in _BUILT_IN) and unicodedata.category(c)[0] in "LNPS"
    )


@cache
def fallbacks(characters: frozenset[str]) -> tuple[list[str], list[str]]:
    """Files of fonts that have these characters, and the characters that no installed font has."""
    if not characters:
        return [], []
    from matplotlib import font_manager, ft2font

    needed, files = set(characters), []
    installed = sorted(
        font_manager.findSystemFonts(), key=lambda file: ("Regular" not in file, "Sans" not in file, file)
    )
    for file in [str(bundled("DejaVuSans")), *installed]:
        try:
            font = ft2font.FT2Font(file)
        except (OSError, RuntimeError):
            continue
        if font.scalable and (covered := {c for c in needed if font.get_char_index(ord(c))}):
            needed -= covered
            files.append(file)
        if not needed:
            break
    return files, sorted(needed)


def font_warning(texts: Iterable[str]) -> str | None:
    if not (lacking := fallbacks(unusual_characters(texts))[1]):
        return None
    scripts = {unicodedata.name(character, "UNKNOWN").split()[0] for character in lacking}
    font = "Noto Sans CJK (fonts-noto-cjk)" if scripts & {"CJK", "HIRAGANA", "KATAKANA", "HANGUL"} else "a Noto font"
    return (
        f"Warning: no installed font has the characters {' '.join(lacking[:8])}, so the PDF and figures show boxes. "
        f"Install {font}, then: regpipe run -- --forceall"
    )

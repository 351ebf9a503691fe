"""The template files that are not run: the short texts of axes, verdicts and reasons, and the style sheet."""

import tomllib
from pathlib import Path

from regpipe.errors import refusal
from regpipe.resources import ROOT, TEMPLATES

Words = dict[str, dict[str, str]]


def _template_path(folder: Path, name: str) -> Path:
    override = folder / TEMPLATES / name
    return override if override.is_file() else ROOT / TEMPLATES / name


def load_words(folder: Path) -> Words:
    """A study's own words.toml need hold only the words that it changes."""
    words = tomllib.loads((ROOT / TEMPLATES / "words.toml").read_text("utf-8"))
    try:
        changed = tomllib.loads(_template_path(folder, "words.toml").read_text("utf-8-sig"))
        return {group: entries | changed.get(group, {}) for group, entries in words.items()}
    except (ValueError, TypeError) as error:
        raise refusal(f"{TEMPLATES / 'words.toml'} cannot be read: {error}") from None


def stylesheet(folder: Path) -> str:
    """A study's own style.css is added after regpipe's, so it need hold only what it changes."""
    files = dict.fromkeys([ROOT / TEMPLATES / "style.css", _template_path(folder, "style.css")])
    return "\n".join(file.read_text("utf-8-sig", "replace") for file in files).replace("</", "<\\/")

"""Fingerprints of settings, code and templates. Snakemake's own triggers miss edited modules and older data."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from regpipe import __version__
from regpipe.resources import ROOT, TEMPLATES, code_files, files_under
from regpipe.study.files import checksum

LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "pyreadstat",
    "python-calamine",
    "chardet",
    "pydantic",
    "snakemake",
    "jinja2",
    "matplotlib",
    "pillow",
    "weasyprint",
    "pikepdf",
    "python-docx",
)


class TemplateFiles(BaseModel, frozen=True):
    """Some of the templates that a study uses. Its folder is no part of a fingerprint."""

    folder: Path = Field(exclude=True)
    fingerprint: str


def fingerprint(*parts: Any) -> str:
    # Keys stay in their own order, which matters for blocks, levels and exclusions.
    return hashlib.sha256(json.dumps(parts, default=to_jsonable_python).encode()).hexdigest()[:20]


def software() -> dict[str, str]:
    return {"regpipe": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def code_fingerprint(versions: dict[str, str]) -> str:
    code = {name: path for name, path in code_files().items() if not name.startswith(TEMPLATES.as_posix())}
    return fingerprint(_checksums(code), versions)


def template_settings(folder: Path) -> dict[str, TemplateFiles]:
    """All the templates, and apart those that figures and pages use, so that a new sentence redraws nothing."""
    files: dict[str, Path] = {}
    for owner, base in {"regpipe": ROOT / TEMPLATES, "study": folder / TEMPLATES}.items():
        files |= {f"{owner} {path.relative_to(base)}": path for path in files_under(base)}
    checksums = _checksums(files)
    settings = {}
    for setting, suffix in {"templates": "", "words": ".toml", "style": ".css"}.items():
        chosen = {name: digest for name, digest in checksums.items() if name.endswith(suffix)}
        settings[setting] = TemplateFiles(folder=folder, fingerprint=fingerprint(chosen))
    return settings


def _checksums(files: dict[str, Path]) -> dict[str, str]:
    return {name: checksum(path) for name, path in files.items()}

"""A study's files: the data that it names, and the study file itself."""

import hashlib
import sys
import unicodedata
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from regpipe import limits
from regpipe.errors import Where, refusal
from regpipe.names import near_match, quote
from regpipe.resources import STUDY_FILE
from regpipe.study.schema import Analysis


def named_files(study: Analysis) -> dict[Where, str]:
    paths: dict[Where, str] = {("data", "path"): study.data.path}
    if study.data.codebook:
        paths["data", "codebook"] = study.data.codebook
    for number, join in enumerate(study.data.join):
        paths["data", "join", number, "path"] = join.path
        if join.codebook:
            paths["data", "join", number, "codebook"] = join.codebook
    for name, model in study.models.items():
        paths |= {("models", name, key): path for key, path in model.other_files.items()}
    return paths


def data_paths(study: Analysis) -> list[str]:
    """The main data file, then any that models validate on or predict for."""
    others = [path for model in study.models.values() for path in model.other_files.values()]
    return list(dict.fromkeys([study.data.path, *others]))


def write_study_file(folder: Path, keys: dict[str, Any]) -> None:
    yaml = YAML(typ="safe", pure=True)
    yaml.width = sys.maxsize  # a key that is wrapped in the middle cannot be read back
    yaml.allow_unicode = True
    yaml.default_flow_style = None
    yaml.representer.sort_base_mapping_type_on_output = False
    with (folder / STUDY_FILE).open("wb") as file:
        yaml.dump({"format": 1} | keys, file)


def checksum(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def spellings(folder: Path, path: str) -> list[Path]:
    """A study file typed on Windows has backslashes, and macOS may store accents as separate characters."""
    with_slashes = path.replace("\\", "/")
    forms = [path, unicodedata.normalize("NFC", with_slashes), unicodedata.normalize("NFD", with_slashes)]
    return [folder / Path(form).expanduser() for form in forms]


def data_file(folder: Path, path: str) -> Path:
    candidates = spellings(folder, path)
    file = next((candidate for candidate in candidates if candidate.is_file()), None)
    if file is None:
        beside = candidates[1].parent
        neighbours = [other.name for other in beside.iterdir()] if beside.is_dir() else []
        hint = near_match(candidates[1].name, neighbours)
        raise refusal(f"There is no file {quote(path)}. Paths start from the study folder.{hint}")
    if file.stat().st_size > limits.DATA_FILE_BYTES:
        raise refusal(f"{quote(path)} is larger than the limit of {limits.DATA_FILE_BYTES:,} bytes.")
    return file

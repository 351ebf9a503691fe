"""Snakemake's --configfile and --config, which change a study for one run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from regpipe.errors import StudyError, Where, refusal
from regpipe.resources import STUDY_FILE
from regpipe.study.load import StudyFile, load_study, read_tree, tree_in, validate, with_lines
from regpipe.study.yaml_tree import Tree


@dataclass(frozen=True)
class Overrides:
    files: tuple[Path, ...] = ()
    entries: tuple[str, ...] = ()  # as typed: key=value

    def __bool__(self) -> bool:
        return bool(self.files or self.entries)


NO_OVERRIDES = Overrides()


@dataclass(frozen=True)
class _Layer:
    source: str | None  # None for the study file
    keys: dict[str, Any]
    lines: Mapping[Where, int | None]


def load_overridden(folder: Path, overrides: Overrides) -> StudyFile:
    """Each file and entry changes just the keys that it gives.

    A file with its own data and models is a whole study, and takes nothing from the study file: in a clone, the
    example's scales and models would otherwise leak into it.
    """
    if not overrides:
        return load_study(folder)
    layers = [_file_layer(file) for file in overrides.files]
    stands_alone = any(_is_a_whole_study(layer.keys) for layer in layers)
    if not stands_alone and (not layers or (folder / STUDY_FILE).exists()):
        layers.insert(0, _layer(None, read_tree(folder)))
    layers += map(_entry_layer, overrides.entries)
    keys: dict[str, Any] = {}
    lines: dict[Where, int | None] = {}
    sources: dict[Where, str | None] = {}
    for layer in layers:
        keys = _merged(keys, layer.keys)
        lines.update(layer.lines)
        sources.update(dict.fromkeys(layer.lines, layer.source))
    try:
        return StudyFile(folder, validate(keys), lines, sources)
    except StudyError as error:
        raise with_lines(error, lines, sources) from None


def check_config_file(file: Path) -> None:
    """For use before Snakemake reads it, whose messages name no line and no fix."""
    _file_layer(file)


def _is_a_whole_study(keys: dict[str, Any]) -> bool:
    return "models" in keys and isinstance(keys.get("data"), dict) and "path" in keys["data"]


def _file_layer(file: Path) -> _Layer:
    with _typed_in(str(file)):
        if not file.is_file():
            raise refusal("There is no such file.")
        return _layer(str(file), tree_in(file))


def _layer(source: str | None, tree: Tree) -> _Layer:
    if tree.problems:
        raise StudyError(*tree.problems)
    if not isinstance(tree.data, dict):
        raise refusal("This file has no keys. Write them as in the study file.")
    return _Layer(source, tree.data, tree.lines)


def _entry_layer(entry: str) -> _Layer:
    """Text stays as it is typed, as in a study file."""
    source = f"--config {entry}"
    key, _, text = entry.partition("=")
    if not text.lstrip().startswith(("[", "{")):
        return _Layer(source, {key: text or None}, {(key,): None})
    with _typed_in(source):
        tree = Tree(text.encode())
        if tree.problems:
            raise StudyError(*tree.problems)
    return _Layer(source, {key: tree.data}, {(key, *where): None for where in tree.lines})


@contextmanager
def _typed_in(source: str) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(*(replace(problem, source=source) for problem in error.problems)) from None


def _merged(keys: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(keys)
    for key, value in changes.items():
        are_both_mappings = isinstance(value, dict) and isinstance(keys.get(key), dict)
        merged[key] = _merged(keys[key], value) if are_both_mappings else value
    return merged

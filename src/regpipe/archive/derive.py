"""The study as it is published: its study file and data, laid out in a folder of their own."""

import io
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from regpipe.archive.layout import is_place_for_data
from regpipe.archive.privacy import names_people, public_reason, public_rule
from regpipe.archive.reduce import Use, reason_code, reduce_file
from regpipe.data import arrays
from regpipe.data.catalogue import Catalogue
from regpipe.data.code_lists import is_run_together
from regpipe.data.exclusion import Applied, all_cases, apply_rules
from regpipe.data.export import Column, write_csv
from regpipe.data.readers.codebook import Codebook, encode_codebook
from regpipe.data.recipe import resolve
from regpipe.data.table import RawTable
from regpipe.errors import Problems, Where
from regpipe.names import matches
from regpipe.resources import STUDY_FILE
from regpipe.study.files import data_file, named_files
from regpipe.study.schema import FileOptions, Study

CODEBOOK = "data/codebook.json"


@dataclass
class Published:
    paths: dict[str, str] = field(default_factory=dict)  # where each data file of the study now is
    columns: dict[str, list[str]] = field(default_factory=dict)  # of each file that the archive holds
    rules: list[tuple[str, str]] = field(default_factory=list)  # each reason, and its rule in a form fit to publish


class Publisher:
    def __init__(self, source: Path, study: Study, tables: dict[str, RawTable], target: Path) -> None:
        self.source, self.study, self.target = source, study, target
        self.keys: dict[str, Any] = study.model_dump(mode="json", exclude_unset=True)
        self.catalogues = {path: Catalogue(study, table) for path, table in tables.items()}
        self.published = Published()
        self._taken_names: list[str] = []

    def publish(self) -> Published:
        (self.target / STUDY_FILE).parent.mkdir(parents=True)
        {"raw": self._raw, "none": self._none, "used": self._used}[self.study.archive.data]()
        if not (self.target / STUDY_FILE).exists():
            self._write_study_file()
        return self.published

    def _raw(self) -> None:
        paths = named_files(self.study).values()
        is_portable = all(is_place_for_data(path) for path in paths)
        self._copy_files({path: path if is_portable else None for path in paths})
        for path, catalogue in self.catalogues.items():
            self.published.columns[self.published.paths[path]] = [column.name for column in catalogue.table.columns]
        if is_portable:
            shutil.copyfile(self.source / STUDY_FILE, self.target / STUDY_FILE)

    def _none(self) -> None:
        self._copy_files(dict.fromkeys(named_files(self.study).values()))
        uses = self._uses()
        self._rewrite_rules(uses, by_code=False)
        self._skip_named_rows(uses)
        self.keys["data"].pop("id", None)
        self.keys["case_data"] = False

    def _used(self) -> None:
        uses, codebook, renumbered = self._uses(), Codebook(), set()
        reduced = {path: reduce_file(self.catalogues[path], own) for path, own in uses.items()}
        headers = [header for own in reduced.values() for header, _ in own.columns]
        self._taken_names = [*headers, *self.study.variables, *self.study.scales]
        codes = self._rewrite_rules(uses, by_code=True)
        for path, own in reduced.items():
            name = self._new_path(path, ".csv")
            rows = [(self._unused_name("row"), np.arange(1, self.catalogues[path].table.rows + 1))]
            columns = [*rows, *self._reason_columns(path, uses[path], codes), *own.columns]
            (self.target / name).parent.mkdir(parents=True, exist_ok=True)
            write_csv(self.target / name, columns)
            self.published.columns[name] = [header for header, _ in columns]
            codebook[PurePosixPath(name).name] = own.metadata
            renumbered |= own.renumbered
        (self.target / CODEBOOK).write_bytes(encode_codebook(codebook))
        data = {key: value for key, value in self.keys["data"].items() if key not in {*FileOptions.model_fields, "id"}}
        self.keys["data"] = data | {"codebook": CODEBOOK, "delimiter": ",", "encoding": "utf-8", "header_row": 1}
        self._drop_unused_declarations(uses[self.study.data.path], renumbered)
        texts = [cells for _, cells in reduced[self.study.data.path].columns]
        for own in (self.keys["data"], *self.keys["variables"].values(), *self.keys["scales"].values()):
            if "missing_codes" in own:  # with its cell left out, a code such as 2,3 would pass for a mistyped list
                own["missing_codes"] = [code for code in own["missing_codes"] if not is_run_together(code, texts)]

    def _uses(self) -> dict[str, list[Use]]:
        uses: dict[str, list[Use]] = {path: [] for path in self.catalogues}
        for model, spec in self.study.models.items():
            recipe = resolve(self.catalogues[self.study.data.path], model, Problems())
            for key, path in [(None, self.study.data.path), *spec.other_files.items()]:
                catalogue = self.catalogues[path]
                cases = all_cases(catalogue, Problems())
                cases, applied = apply_rules(catalogue, model, cases, Problems(), key)
                own = recipe.for_second_file(key) if key else recipe
                uses[path].append(Use(model, key, own, cases, applied))
        return uses

    def _main_rules(self, uses: dict[str, list[Use]]) -> dict[Where, Applied]:
        return {own.where: own for use in uses[self.study.data.path] if not use.second_file for own in use.applied}

    def _rewrite_rules(self, uses: dict[str, list[Use]], *, by_code: bool) -> dict[Where, str]:
        """Gives the code that marks each rule's rows, where the rules are to match on a column of such codes."""
        catalogue, codes = self.catalogues[self.study.data.path], dict[Where, str]()
        for owner in (self.keys, *self.keys["models"].values()):
            owner.pop("exclude", None)
        for where, applied in self._main_rules(uses).items():
            owner = self.keys["models"][where[1]] if where[0] == "models" else self.keys
            rules = owner.setdefault("exclude", {})
            reason, rule = public_reason(catalogue, applied, set(rules)), public_rule(catalogue, applied)
            codes[where] = reason_code(len(codes) + 1, reason)
            rules[reason] = f"{self._reason_header(where)} == {codes[where]}" if by_code else rule
            self.published.rules.append((reason, rule))
        return codes

    def _skip_named_rows(self, uses: dict[str, list[Use]]) -> None:
        """A rule that is rewritten by row number no longer reaches the second files."""
        main = self.study.data.path
        rewritten = {where for where, own in self._main_rules(uses).items() if names_people(self.catalogues[main], own)}
        for use in (use for path in uses if path != main for use in uses[path]):
            if rows := [row + 1 for own in use.applied if own.where in rewritten for row in own.rows.tolist()]:
                skipped = self.keys["models"][use.model].setdefault("skip_rows", {})
                skipped[use.second_file] = sorted([*skipped.get(use.second_file, []), *rows])

    def _reason_header(self, where: Where) -> str:
        number = list(self.study.models).index(str(where[1])) + 1 if where[0] == "models" else 0
        return self._unused_name(f"excluded_from_model_{number}" if number else "excluded")

    def _reason_columns(self, path: str, uses: list[Use], codes: dict[Where, str]) -> Iterator[tuple[str, Column]]:
        marks: dict[str, np.ndarray] = {}
        for applied in (applied for use in uses for applied in use.applied):
            own = marks.setdefault(self._reason_header(applied.where), np.zeros(self.catalogues[path].table.rows, int))
            own[applied.rows] = list(codes).index(applied.where) + 1
        texts = arrays.from_texts([None, *codes.values()])
        return ((header, arrays.take(texts, own)) for header, own in marks.items())

    def _unused_name(self, name: str) -> str:
        return self._unused_name(f"{name}_") if matches(name, self._taken_names) else name

    def _drop_unused_declarations(self, uses: list[Use], renumbered: set[str]) -> None:
        variables = {name for use in uses for name in use.recipe.columns}
        scales = [name for use in uses for name in use.recipe.scales]
        for scale in scales:  # grows as subscales are found
            scales += [own for text in self.study.scales[scale].scales for own in matches(text, self.study.scales)]
        self.keys["scales"] = {name: own for name, own in self.keys.get("scales", {}).items() if name in scales}
        self.keys["variables"] = {
            name: {key: value for key, value in own.items() if name not in renumbered or key in ("column", "label")}
            for name, own in self.keys.get("variables", {}).items()
            if name in variables
        }

    def _new_path(self, path: str, suffix: str) -> str:
        """A neutral name, as the real one may hold a person's or a computer's."""
        number = len(self.published.paths) + 1
        self.published.paths[path] = f"data/raw/data{f'-{number}' if number > 1 else ''}{suffix}"
        return self.published.paths[path]

    def _copy_files(self, paths: dict[str, str | None]) -> None:
        for path, kept in paths.items():
            file = data_file(self.source, path)
            # An archive's own codebook describes its files by name.
            same_name = f"data/raw/{file.name}" if (self.study.data.codebook or "").endswith(".json") else None
            name = self.published.paths[path] = kept or same_name or self._new_path(path, file.suffix.lower())
            (self.target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self.target / name)

    def _write_study_file(self) -> None:
        for where, path in named_files(self.study).items():
            owner, key = (
                (self.keys["models"][where[1]], where[2]) if where[0] == "models" else (self.keys["data"], where[1])
            )
            owner, key = (owner[key], "data") if key == "validation" else (owner, key)
            if path in self.published.paths:
                owner[key] = self.published.paths[path]
        yaml, text = YAML(typ="safe", pure=True), io.BytesIO()
        yaml.width, yaml.allow_unicode, yaml.default_flow_style = 120, True, None
        yaml.representer.sort_base_mapping_type_on_output = False
        yaml.dump({"format": 1} | self.keys, text)
        (self.target / STUDY_FILE).write_bytes(text.getvalue())

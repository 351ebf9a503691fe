"""The study as it is published: its study file and data, laid out in a folder of their own."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from regpipe.archive.columns import numbered
from regpipe.archive.formulas import Formulas
from regpipe.archive.paths import is_place_for_data
from regpipe.archive.reduce import Reduced, reduce_files
from regpipe.archive.rules import Rules
from regpipe.archive.unquoted import Unquoter
from regpipe.archive.uses import find_uses
from regpipe.data import arrays
from regpipe.data.entries.cells import identifiers
from regpipe.data.readers.codebook import Codebook, encode_codebook
from regpipe.data.records import Changes, Computation
from regpipe.data.sample.export import Column, write_csv
from regpipe.data.sample.variables import Categorical
from regpipe.data.table import RawTable
from regpipe.errors import Where
from regpipe.models.listed_cases import cleaned_value
from regpipe.names import matches
from regpipe.resources import STUDY_FILE
from regpipe.study.expressions.text import as_text
from regpipe.study.files import data_file, named_files, write_study_file
from regpipe.study.schema import Study

CODEBOOK = "data/codebook.json"
_KEPT_WITH_CLEAN_DATA = ("path", "out_of_range", "real_rows", "read_as")


@dataclass
class Published:
    paths: dict[str, str] = field(default_factory=dict)  # where each data file of the study now is
    columns: dict[str, list[str]] = field(default_factory=dict)  # of each file that the archive holds
    rules: list[tuple[str, str]] = field(default_factory=list)  # each reason and rule, in a form fit to publish
    formulas: dict[str, str] = field(default_factory=dict)  # of each computed variable, likewise
    ready_made: list[str] = field(default_factory=list)  # the computed variables that a rerun does not compute
    changes: dict[str, Changes] = field(default_factory=dict)  # what cleaning did to the original's columns


class Publisher:
    def __init__(self, source: Path, study: Study, tables: dict[str, RawTable], target: Path) -> None:
        self.source = source
        self.study = study
        self.tables = tables
        self.target = target
        self.uses = find_uses(study, tables)
        self._main_uses = [use for use in self.uses if not use.second_file]
        self.catalogue = self.uses[0].catalogue
        self.keys: dict[str, Any] = self.catalogue.study.model_dump(mode="json", exclude_unset=True)
        self.published = Published()
        for use in self._main_uses:
            self.published.changes |= use.cleaned.changes
        self._definitions = self.uses[0].cleaned.definitions
        self._computations: dict[str, Computation] = {}
        for use in self._main_uses:
            self._computations = use.cleaned.computed_for_rules | self._computations | use.cleaned.computations
        self.published.formulas = {name: as_text(made.public) for name, made in self._computations.items()}
        named = (name for use in self.uses for name in (*use.cleaned.recipe.columns, *use.cleaned.recipe.scales))
        self._names = self._definitions.reached_from(named)

    def publish(self) -> Published:
        (self.target / STUDY_FILE).parent.mkdir(parents=True)
        publishers = {"raw": self._raw, "none": self._none, "used": self._used}
        publishers[self.study.archive.data]()
        if not (self.target / STUDY_FILE).exists():
            self._point_to_new_paths()
            write_study_file(self.target, self.keys)
        return self.published

    @property
    def _has_repeated_ids(self) -> bool:
        return any(use.cleaned.cases.persons is not None for use in self._main_uses)

    def _raw(self) -> None:
        paths = named_files(self.study).values()
        is_portable = all(is_place_for_data(path) for path in paths)
        self._copy_files({path: path if is_portable else None for path in paths})
        for path, table in self.tables.items():
            self.published.columns[self.published.paths[path]] = [column.name for column in table.columns]
        if is_portable:
            shutil.copyfile(self.source / STUDY_FILE, self.target / STUDY_FILE)

    def _none(self) -> None:
        self._copy_files(dict.fromkeys(named_files(self.study).values()))
        rules = Rules(self.keys, self.uses)
        data = self.keys["data"]
        columns = self._definitions.reached_from([*self._names, *rules.by_row_number()])
        self.published.rules = rules.described()
        self.keys["variables"] = {name: keys for name, keys in self.keys["variables"].items() if name in columns}
        computed = [name for name in self.study.compute if name in columns]
        read = [name for variable in computed for name in self._definitions.inputs_of(variable)]
        owners = [item.owner for item in map(self.uses[0].computer.source.item_named, read) if item]
        self.keys["scales"] = self._scales([*columns, *owners])
        files = {PurePosixPath(self.published.paths[use.path]).name: use.catalogue for use in self.uses}
        unquoter = Unquoter(files, self._definitions)
        self._set_compute({name: unquoter.expression(self._computations[name]) for name in computed})
        unquoter.rewrite(data, columns)
        for name, declaration in self.keys["variables"].items():
            unquoter.rewrite(declaration, [name])
        for name, declaration in self.keys["scales"].items():
            unquoter.rewrite(declaration, self._items(name, "items"))
        self._clean_listed_cases()
        if not (self._has_repeated_ids or any(map(self.catalogue.is_id, columns))):
            data.pop("id", None)
        if self.catalogue.table.reading.label_row:
            data["label_row"] = True
        self.keys |= {"case_data": False, "identify": "none"}

    def _used(self) -> None:
        formulas = Formulas(self.uses)
        reduced = reduce_files(self.catalogue.study, self.uses, formulas)
        self._set_compute(formulas.redone)
        self.published.ready_made = [name for name in self.study.compute if reduced.versions(name)]
        rules = Rules(self.keys, self.uses)
        rules.by_code(self._reason_header)
        self.published.rules = rules.described()
        self._write_clean_files(reduced, rules)
        data = {key: value for key, value in self.keys["data"].items() if key in _KEPT_WITH_CLEAN_DATA}
        if self._has_repeated_ids:
            data["id"] = self._unused_name("person")
        self.keys["data"] = data | {"codebook": CODEBOOK, "delimiter": ",", "encoding": "utf-8", "header_row": 1}
        self._clean_listed_cases()
        self.keys["variables"] = {name: keys for name, keys in reduced.variables.items() if keys}
        self.keys["scales"] = self._scales(self._names)
        if described := self.uses[0].cleaned.recipe.described:
            self.keys["participants"] = {"describe": list(described)}
        for name, scale in self.keys["scales"].items():
            scale.pop("missing_codes", None)
            scale.pop("recode", None)
            scale |= {key: self._items(name, key) for key in ("items", "reverse") if key in scale}
            if name in reduced.scale_recodes:
                scale["recode"] = reduced.scale_recodes[name]

    def _write_clean_files(self, reduced: Reduced, rules: Rules) -> None:
        codebook = Codebook()
        for path, cleaned in reduced.columns.items():
            name = self._new_path(path, ".csv")
            columns = [*self._identities(path), *rules.code_columns(path, self._reason_header)]
            columns += [(header, column.texts) for header, column in cleaned.items()]
            (self.target / name).parent.mkdir(parents=True, exist_ok=True)
            write_csv(self.target / name, columns)
            self.published.columns[name] = [header for header, _ in columns]
            codebook[PurePosixPath(name).name] = {header: column.metadata for header, column in cleaned.items()}
        (self.target / CODEBOOK).write_bytes(encode_codebook(codebook))

    def _identities(self, path: str) -> Iterator[tuple[str, Column]]:
        """Row numbers and, where some people have several rows, a number for each person."""
        table = self.tables[path]
        numbers = np.full(table.rows, np.nan)
        numbers[table.case_rows] = table.case_rows + 1
        yield self._unused_name("row"), numbers
        if path == self.study.data.path and self._has_repeated_ids:
            is_kept = np.zeros(table.rows, bool)
            for use in self.uses:
                if use.path == path:
                    is_kept[use.cleaned.rows_left_by_rules] = True
            ids = identifiers(self.catalogue.column(self.catalogue.require(self.study.data.id or "")))
            codes, distinct = arrays.encode(arrays.take(ids, np.flatnonzero(is_kept)))
            people = numbered("Person", np.where(codes < len(distinct), codes, -1))
            yield self._unused_name("person"), arrays.spread(people, is_kept)

    def _clean_listed_cases(self) -> None:
        """They may give an answer as the original file has it."""
        for use in self._main_uses:
            listed = self.keys["models"][use.model].get("predict")
            if not isinstance(listed, list):
                continue
            for name, variable in use.cleaned.variables.items():
                levels = variable.levels if isinstance(variable, Categorical) else None
                for case in listed:
                    for key in matches(name, case):
                        case[key] = cleaned_value(case[key], self.catalogue.spec(name), levels)

    def _items(self, scale: str, key: str) -> list[str]:
        return [name for text in getattr(self.study.scales[scale], key) for name in self.catalogue.expand(text)]

    def _set_compute(self, expressions: dict[str, str]) -> None:
        self.keys["compute"] = expressions
        if not expressions:
            del self.keys["compute"]

    def _scales(self, names: list[str]) -> dict[str, Any]:
        """Those among the names, with their subscales."""
        used = [name for name in names if name in self.study.scales]
        for scale in used:  # grows as subscales are found
            for subscale in self.study.scales[scale].scales:
                used += matches(subscale, self.study.scales)
        return {name: keys for name, keys in self.keys["scales"].items() if name in used}

    def _reason_header(self, where: Where) -> str:
        if where[0] != "models":
            return self._unused_name("excluded")
        number = list(self.study.models).index(str(where[1])) + 1
        return self._unused_name(f"excluded_from_model_{number}")

    def _unused_name(self, name: str) -> str:
        return self._unused_name(f"{name}_") if matches(name, [*self._names, *self.study.scales]) else name

    def _new_path(self, path: str, suffix: str) -> str:
        """A neutral name, as the real one may hold a person's or a computer's."""
        number = len(self.published.paths) + 1
        stem = f"data-{number}" if number > 1 else "data"
        self.published.paths[path] = f"data/raw/{stem}{suffix}"
        return self.published.paths[path]

    def _copy_files(self, paths: dict[str, str | None]) -> None:
        for path, kept in paths.items():
            file = data_file(self.source, path)
            if kept:
                name = kept
            elif (self.study.data.codebook or "").endswith(".json"):  # an archive's, which describes files by name
                name = f"data/raw/{file.name}"
            else:
                name = self._new_path(path, file.suffix.lower())
            self.published.paths[path] = name
            (self.target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self.target / name)

    def _point_to_new_paths(self) -> None:
        for where, path in named_files(self.study).items():
            if path not in self.published.paths:
                continue
            new_path = self.published.paths[path]
            if where[0] != "models":
                self.keys["data"][where[1]] = new_path
            elif where[2] == "validation":
                self.keys["models"][where[1]]["validation"]["data"] = new_path
            else:
                self.keys["models"][where[1]][where[2]] = new_path

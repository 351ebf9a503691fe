"""The study as it is being published: the keys of its new study file, and what has gone into its folder."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regpipe.archive.uses import find_uses
from regpipe.data.records import Changes, Computation, Join
from regpipe.data.sample.variables import Categorical
from regpipe.data.table import RawTable
from regpipe.models.listed_cases import cleaned_value
from regpipe.names import matches
from regpipe.study.expressions.text import as_text
from regpipe.study.files import data_file
from regpipe.study.schema import Study


@dataclass
class Published:
    paths: dict[str, str] = field(default_factory=dict)  # where each data file of the study now is
    columns: dict[str, list[str]] = field(default_factory=dict)  # of each file that the archive holds
    rules: list[tuple[str, str]] = field(default_factory=list)  # each reason and rule, in a form fit to publish
    formulas: dict[str, str] = field(default_factory=dict)  # of each computed variable, likewise
    ready_made: list[str] = field(default_factory=list)  # the computed variables that a rerun does not compute
    merged: list[tuple[str, Join]] = field(default_factory=list)  # by path, the files now within the main one
    changes: dict[str, Changes] = field(default_factory=dict)  # what cleaning did to the original's columns


class Edition:
    def __init__(self, source: Path, study: Study, tables: dict[str, RawTable], target: Path) -> None:
        self.source = source
        self.study = study
        self.tables = tables
        self.target = target
        self.uses = find_uses(study, tables)
        self.main_uses = [use for use in self.uses if not use.second_file]
        self.catalogue = self.uses[0].catalogue
        self.definitions = self.uses[0].cleaned.definitions
        self.keys: dict[str, Any] = self.catalogue.study.model_dump(mode="json", exclude_unset=True)
        self.published = Published()
        self.computations: dict[str, Computation] = {}
        for use in self.main_uses:
            self.published.changes |= use.cleaned.changes
            self.computations = use.cleaned.computed_for_rules | self.computations | use.cleaned.computations
        computed = [name for name in study.compute if name in self.computations]
        self.published.formulas = {name: as_text(self.computations[name].public) for name in computed}
        named = (name for use in self.uses for name in (*use.cleaned.recipe.columns, *use.cleaned.recipe.scales))
        self.names = self.definitions.reached_from(named)  # all that the models need

    @property
    def has_repeated_ids(self) -> bool:
        return any(use.cleaned.cases.persons is not None for use in self.main_uses)

    def keep_only(self, names: list[str], compute: dict[str, str]) -> None:
        """Of the scales, those among the names and their subscales."""
        used = [name for name in names if name in self.study.scales]
        for scale in used:  # grows as subscales are found
            for subscale in self.study.scales[scale].scales:
                used += matches(subscale, self.study.scales)
        self.keys["scales"] = {name: keys for name, keys in self.keys["scales"].items() if name in used}
        self.keys["compute"] = compute
        if not compute:
            del self.keys["compute"]

    def clean_listed_cases(self) -> None:
        """They may give an answer as the original file has it."""
        for use in self.main_uses:
            listed = self.keys["models"][use.model].get("predict")
            if not isinstance(listed, list):
                continue
            for name, variable in use.cleaned.variables.items():
                levels = variable.levels if isinstance(variable, Categorical) else None
                for case in listed:
                    for key in matches(name, case):
                        case[key] = cleaned_value(case[key], self.catalogue.spec(name), levels)

    def new_path(self, path: str, suffix: str) -> str:
        """A neutral name, as the real one may hold a person's or a computer's."""
        number = len(self.published.paths) + 1
        stem = f"data-{number}" if number > 1 else "data"
        self.published.paths[path] = f"data/raw/{stem}{suffix}"
        return self.published.paths[path]

    def copy_files(self, paths: dict[str, str | None]) -> None:
        for path, kept in paths.items():
            file = data_file(self.source, path)
            if kept:
                name = kept
            elif (self.study.data.codebook or "").endswith(".json"):  # an archive's, which describes files by name
                name = f"data/raw/{file.name}"
            else:
                name = self.new_path(path, file.suffix.lower())
            self.published.paths[path] = name
            (self.target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self.target / name)

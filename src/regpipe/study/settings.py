"""The settings that rules and stages ask for by name: the keys of the study file, and what follows from them."""

import re
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from regpipe.names import fold
from regpipe.study.schema import (
    Analysis,
    FileOptions,
    ModelSpec,
    SampleSpec,
    SelectionSpec,
    Study,
    ValidationSpec,
    VariableSpec,
)

Settings = dict[str, Any]
FULL_DETAIL_FITS = 10
_BETWEEN_NAMES = re.compile(r"[*:^()]")


class DataFile(BaseModel, frozen=True, defer_build=True):
    """A file and how to read it. Its folder is no part of a fingerprint, so a study can be moved with its cache."""

    folder: Path = Field(exclude=True)
    path: str
    options: FileOptions
    checksums: dict[str, str]  # of the file and its codebook when the run began; empty where nothing is stored

    @property
    def checksum(self) -> str:
        return self.checksums[self.path]


def study_settings(study: Study, folder: Path, checksums: dict[str, str]) -> Settings:
    fits = sum(len(spec.all_outcomes) for spec in study.models.values())
    is_full = study.detail == "full" or (study.detail is None and fits <= FULL_DETAIL_FITS)
    return dict(study) | {
        "data_file": data_file_of(study, study.data.path, folder, checksums),
        "joined_files": [_data_file(join.path, join, folder, checksums) for join in study.data.join] or None,
        "joining": _joining_study(study) if study.data.join else None,
        "checksums": checksums,
        "variables": _without_labels(study.variables),
        "scales": _without_labels(study.scales),
        "labels": study.labels,
        "described": study.participants.describe or None,
        "identifying_columns": study.identifying_columns,
        "keeps_ids": study.identify != "none",
        "prints_ids": study.identify == "reports",
        "full": is_full,
        "plots": is_full,
        "wants_pdf": "pdf" in study.formats,
        "wants_html": "html" in study.formats,
        "wants_docx": "docx" in study.formats,
    }


def model_settings(study: Study, name: str, of_study: Settings) -> Settings:
    """A model's own `exclude` is among its `sample`, and leaves the name to the study's."""
    spec = study.models[name]
    main_file: DataFile = of_study["data_file"]
    settings: Settings = spec_settings(spec) | of_study | {"name": name}
    settings["variables"] = _without_bare_names(settings["variables"], spec, study)
    settings["cleaning"] = cleaning_study(
        name=name,
        data=study.data,
        compute=study.compute,
        exclude=study.exclude,
        variables=settings["variables"],
        scales=settings["scales"],
        keeps_ids=settings["keeps_ids"],
        sample=settings["sample"].model_copy(update=_second_file_keys(spec)),
    )
    for key in ("validation", "predict"):
        path = spec.other_files.get(key)
        settings[f"{key}_file"] = path and data_file_of(study, path, main_file.folder, of_study["checksums"])
    return settings


def fit_settings(study: Study, name: str, outcome: str, folder: Path) -> Settings:
    """All the settings of one fitted model, for stages that run in memory."""
    return model_settings(study, name, study_settings(study, folder, checksums={})) | {"outcome": outcome}


def spec_settings(spec: ModelSpec) -> Settings:
    """Those that one model's keys settle alone. None means that the model does not ask for it."""
    repeats_selection = spec.selection is not None and spec.selection.resamples > 0
    return dict(spec) | {
        "spec": spec,
        "sample": _sample_keys(spec),
        "errors": spec.errors,
        "corrects_few_clusters": spec.corrects_few_clusters,
        "steps": len(spec.blocks) if len(spec.blocks) > 1 else None,
        "repeated_selection": spec.selection if repeats_selection else None,
        "predict": spec.predict or None,
    }


def data_file_of(study: Study, path: str, folder: Path, checksums: dict[str, str]) -> DataFile:
    return _data_file(path, study.data, folder, checksums)


def _data_file(path: str, section: FileOptions, folder: Path, checksums: dict[str, str]) -> DataFile:
    options = FileOptions.model_construct(**{key: getattr(section, key) for key in FileOptions.model_fields})
    known = {name: checksums[name] for name in (path, options.codebook) if name in checksums}
    return DataFile.model_construct(folder=folder, path=path, options=options, checksums=known)


def _joining_study(study: Study) -> Analysis:
    """A study with nothing in it but what joining reads: `data`, and other names for the columns to match by."""
    keys = [study.data.id or "", *chain.from_iterable([*join.on, *join.key] for join in study.data.join)]
    named = set(map(fold, keys))
    variables = {
        name: VariableSpec.model_construct(column=spec.column)
        for name, spec in study.variables.items()
        if spec.column and fold(name) in named
    }
    return Analysis.model_construct(data=study.data, variables=variables, models={})


def cleaning_study(*, name: str, keeps_ids: bool, sample: ModelSpec, **top_level_keys: Any) -> Analysis:
    """A study with nothing in it but what cleaning reads."""
    return Analysis.model_construct(identify="files" if keeps_ids else "none", models={name: sample}, **top_level_keys)


def _sample_keys(spec: ModelSpec) -> ModelSpec:
    """With so much of `selection` as is checked against the model's terms."""
    keys = {key: getattr(spec, key) for key in SampleSpec.model_fields}
    if spec.selection and (spec.selection.always or "subsets" in spec.selection.methods):
        keys["selection"] = SelectionSpec.model_construct(methods=spec.selection.methods, always=spec.selection.always)
    return ModelSpec.model_construct(**keys)


def _second_file_keys(spec: ModelSpec) -> dict[str, Any]:
    paths = spec.other_files
    validation = ValidationSpec.model_construct(data=paths.get("validation"))
    return {"validation": validation, "predict": paths.get("predict", []), "skip_rows": spec.skip_rows}


def _without_bare_names(variables: dict[str, VariableSpec], spec: ModelSpec, study: Study) -> dict[str, VariableSpec]:
    """Leaves out entries that held only a label, so that giving a column its first label reruns no statistics.

    Such an entry also settles how the column is spelt, and is checked against the file. So it stays unless the model's
    own terms do both.
    """
    terms = [*spec.all_outcomes, *spec.predictors, *chain.from_iterable(spec.blocks.values())]
    spellings = defaultdict(set)
    for piece in (piece.strip() for term in terms for piece in (term, *_BETWEEN_NAMES.split(term))):
        spellings[fold(piece)].add(piece)
    spelt_one_way = [name for names in spellings.values() if len(names) == 1 for name in names]
    declared = [name for name in spelt_one_way if name in variables and name not in study.scales]
    bare = {name for name in declared if variables[name].model_fields_set == {"label"}}
    return {name: variable for name, variable in variables.items() if name not in bare} if bare else variables


def _without_labels(declared: dict[str, Any]) -> dict[str, Any]:
    return {name: spec.model_copy(update={"label": None}) for name, spec in declared.items()}

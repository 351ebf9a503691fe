"""What rules run for: the study, each model and each fit, with the settings of each."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from regpipe.engine.fingerprints import fingerprint, software, template_settings
from regpipe.engine.graph import Scope
from regpipe.errors import Problems
from regpipe.resources import STUDY_FILE
from regpipe.study.files import checksum, data_file, named_files
from regpipe.study.schema import Study
from regpipe.study.settings import Settings, model_settings, study_settings

_RESERVED_FOLDERS = ("tables", "figures")
_LONGEST_FOLDER = 40


@dataclass(eq=False)
class Subject:
    scope: Scope
    folder: str  # under results/models, and empty for the study
    settings: Settings
    parent: "Subject | None" = None
    children: list["Subject"] = field(default_factory=list)

    def related(self, scope: Scope) -> list["Subject"]:
        """Those of a scope that hold this one, or that it holds."""
        holder: Subject | None = self
        while holder is not None:
            if holder.scope == scope:
                return [holder]
            holder = holder.parent
        return [held for child in self.children for held in child.related(scope)]

    def is_within(self, other: "Subject") -> bool:
        return self.parent is not None and (self.parent is other or self.parent.is_within(other))

    def add(self, scope: Scope, folder: str, settings: Settings) -> "Subject":
        child = Subject(scope, folder, settings | {"folder": folder}, parent=self)
        self.children.append(child)
        return child


def subjects_of(folder: Path, study: Study, *, is_overridden: bool) -> Subject:
    """The study, which holds its models, which hold their fits."""
    settings = study_settings(study, folder, _checksums(folder, study))
    result_names: dict[str, tuple[str, str | None]] = {}
    settings |= {
        "study": study,
        "study_text": None if is_overridden else checksum(folder / STUDY_FILE),
        "software": software(),
        "result_names": result_names,
        **template_settings(folder),
    }
    whole = Subject("study", "", settings)
    for name, model_folder in folder_names(list(study.models)).items():
        spec = study.models[name]
        model = whole.add("model", model_folder, model_settings(study, name, settings))
        for outcome, outcome_folder in folder_names(spec.all_outcomes).items():
            fit_folder = f"{model_folder}/{outcome_folder}" if spec.outcomes else model_folder
            of_fit = {"outcome": outcome, "is_first_outcome": not model.children}
            model.add("fit", fit_folder, model.settings | of_fit)
            result_names[fit_folder] = (name, outcome if spec.outcomes else None)
    return whole


def folder_names(names: list[str]) -> dict[str, str]:
    """Names that are safe everywhere, and distinct even where letter case is not."""
    slugs = {name: _slug(name) for name in names}
    uses = Counter(slug.lower() for slug in slugs.values())
    folders = {}
    for name, slug in slugs.items():
        is_safe = slug == name and uses[slug.lower()] == 1 and name not in _RESERVED_FOLDERS
        folders[name] = name if is_safe else f"{slug}-{fingerprint(name)[:6]}"
    return folders


def _slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKD", name), flags=re.ASCII)[:_LONGEST_FOLDER]


def _checksums(folder: Path, study: Study) -> dict[str, str]:
    checksums = {}
    problems = Problems()
    for where, path in named_files(study).items():
        with problems.gather(*where):
            if path not in checksums:
                checksums[path] = checksum(data_file(folder, path))
    problems.raise_any()
    return checksums

"""The jobs of a study, each named by a fingerprint of everything that it depends on."""

import hashlib
import json
import platform
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from regpipe import __version__
from regpipe.errors import Problems
from regpipe.resources import RESULTS, ROOT, STUDY_FILE, TEMPLATES, code_files, files_under
from regpipe.study.files import checksum, data_file, named_files
from regpipe.study.schema import FileOptions, Study

CACHE = RESULTS / ".cache"
FULL_DETAIL_FITS = 10
LIBRARIES = (
    *("numpy", "scipy", "pandas", "pyarrow", "pyreadstat", "python-calamine", "chardet", "pydantic", "snakemake"),
    *("jinja2", "matplotlib", "pillow", "weasyprint", "pikepdf", "python-docx"),
)
_SAMPLE_KEYS = {"outcome", "outcomes", "predictors", "blocks", "center", "intercept", "exclude"}
_SAMPLE_KEYS |= {"by", "cluster", "order", "weights"}


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    key: str
    inputs: list["Job"] = field(repr=False)
    model: str = ""
    outcome: str = ""
    folder: str = ""  # of its published files, under results/models
    stage: str = ""  # whose figures it draws

    @property
    def name(self) -> str:
        return ".".join(filter(None, [self.folder.replace("/", "."), self.stage, self.key]))

    @property
    def path(self) -> Path:
        return CACHE / self.rule / f"{self.name}.pkl"


def software() -> dict[str, str]:
    return {"regpipe": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def _fingerprint(*parts: Any) -> str:
    # Keys stay in their own order, which matters for blocks, levels and exclusions.
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def _files_fingerprint(files: dict[str, Path]) -> str:
    return _fingerprint({name: checksum(path) for name, path in files.items()})


def _slugs(names: list[str]) -> dict[str, str]:
    """Folder names that are safe everywhere, and distinct even where letter case is not."""
    plain = {name: re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKD", name), flags=re.ASCII)[:40] for name in names}
    counts = Counter(slug.lower() for slug in plain.values())
    is_own = {
        name: counts[slug.lower()] == 1 and slug == name not in ("tables", "figures") for name, slug in plain.items()
    }
    return {name: name if is_own[name] else f"{slug}-{_fingerprint(name)[:6]}" for name, slug in plain.items()}


class Plan:
    def __init__(self, folder: Path, study: Study) -> None:
        self.folder, self.study, self.software = folder, study, software()
        self.jobs: dict[str, Job] = {}
        self.checksums: dict[str, str] = {}
        self.data_bytes = 0
        problems = Problems()
        for where, path in named_files(study).items():
            with problems.gather(*where):
                if path not in self.checksums:
                    self.checksums[path] = checksum(file := data_file(folder, path))
                    self.data_bytes += file.stat().st_size
        problems.raise_any()
        fits = sum(len(model.all_outcomes) for model in study.models.values())
        self.full = study.detail == "full" or (study.detail is None and fits <= FULL_DETAIL_FITS)
        self._fingerprint_code()
        self._plan_study()

    def _fingerprint_code(self) -> None:
        code = {name: path for name, path in code_files().items() if not name.startswith(TEMPLATES.as_posix())}
        self._code = _fingerprint(_files_fingerprint(code), self.software)
        owners = {"built in": ROOT / TEMPLATES, "own": self.folder / TEMPLATES}
        templates = {f"{kind} {p.relative_to(base)}": p for kind, base in owners.items() for p in files_under(base)}
        self._templates = {
            suffixes: _files_fingerprint({name: path for name, path in templates.items() if name.endswith(suffixes)})
            for suffixes in ("", ".toml", ".css")
        }

    def _add(self, rule: str, inputs: list[Job], settings: Any = None, **identity: str) -> Job:
        key = _fingerprint(self._code, rule, identity, settings, [job.key for job in inputs])
        job = Job(rule, key, inputs, **identity)
        self.jobs[job.path.as_posix()] = job
        return job

    def of_rule(self, *rules: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.rule in rules]

    def _file(self, path: str | None) -> list[str] | None:
        return [Path(path).name, self.checksums[path]] if path else None

    def _plan_study(self) -> None:
        study, data = self.study, self.study.data
        options = data.model_dump(include=set(FileOptions.model_fields))
        read = self._add("read", [], [options, self._file(data.path), self._file(data.codebook)])
        cleaning = study.model_dump(include={"data", "exclude", "variables", "scales"})
        self._values = _fingerprint(cleaning, study.identify == "none")
        folders = _slugs(list(study.models))
        stages = [job for name in study.models for job in self._plan_model(name, folders[name], read)]
        results = self._add("results", stages, [study.alpha, study.seed])
        front = study.model_dump(mode="json", include={"title", "authors", "note", "paper", "data", "identify"})
        write_up = self._add("write_up", self.of_rule("section"), [front, self._templates[""]])
        figures, css = self.of_rule("figures"), self._templates[".css"]
        layout = self._add("layout", [write_up], css)
        reports = {
            "pdf": self._add("pdf", [write_up, layout, *figures]),
            "html": self._add("html", [write_up, *figures], css),
            "docx": self._add("docx", [write_up, *figures]),
        }
        self._add("archive", [read, results], [study.model_dump(mode="json"), self._templates[""], self._study_text()])
        unwanted = {"archive", *(kind for kind in reports if kind not in study.formats)}
        unwanted |= {"layout"} if "pdf" in unwanted else set()
        self.targets = [job for job in self.jobs.values() if job.rule not in unwanted]

    def _study_text(self) -> str | None:
        """A raw archive holds the study file as it is typed, comments and all."""
        return checksum(self.folder / STUDY_FILE) if self.study.archive.data == "raw" else None

    def _plan_model(self, name: str, folder: str, read: Job) -> list[Job]:
        """Gives the jobs whose results make up the model's."""
        study, spec = self.study, self.study.models[name]
        shared, settings = {"model": name, "folder": folder}, spec.model_dump()
        searched = spec.selection and [spec.selection.always, "subsets" in spec.selection.methods]
        sample_settings = [self._values, spec.model_dump(include=_SAMPLE_KEYS), searched]
        clean = self._add("clean", [read], sample_settings, **shared)
        score = self._add("score", [clean], **shared)
        if study.case_data:
            self._add("export_scores", [score], **shared)
        stages: list[Job] = []
        for outcome, slug in _slugs(spec.all_outcomes).items():
            own = {"model": name, "outcome": outcome, "folder": f"{folder}/{slug}" if spec.outcomes else folder}
            enter = self._add("enter", [clean, score], [study.alpha, spec.errors, spec.corrects_few_clusters], **own)
            wanted = ({} if stages else {"describe": self.full}) | self._stages(name, settings)
            jobs = {rule: self._add(rule, [clean, score, enter], value, **own) for rule, value in wanted.items()}
            stages += [enter, *jobs.values()]
            if study.case_data:
                self._add("export_cases", [clean, score, enter], **own)
            drawing = [self._templates[".toml"], study.figure_files, study.identify]
            for stage in ("assumptions", "describe", "influence", "probe") if self.full else ():
                if stage in jobs:
                    self._add("figures", [score, enter, jobs[stage]], drawing, stage=stage, **own)
        wording = [settings, self._templates[""], study.case_data, study.seed, study.identify]
        self._add("section", stages, wording, **shared)
        return stages

    def _stages(self, name: str, settings: dict[str, Any]) -> dict[str, Any]:
        """The stages after `enter` that a model calls for, each with the settings that it reads."""
        study, spec, seed = self.study, self.study.models[name], self.study.seed
        files = {key: [self._file(path), spec.skip_rows.get(key)] for key, path in spec.other_files.items()}
        always = {"assumptions": self.full, "influence": None, "probe": [settings["compare"], settings["power"]]}
        optional = {
            "hierarchical": len(spec.blocks) > 1,
            "select": settings["selection"],
            "stability": spec.selection and spec.selection.resamples and [settings["selection"], seed],
            "bootstrap": spec.bootstrap and [spec.bootstrap, seed],
            "validate": spec.validation and [settings["validation"], files.get("validation"), seed],
            "predict": bool(spec.predict) and [spec.predict, files.get("predict"), study.case_data],
            "groups": spec.by and [settings, seed],
        }
        return always | {rule: value for rule, value in optional.items() if value}

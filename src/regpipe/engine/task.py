"""One job as its script sees it."""

import runpy
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regpipe.engine import storage
from regpipe.engine.outputs import Outputs
from regpipe.engine.plan import Job, Plan
from regpipe.errors import RegpipeError
from regpipe.names import quote
from regpipe.resources import RESULTS, ROOT
from regpipe.study.files import checksum, data_file
from regpipe.study.schema import Study

if TYPE_CHECKING:
    from regpipe.analysis.pipeline import Pipeline
    from regpipe.analysis.results import Results
    from regpipe.data.table import RawTable

Stored = dict[str, Any]


@cache
def script(rule: str) -> Callable[["Task"], Stored]:
    return runpy.run_path(str(ROOT / "workflow/scripts" / f"{rule}.py"))["main"]


@dataclass(frozen=True)
class Task:
    """Its methods import what they need, so that each worker loads only the libraries of its own jobs."""

    folder: Path
    study: Study
    job: Job
    full: bool
    checksums: dict[str, str]
    software: dict[str, str]

    @classmethod
    def of(cls, plan: Plan, job: Job) -> "Task":
        """With no more of the study and its jobs than this one needs, as it is sent to another process."""
        study = plan.study
        if job.model:
            study = study.model_copy(update={"models": {job.model: study.models[job.model]}})
        job = replace(job, inputs=[replace(own, inputs=[]) for own in job.inputs])
        return cls(plan.folder, study, job, plan.full, plan.checksums, plan.software)

    @property
    def model(self) -> str:
        return self.job.model

    def load_all(self, rule: str) -> list[Stored]:
        return [storage.load(self.folder / job.path) for job in self.job.inputs if job.rule == rule]

    def load(self, rule: str) -> Stored:
        return {name: value for stored in self.load_all(rule) for name, value in stored.items()}

    def output(self, name: str, folder: str | None = None) -> Path:
        """Where to write a file that is to appear in the results folder."""
        folder = folder or self.job.folder
        return self._outputs.path_for(RESULTS / "models" / folder / name if folder else RESULTS / name)

    def read_file(self, path: str) -> "RawTable":
        from regpipe.data.readers import read_table

        table = read_table(self.folder, path, self.study.data)
        if checksum(data_file(self.folder, path)) != self.checksums[path]:
            raise RegpipeError(f"{quote(path)} changed during the run. Run again.")
        return table

    def pipeline(self) -> "Pipeline":
        """With the stages before this one filled in from the store."""
        from regpipe.analysis.pipeline import Pipeline

        cleaned = self.load("clean")["cleaned"]
        pipeline = Pipeline(self.study, self.model, self.job.outcome, cleaned, self.read_file, plots=self.full)
        vars(pipeline).update(self.load("score") | self.load("enter"))
        return pipeline

    def results(self) -> dict[Job, "Results"]:
        """Of every fitted model among the inputs, by its `enter` job."""
        from regpipe.analysis.results import Results

        stages: dict[str, Stored] = defaultdict(dict)
        descriptions = {}
        for job in self.job.inputs:
            stored = storage.load(self.folder / job.path)
            if job.rule == "describe":  # shared by a model's outcomes
                descriptions[job.model] = stored
            elif job.rule == "enter":
                stages[job.folder] |= {"coding": stored["model"].coding, "enter": stored["enter"]}
            else:
                stages[job.folder] |= stored
        return {
            job: Results(
                self.study.models[job.model], self.study.alpha, **descriptions[job.model], **stages[job.folder]
            )
            for job in self.job.inputs
            if job.rule == "enter"
        }

    @cached_property
    def _outputs(self) -> Outputs:
        return Outputs(self.folder, self.job)

    def perform(self) -> None:
        started, log = time.perf_counter(), self.folder / self.job.path.with_suffix(".log")
        try:
            stored = script(self.job.rule)(self)
            storage.save(stored, self._outputs.path_for(self.job.path))
            self._outputs.commit()
        except Exception:
            self._outputs.discard()
            with suppress(OSError):
                log.write_text(traceback.format_exc(), "utf-8")
            raise
        log.write_text(f"Done in {time.perf_counter() - started:.3f} s\n")

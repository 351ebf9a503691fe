"""One job as a worker gets it: its function, and what that function receives."""

import inspect
import runpy
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from regpipe.engine import storage
from regpipe.engine.outputs import Outputs
from regpipe.engine.places import is_stored
from regpipe.engine.plan import Job
from regpipe.resources import RESULTS, ROOT

Publish = Callable[[str], Path]  # where to write a table or figure, given its path under results/models
Source = Path | dict[str, Path] | None


@cache
def function_in(code: str) -> Callable[..., Any]:
    """The `run` of a script or a module."""
    if code.endswith(".py"):
        return runpy.run_path(str(ROOT / code))["run"]
    return import_module(code).run


@dataclass(frozen=True)
class Task:
    folder: Path
    rule: str
    code: str
    fingerprint: str
    inputs: dict[str, Source]
    settings: dict[str, Any]
    outputs: dict[str, Path]
    log: Path

    @classmethod
    def of(cls, folder: Path, job: Job, code: str) -> "Task":
        return cls(
            folder=folder,
            rule=job.rule.name,
            code=code,
            fingerprint=job.fingerprint,
            inputs={name: _paths_of(source) for name, source in job.inputs.items()},
            settings=job.settings,
            outputs=job.outputs,
            log=job.log,
        )

    def perform(self) -> None:
        started = time.perf_counter()
        outputs = Outputs(self.folder, self.fingerprint)
        try:
            self._write(outputs)
            outputs.commit()
        except Exception:
            outputs.discard()
            with suppress(OSError):
                (self.folder / self.log).write_text(traceback.format_exc(), "utf-8")
            raise
        (self.folder / self.log).write_text(f"Done in {time.perf_counter() - started:.3f} s\n")

    def _write(self, outputs: Outputs) -> None:
        """The function writes the published outputs, and returns the stored one."""
        function = function_in(self.code)
        arguments = {name: self._load(source) for name, source in self.inputs.items()} | self.settings
        arguments |= {name: outputs.path_for(path) for name, path in self.outputs.items() if not is_stored(path)}
        if "publish" in inspect.signature(function).parameters:
            arguments["publish"] = lambda name: outputs.path_for(RESULTS / "models" / name)
        result = function(**arguments)
        for path in filter(is_stored, self.outputs.values()):
            storage.save(result, outputs.path_for(path))

    def _load(self, source: Source) -> Any:
        if isinstance(source, dict):
            return {folder: self._load(path) for folder, path in source.items()}
        if source is None:
            return None
        return storage.load(self.folder / source) if is_stored(source) else self.folder / source


def _paths_of(source: Job | dict[str, Job] | None) -> Source:
    if isinstance(source, dict):
        return {folder: job.result for folder, job in source.items()}
    return source.result if source else None

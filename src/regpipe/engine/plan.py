"""The jobs that the rules make of a study, each with a fingerprint of everything that it receives."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regpipe.engine.fingerprints import code_fingerprint, fingerprint
from regpipe.engine.graph import Input, Rule
from regpipe.engine.places import is_stored
from regpipe.engine.subjects import Subject


@dataclass(frozen=True, eq=False)
class Job:
    rule: Rule
    subject: Subject
    # One job, several by their folders, or None for an optional one that the study does not ask for.
    inputs: dict[str, "Job | dict[str, Job] | None"] = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    outputs: dict[str, Path]
    log: Path
    fingerprint: str

    @property
    def result(self) -> Path:
        """What a later job reads."""
        return next(iter(self.outputs.values()))

    @property
    def published(self) -> list[Path]:
        return [path for path in self.outputs.values() if not is_stored(path)]

    @property
    def needs(self) -> list["Job"]:
        return [job for source in self.inputs.values() for job in jobs_in(source)]


def jobs_in(source: Job | dict[str, Job] | None) -> list[Job]:
    if isinstance(source, dict):
        return list(source.values())
    return [source] if source else []


def _filled_in(pattern: str, subject: Subject) -> Path:
    """A pattern has at most one wildcard, and that is its scope."""
    return Path(re.sub(r"\{.+\}", subject.folder, pattern))


class Plan:
    """`rules` come in an order in which each follows those that it reads."""

    def __init__(self, rules: Iterable[Rule], study: Subject) -> None:
        self._code = code_fingerprint(study.settings["software"])
        self._rules: dict[str, Rule] = {}
        self._jobs: dict[tuple[str, str], Job] = {}
        self._setting_fingerprints: dict[int, str] = {}
        for rule in rules:
            self._rules[rule.name] = rule
            for subject in study.related(rule.scope):
                if job := self._job(rule, subject):
                    self._jobs[rule.name, subject.folder] = job
        self.jobs = list(self._jobs.values())
        self.by_output = {path.as_posix(): job for job in self.jobs for path in job.outputs.values()}
        self.default_targets = [job for job in self.jobs if job.rule.name != "archive"]

    def find(self, rule: str, folder: str) -> Job | None:
        return self._jobs.get((rule, folder))

    def needed_for(self, targets: Iterable[Job]) -> list[Job]:
        needed = set(targets)
        for job in reversed(self.jobs):
            if job in needed:
                needed.update(job.needs)
        return [job for job in self.jobs if job in needed]

    def _job(self, rule: Rule, subject: Subject) -> Job | None:
        """None where the study does not ask for it."""
        required = [setting for setting in [*rule.conditions, *rule.settings.values()] if setting.is_required]
        if not all(subject.settings[setting.name] for setting in required):
            return None
        inputs = {name: self.source(wanted, subject) for name, wanted in rule.inputs.items()}
        if any(not inputs[name] and not wanted.is_optional for name, wanted in rule.inputs.items()):
            return None
        settings = {name: subject.settings[setting.name] for name, setting in rule.settings.items()}
        received = {name: [job.fingerprint for job in jobs_in(source)] for name, source in inputs.items()}
        received |= {name: [self._fingerprint_of(value)] for name, value in settings.items()}
        return Job(
            rule=rule,
            subject=subject,
            inputs=inputs,
            settings=settings,
            outputs={name: _filled_in(pattern, subject) for name, pattern in rule.outputs.items()},
            log=_filled_in(rule.log, subject),
            fingerprint=fingerprint(self._code, rule.name, subject.folder, received),
        )

    def source(self, wanted: Input, subject: Subject) -> Job | dict[str, Job] | None:
        makers = subject.related(self._rules[wanted.rule].scope)
        jobs = {maker.folder: job for maker in makers if (job := self.find(wanted.rule, maker.folder))}
        is_one = wanted.takes_first or not makers[0].is_within(subject)
        return next(iter(jobs.values()), None) if is_one else jobs

    def _fingerprint_of(self, value: Any) -> str:
        """Once for each object, as a thousand models may share one long list of variables."""
        if id(value) not in self._setting_fingerprints:
            self._setting_fingerprints[id(value)] = fingerprint(value)
        return self._setting_fingerprints[id(value)]

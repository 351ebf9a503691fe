"""The words in which rules are written, and the graph that they spell out. The Snakefile explains each one."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from regpipe.engine.graph import Input, Rule, Scope, Setting, stored_path
from regpipe.engine.places import keep
from regpipe.engine.plan import Job, jobs_in
from regpipe.engine.receipts import read_receipt, receipt_path
from regpipe.engine.session import Session
from regpipe.engine.subjects import Subject
from regpipe.errors import RegpipeError

OfWildcards = Callable[[Any], Any]
_SCOPES: tuple[Scope, ...] = ("study", "model", "fit")
_LIBRARIES_MB = 1000


def stored(rule: str, scope: Scope = "study") -> str:
    wildcard = "" if scope == "study" else f"{{{scope}}}"
    return stored_path(rule, wildcard).as_posix()


def logged(rule: str, scope: Scope = "study") -> str:
    return stored(rule, scope).removesuffix(".pkl") + ".log"


class Method:
    def __init__(self, session: Session, *, is_looking: bool) -> None:
        self._session = session
        self._is_looking = is_looking
        self._meanings: dict[OfWildcards, Input | Setting] = {}
        self._subjects = {(scope, found.folder): found for scope in _SCOPES for found in session.subject.related(scope)}

    def made_by(self, rule: str) -> OfWildcards:
        return self._input(Input(rule))

    def if_made_by(self, rule: str) -> OfWildcards:
        return self._input(Input(rule, is_optional=True))

    def first_made_by(self, rule: str) -> OfWildcards:
        return self._input(Input(rule, takes_first=True))

    def setting(self, name: str) -> OfWildcards:
        return self._setting(Setting(name))

    def only_with(self, name: str) -> OfWildcards:
        return self._setting(Setting(name, is_required=True))

    def call(self, code: str, output: Any) -> None:
        self._session.perform(self._session.plan.by_output[str(output[0])], code)

    @property
    def memory_for_data(self) -> int:
        """Megabytes to ask of a cluster."""
        return _LIBRARIES_MB + 30 * self._session.data_bytes // 1_000_000

    @property
    def memory_for_pages(self) -> int:
        study = self._session.subject
        return _LIBRARIES_MB + (150 if study.settings["full"] else 20) * len(study.related("fit"))

    def default_targets(self, wildcards: Any) -> list[str]:
        """Stored results too, so that Snakemake replaces one that was lost."""
        return [path.as_posix() for job in self._session.plan.default_targets for path in job.outputs.values()]

    def maker_of_exhibit(self, wildcards: Any) -> list[str]:
        return _results_of(self._maker_of_exhibit(wildcards))

    def require_exhibit(self, wildcards: Any, output: Any) -> None:
        """A file of that name which the study did not make is moved aside, or Snakemake would delete it."""
        path = Path(output[0])
        folder = self._session.folder
        makers = jobs_in(self._maker_of_exhibit(wildcards))
        if any(path in read_receipt(folder / receipt_path(maker.fingerprint)) for maker in makers):
            return
        if (folder / path).exists():
            keep(folder, path)
        raise self._fail(f"The report has no {path.as_posix()}.")

    def plan_from(self, rules: Iterable[Any]) -> None:
        """Takes Snakemake's own rules. Those that name no output only lead to targets."""
        planned = [rule for rule in rules if rule.output.keys()]
        self._session.make_plan([self._rule(rule) for rule in planned])
        outdated = self._session.outdated_jobs() if self._is_looking else set()
        for rule in planned:
            rule.set_input(self._as_planned(rule.name, outdated))

    def succeeded(self) -> None:
        self._session.succeeded()

    def _input(self, wanted: Input) -> OfWildcards:
        def paths(wildcards: Any) -> list[str]:
            return _results_of(self._session.plan.source(wanted, self._subject_of(wildcards)))

        self._meanings[paths] = wanted
        return paths

    def _setting(self, wanted: Setting) -> OfWildcards:
        def value(wildcards: Any) -> Any:
            return self._subject_of(wildcards).settings[wanted.name]

        self._meanings[value] = wanted
        return value

    def _rule(self, rule: Any) -> Rule:
        meanings: dict[Any, Any] = self._meanings
        named_params = dict(rule.params.items())
        return Rule(
            name=rule.name,
            doing=rule.docstring.partition(":")[0],
            scope=next(iter(rule.wildcard_names), "study"),
            inputs={name: meanings[declared] for name, declared in rule.input.items()},
            settings={name: meanings[declared] for name, declared in named_params.items()},
            conditions=[meanings[declared] for declared in rule.params if declared not in named_params.values()],
            outputs={name: str(pattern) for name, pattern in rule.output.items()},
            log=str(rule.log[0]),
        )

    def _maker_of_exhibit(self, wildcards: Any) -> Job | dict[str, Job] | None:
        rule = "section" if wildcards.kind == "tables" else "figures"
        return self._session.plan.source(Input(rule), self._subject("fit", wildcards.fit))

    def _as_planned(self, rule: str, outdated: set[Job]) -> OfWildcards:
        """Refuses a job that the plan lacks. Looking sweeps nothing away, so an outdated job gets a newer input."""

        def further_inputs(wildcards: Any) -> list[str]:
            subject = self._subject_of(wildcards)
            job = self._session.plan.find(rule, subject.folder)
            if job is None:
                raise self._fail(f"The study does not ask for the rule {rule} in {subject.folder}.")
            return [self._new_file] if job in outdated else []

        return further_inputs

    @cached_property
    def _new_file(self) -> str:
        self._scratch = TemporaryDirectory(prefix="regpipe-")
        file = Path(self._scratch.name) / "new-fingerprint"
        file.touch()
        return str(file)

    def _subject_of(self, wildcards: Any) -> Subject:
        for scope, folder in wildcards.items():
            return self._subject(scope, folder)
        return self._session.subject

    def _subject(self, scope: Scope, folder: str) -> Subject:
        if (scope, folder) not in self._subjects:
            known = ", ".join(known for known_scope, known in self._subjects if known_scope == scope)
            raise self._fail(f"The study has no folder results/models/{folder} for that file. It has: {known}")
        return self._subjects[scope, folder]

    def _fail(self, message: str) -> RegpipeError:
        """Snakemake wraps whatever a rule raises, so the session remembers it as it was."""
        error = RegpipeError(message)
        self._session.failures.append(error)
        return error


def _results_of(source: Job | dict[str, Job] | None) -> list[str]:
    return [job.result.as_posix() for job in jobs_in(source)]

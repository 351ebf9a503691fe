"""Reading a study file, with problems put in plain words and on their lines."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from regpipe import limits
from regpipe.errors import Problem, StudyError, Where, refusal
from regpipe.names import quote
from regpipe.resources import STUDY_FILE
from regpipe.study.schema import Study
from regpipe.study.unknown import unknown_key, unknown_value
from regpipe.study.yaml_tree import Tree

_EXPECTED = {
    "float": "a number, with a point for decimals",
    "int": "a whole number",
    "bool": "true or false",
    "string": "one name or line of text (put it in quotes if it holds brackets or a colon)",
    "list": "a list in brackets, as in [a, b]",
    "tuple": "a pair in brackets, as in [1, 5]",
    "dict": "indented lines of the form name: value",
    "model": "indented lines of the form key: value",
}
# Here an empty value is a value: it makes an answer missing.
_NULL_MEANS_MISSING = ("recode", "replace")


@dataclass(frozen=True)
class StudyFile:
    folder: Path
    study: Study
    lines: Mapping[Where, int | None]
    sources: dict[Where, str | None] = field(default_factory=dict)  # of keys that were typed elsewhere

    def placed(self, error: StudyError) -> StudyError:
        return with_lines(error, self.lines, self.sources)


def load_study(folder: Path) -> StudyFile:
    tree = read_tree(folder)
    try:
        study = validate(tree.data)
    except StudyError as error:
        raise with_lines(StudyError(*tree.problems, *error.problems), tree.lines, {}) from None
    if tree.problems:
        raise StudyError(*tree.problems)
    return StudyFile(folder, study, tree.lines)


def salvage_study(folder: Path) -> StudyFile | None:
    """What is left of a faulty study file without its faulty keys, where their loss cannot cause false alarms."""
    try:
        tree = read_tree(folder)
    except StudyError:
        return None
    while True:
        try:
            return StudyFile(folder, validate(tree.data), tree.lines)
        except StudyError as error:
            where = error.problems[0].where
        if where[0] in ("data", "variables", "compute", "scales", "exclude") or where[2:3] == ("exclude",):
            return None
        depth = 3 if where[0] == "models" else 1  # a model loses one of its keys, and is not lost whole
        *parents, key = where[:depth]
        owner = reduce(getitem, parents, tree.data)
        if not isinstance(owner, dict) or key not in owner:
            return None
        del owner[key]


def read_tree(folder: Path) -> Tree:
    path = folder / STUDY_FILE
    if not path.is_file():
        raise refusal("There is no study file here. Start one with: regpipe init --data FILE")
    tree = tree_in(path)
    if not isinstance(tree.data, dict):
        raise refusal("The study file is empty or has no keys. It needs at least data and models.")
    return tree


def tree_in(path: Path) -> Tree:
    if path.stat().st_size > limits.STUDY_FILE_BYTES:
        raise refusal(f"The study file is larger than the limit of {limits.STUDY_FILE_BYTES:,} bytes.")
    return Tree(path.read_bytes())


def validate(data: dict[str, Any]) -> Study:
    try:
        return Study.model_validate(_without_empty_keys(data))
    except ValidationError as error:
        raise StudyError(*_problems(error.errors())) from None


def with_lines(error: StudyError, lines: Mapping[Where, int | None], sources: Mapping[Where, str | None]) -> StudyError:
    """Gives each problem the line and the source of its nearest key."""

    def placed(problem: Problem) -> Problem:
        parents = (problem.where[:depth] for depth in range(len(problem.where), 0, -1))
        nearest = next((where for where in parents if where in lines), None)
        if problem.line or nearest is None:
            return problem
        return replace(problem, line=lines[nearest], source=sources.get(nearest))

    return StudyError(*sorted(map(placed, error.problems), key=lambda problem: problem.line or 0))


def _without_empty_keys(data: dict[str, Any], where: Where = ()) -> dict[str, Any]:
    """A key with nothing after it is as good as absent. A name with nothing after it is left for the schema."""
    if where and where[-1] in (*_NULL_MEANS_MISSING, "compute", "exclude", "blocks", "levels") and len(where) != 2:
        return data
    holds_names = where in (("models",), ("scales",))
    kept = {}
    for key, value in data.items():
        if isinstance(value, dict):
            kept[key] = _without_empty_keys(value, (*where, key))
        elif value is not None or holds_names:
            kept[key] = value
    return kept


def _problems(errors: list[ErrorDetails]) -> Iterator[Problem]:
    for error in errors:
        where: Where = error["loc"]
        if where[2:3] == ("predict",):
            yield Problem("predict takes a list of cases, as in [{age: 40}], or the path of a data file.", where[:3])
        else:
            yield Problem(_message(error, where), where)


def _message(error: ErrorDetails, where: Where) -> str:
    kind = error["type"]
    path = " > ".join(str(key) for key in where if isinstance(key, str))
    if kind == "extra_forbidden":
        return unknown_key(where)
    if kind == "missing" and isinstance(where[-1], str):
        return f"{path} is required. Add it."
    if error["input"] is None and len(where) == 2 and where[0] in ("models", "scales"):
        needed = "an outcome and predictors" if where[0] == "models" else "items and a range"
        return f"{path} is empty. Give it {needed}."
    if error["input"] is None and where[0] == "compute":
        return (
            f"{quote(str(where[-1]))} under compute has no expression. If it is the end of the one before, a comma "
            "within { } has split that: put each expression on a line of its own."
        )
    if kind == "value_error":
        return f"{path}: {error['ctx']['error']}."
    if where == ("format",):
        return "format must be 1. A study file of a later format needs a later regpipe."
    if kind == "literal_error":
        return unknown_value(where, error["input"], error["ctx"]["expected"])
    given = f", not {quote(error['input'])}" if isinstance(error["input"], str) else ""
    if kind == "missing" or (kind == "too_long" and error["ctx"]["field_type"] == "Tuple"):
        return f"{path} should be {_EXPECTED['tuple']}."
    if expected := _EXPECTED.get(kind.partition("_")[0]):
        return f"{path} should be {expected}{given}."
    _, _, predicate = error["msg"].partition(" ")  # of a message such as "Input should be less than 0.5"
    return f"{path} {predicate}{given}."


def describe_problems(error: StudyError) -> str:
    count = len(error.problems)
    paragraphs = ["There is 1 problem to mend." if count == 1 else f"There are {count} problems to mend."]
    for problem in error.problems:
        line = f", line {problem.line}" if problem.line else ""
        paragraphs.append(f"{problem.source or STUDY_FILE.as_posix()}{line}:\n  {problem.message}")
    return "\n\n".join(paragraphs)

"""The errors that regpipe raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

Where = tuple[str | int, ...]


class RegpipeError(Exception):
    """The root of regpipe's own errors. Its message is fit to show to a user."""


@dataclass(frozen=True)
class Problem:
    message: str
    where: Where = ()  # the keys that lead to its place in the study file
    line: int | None = None
    source: str | None = None  # where the key was typed, if not in the study file


class StudyError(RegpipeError):
    """The study file or the data needs mending."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(problem.message for problem in self.problems)


def refusal(message: str, *where: str | int) -> StudyError:
    return StudyError(Problem(message, where))


class Problems:
    """Gathers refusals, so that a user learns of all of them at once."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, message: str, *where: str | int) -> None:
        self.found.append(Problem(message, where))

    @contextmanager
    def gather(self, *where: str | int, context: str = "") -> Iterator[None]:
        """Records a refusal in the block. One that names no place is put at `where`, and opens with `context`."""
        try:
            yield
        except StudyError as error:
            for problem in error.problems:
                placed = replace(problem, message=context + problem.message, where=where)
                self.found.append(problem if problem.where else placed)

    def raise_any(self) -> None:
        first_by_message: dict[str, Problem] = {}
        for problem in self.found:
            first_by_message.setdefault(problem.message, problem)
        if first_by_message:
            raise StudyError(*first_by_message.values())

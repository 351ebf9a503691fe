"""Saying which file or group a refusal is about."""

from collections.abc import Iterator
from contextlib import contextmanager

from regpipe.errors import Problem, StudyError


@contextmanager
def prefixed(context: str) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(*(Problem(context + problem.message) for problem in error.problems)) from None

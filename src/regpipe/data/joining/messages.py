"""What the console says of a joined file."""

from collections.abc import Iterator
from contextlib import contextmanager

from regpipe.data.records import Join
from regpipe.errors import Problem, StudyError
from regpipe.names import quote


@contextmanager
def about_joined_file(name: str) -> Iterator[None]:
    """Readers advise settings under `data`, but a joined file has its own."""

    def redirected(problem: Problem) -> Problem:
        context = "" if name in problem.message else f"In {quote(name)}: "
        return Problem(context + problem.message.replace(" under data", " under its join"))

    try:
        yield
    except StudyError as error:
        raise StudyError(*map(redirected, error.problems)) from None


def join_summary(join: Join) -> str:
    summary = f"Joined {join.name}: {join.matched:,} of {join.matched + join.unmatched:,} rows matched"
    if join.loosely_matched:
        summary += f", {join.loosely_matched:,} of them apart from letter case, spaces or leading zeros"
    if join.unused:
        summary += f"; {join.unused:,} of its {join.reading.rows:,} rows went unused"
    return f"{summary}."

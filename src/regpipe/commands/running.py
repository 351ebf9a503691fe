"""regpipe run and regpipe archive."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from regpipe.commands.console import say
from regpipe.commands.process import ready_to_run
from regpipe.commands.progress import Progress
from regpipe.engine.launch import NothingToRunError
from regpipe.engine.run import Outcome, run
from regpipe.resources import RESULTS

_MOST_SUMMARY_LINES = 40


def run_study(folder: Path, arguments: Sequence[str]) -> None:
    outcome = _run(folder, [], arguments)
    if not outcome.ran and not arguments:
        say("Nothing to do: everything is up to date.")
    if not outcome.only_looked:
        print_summary(folder, outcome.study.formats)


def archive_study(folder: Path, arguments: Sequence[str]) -> None:
    outcome = _run(folder, ["archive"], arguments)
    contents = folder / RESULTS / "archive-contents.txt"
    if contents.exists() and not outcome.only_looked:
        print(contents.read_text("utf-8"), f"Archive: {folder / RESULTS / 'archive.zip'}", sep="\n")


def print_summary(folder: Path, formats: Sequence[str]) -> None:
    summary = folder / RESULTS / "summary.txt"
    lines = summary.read_text("utf-8").splitlines() if summary.exists() else []
    if len(lines) > _MOST_SUMMARY_LINES:
        lines[_MOST_SUMMARY_LINES:] = [f"The rest is in {summary}"]
    reports = [folder / RESULTS / f"report.{kind}" for kind in formats]
    files = [f"Report: {report}" for report in reports if report.exists()]
    print(*lines, "", *files, sep="\n", flush=True)


def _run(folder: Path, targets: Sequence[str], arguments: Sequence[str]) -> Outcome:
    with ready_to_run() as cancel, closing(Progress(shows_steps=not arguments)) as progress:
        try:
            return run(folder, targets, progress, cancel, arguments=arguments)
        except NothingToRunError:
            raise SystemExit(0) from None

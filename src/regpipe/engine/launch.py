"""Starting Snakemake."""

import io
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

from regpipe.errors import RegpipeError
from regpipe.resources import ROOT
from regpipe.study.overrides import check_config_file

# Snakemake's options that print or tidy something, and run no job.
_LOOKING = (
    "dryrun",
    "dag",
    "rulegraph",
    "filegraph",
    "d3dag",
    "summary",
    "detailed_summary",
    "lint",
    "print_compilation",
    "list_rules",
    "list_target_rules",
    "list_changes",
    "list_input_changes",
    "list_params_changes",
    "list_untracked",
    "list_conda_envs",
    "containerize",
    "generate_unit_tests",
    "archive",
    "unlock",
    "cleanup_metadata",
    "cleanup_shadow",
    "conda_cleanup_envs",
    "conda_create_envs_only",
    "container_cleanup_images",
    "delete_temp_output",
)


def is_only_looking(arguments: Sequence[str]) -> bool:
    """Snakemake's own parser decides, as it takes abbreviations and runs of letters such as -np."""
    if not any(argument.startswith("-") for argument in arguments):
        return False
    from snakemake import cli

    parsed = cli.get_argument_parser().parse_known_args(list(arguments))[0]
    is_reporting = (parsed.report or parsed.reporter) and not parsed.report_after_run
    return bool(is_reporting or parsed.executor == "dryrun" or any(getattr(parsed, name, None) for name in _LOOKING))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_snakemake(
    folder: Path, targets: Sequence[str], arguments: Sequence[str], speaks: Callable[[], bool]
) -> list[str]:
    """Gives its complaints, of which there are none if it succeeds. It prints only while it `speaks`."""
    from snakemake import cli

    command = ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(folder), "--cores", str(cores())]
    command += ["--workflow-profile", str(ROOT / "profiles/default"), *_with_bundled_profile(arguments)]
    said = io.StringIO()
    try:
        with redirect_stderr(said):
            parser, parsed = cli.parse_args(command)
    except SystemExit as ending:
        if not ending.code:
            raise NothingToRunError from None
        profile = os.environ.get("SNAKEMAKE_PROFILE")
        cause = f" SNAKEMAKE_PROFILE is set to {profile}. Correct or unset it." if profile else ""
        raise RegpipeError(f"{said.getvalue().strip()[-600:]}\nSnakemake could not start.{cause}".strip()) from None
    for file in parsed.configfile or ():
        check_config_file(Path(file))
    if parsed.executor in (None, "local"):  # the limiter starts a timer for each job, and protects nothing here
        parsed.max_jobs_per_timespan = None
    parsed.targets = [*parsed.targets, *targets]
    with _hushed(unless=speaks) as errors:
        succeeded = cli.args_to_api(parsed, parser)
    return [] if succeeded else [*errors, "Snakemake could not finish the run."]


class NothingToRunError(RegpipeError):
    """Snakemake has printed its help or its version."""


def _with_bundled_profile(arguments: Sequence[str]) -> Iterator[str]:
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_bundled = before == "--profile" and argument == "slurm" and not Path(argument).exists()
        yield str(ROOT / "profiles/slurm") if is_bundled else argument


@contextmanager
def _hushed(unless: Callable[[], bool]) -> Iterator[list[str]]:
    """Gathers the errors that it holds back from Snakemake's logger."""
    from snakemake.logging import logger

    errors = []

    def gather(record: logging.LogRecord) -> bool:
        if unless():
            return True
        if record.levelno >= logging.ERROR:
            errors.append(record.getMessage())
        return False

    logger.addFilter(gather)
    try:
        yield errors
    finally:
        logger.removeFilter(gather)

"""Starting Snakemake. No other module imports it."""

import io
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from regpipe.errors import RegpipeError
from regpipe.resources import ROOT

# Snakemake's options that print or tidy something, and run no job.
_LOOKING = (
    *("dryrun", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary", "lint", "print_compilation"),
    *("list_rules", "list_target_rules", "list_changes", "list_input_changes", "list_params_changes", "list_untracked"),
    *("list_conda_envs", "containerize", "generate_unit_tests", "archive", "unlock", "cleanup_metadata"),
    *("cleanup_shadow", "conda_cleanup_envs", "conda_create_envs_only", "container_cleanup_images"),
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


@contextmanager
def cache_folder() -> Iterator[None]:
    """Snakemake and the font libraries keep caches in the home folder, which some servers do not let users write to."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111  (never raises)
    with ExitStack() as temporary:
        try:
            (cache / "snakemake").mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=cache / "snakemake").close()
        except OSError:
            substitute = temporary.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            os.environ["XDG_CACHE_HOME"] = os.environ["MPLCONFIGDIR"] = substitute
        yield


def run_snakemake(folder: Path, cores: int, targets: Sequence[str], arguments: Sequence[str]) -> str | None:
    """None if it succeeds, or else what it said. Given arguments of the user's own, it speaks for itself."""
    from snakemake import cli

    own = ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(folder), "--cores", str(cores)]
    own += ["--workflow-profile", str(ROOT / "profiles/default")]
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_bundled = before == "--profile" and argument == "slurm" and not Path(argument).exists()
        own.append(str(ROOT / "profiles/slurm") if is_bundled else argument)
    said = io.StringIO()
    # On the main thread, Snakemake would take over SIGTERM and never give it back.
    with ExitStack() as quiet, ThreadPoolExecutor(1) as aside:
        if not arguments:
            quiet.enter_context(redirect_stdout(said))
            quiet.enter_context(redirect_stderr(said))
        try:
            parser, parsed = cli.parse_args(own)
        except SystemExit as ending:
            if not ending.code:
                raise
            profile = os.environ.get("SNAKEMAKE_PROFILE")
            cause = f" SNAKEMAKE_PROFILE is set to {profile}. Correct or unset it." if profile else ""
            raise RegpipeError(f"{said.getvalue().strip()[-600:]}\nSnakemake could not start.{cause}".strip()) from None
        if parsed.executor in (None, "local"):  # the limiter starts a timer for each job, and protects nothing here
            parsed.max_jobs_per_timespan = None
        parsed.targets = [*parsed.targets, *targets]
        return None if aside.submit(cli.args_to_api, parsed, parser).result() else said.getvalue()

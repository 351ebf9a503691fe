"""Starting Snakemake. No other module imports it."""

import io
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path

from regpipe.resources import ROOT


def run_snakemake(folder: Path, cores: int, targets: Sequence[str], arguments: Sequence[str]) -> str | None:
    """None if it succeeds, or else what it said. Given arguments of the user's own, it speaks for itself."""
    from snakemake import cli

    own = ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(folder), "--cores", str(cores)]
    own += ["--workflow-profile", str(ROOT / "profiles/default")]
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_bundled = before == "--profile" and argument == "slurm" and not Path(argument).exists()
        own.append(str(ROOT / "profiles/slurm") if is_bundled else argument)
    said = io.StringIO()
    with ExitStack() as quiet:
        if not arguments:
            quiet.enter_context(redirect_stdout(said))
            quiet.enter_context(redirect_stderr(said))
        parser, parsed = cli.parse_args(own)
        if parsed.executor in (None, "local"):  # the limiter starts a timer for each job, and protects nothing here
            parsed.max_jobs_per_timespan = None
        parsed.targets = [*parsed.targets, *targets]
        return None if cli.args_to_api(parsed, parser) else said.getvalue()

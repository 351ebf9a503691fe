"""The commands. Each imports its own machinery, so that none pays for another's."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from regpipe import __version__
from regpipe.commands.console import report_error
from regpipe.resources import TEMPLATES

FOLDER = click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
FILE = click.Path(dir_okay=False, exists=True, path_type=Path)


class PassingOn(click.Command):
    """Keeps whatever follows `--` for Snakemake."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        split = arguments.index("--") if "--" in arguments else len(arguments)
        context.obj = arguments[split + 1 :]
        return super().parse_args(context, arguments[:split])


class ListingPredictors(click.Command):
    """Takes `--predictors a b c` as well as `--predictors a,b,c`."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in arguments:
            continues = spread[-2:-1] == ["--predictors"] and not re.search(r",\S", spread[-1])
            spread += ["--predictors", argument] if continues and not argument.startswith("-") else [argument]
        return super().parse_args(context, spread)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="regpipe")
def cli() -> None:
    """From raw survey data to an APA 7 multiple regression report."""


@cli.command(cls=ListingPredictors)
@FOLDER
@click.option("--data", type=FILE, help="Draft a study file from this data file.")
@click.option("--example", is_flag=True, help="Start from the synthetic example study.")
@click.option("--outcome", help="The column or scale to predict.")
@click.option("--predictors", multiple=True, help="Columns or scales, with commas between them.")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--delimiter", help="The character between fields, where it is misread.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where it is ambiguous.")
@click.option("--encoding", help="The text encoding, where it is misread.")
@click.option("--header-row", type=click.IntRange(1), help="The row of column names, where it is misread.")
def init(
    folder: Path, data: Path | None, example: bool, outcome: str | None, predictors: tuple[str, ...], **options: Any
) -> None:
    """Start a study folder. Nothing is ever overwritten."""
    from regpipe.commands import start

    if example == bool(data):
        raise click.UsageError("Give either --data FILE or --example.")
    if bool(outcome) != bool(predictors):
        raise click.UsageError("Give --outcome and --predictors together.")
    click.echo(start.from_data(folder, data, outcome, predictors, options) if data else start.from_example(folder))


@cli.command()
@FOLDER
def check(folder: Path) -> None:
    """List every problem of the study file and its data. Writes nothing."""
    from regpipe.analysis.checking import check_study
    from regpipe.data.joining.messages import join_summary

    accounts = check_study(folder, on_join=lambda join: click.echo(join_summary(join)))
    if (folder / TEMPLATES).is_dir():
        from regpipe.report.outdated import refuse_outdated_templates

        refuse_outdated_templates(folder)
    for name, rows in accounts.items():
        click.echo(
            f"{name}: {rows.read:,} rows read, {rows.excluded:,} excluded, {rows.incomplete:,} incomplete, "
            f"{rows.analysed:,} to analyse."
        )
    click.echo("No problems found.")


@cli.command(cls=PassingOn)
@FOLDER
@click.pass_obj
def run(arguments: list[str], folder: Path) -> None:
    """Run the study. Only what is out of date runs. Arguments after -- go to Snakemake."""
    from regpipe.commands.running import run_study

    run_study(folder, arguments)


@cli.command()
@FOLDER
def watch(folder: Path) -> None:
    """Run the study again whenever its study file, data or templates are saved."""
    from regpipe.commands.watching import watch_study

    watch_study(folder)


@cli.command(cls=PassingOn)
@FOLDER
@click.pass_obj
def archive(arguments: list[str], folder: Path) -> None:
    """Write results/archive.zip, to deposit with a paper."""
    from regpipe.commands.running import archive_study

    archive_study(folder, arguments)


@cli.command()
@click.argument("archive", type=FILE)
@click.option("--data", type=FILE, multiple=True, help="An original data file, where the archive holds none.")
def verify(archive: Path, data: tuple[Path, ...]) -> None:
    """Check an archive's checksums, run it again, and compare every number."""
    from regpipe.archive.verify import verify_archive

    click.echo(verify_archive(archive, data))


@cli.command()
def schema() -> None:
    """Print the JSON Schema of the study file."""
    from regpipe.study.json_schema import json_schema

    click.echo(json_schema(), nl=False)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = 0
    try:
        cli(prog_name="regpipe")
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    except Exception as error:
        status = report_error(error)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # everything is closed by now, and unloading the libraries would take a tenth of a rerun

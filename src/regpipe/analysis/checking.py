"""Finding every problem of a study at once, without running it."""

from functools import cache
from pathlib import Path

from regpipe.analysis.pipeline import Pipeline, ReadFile
from regpipe.data.cleaning.clean import clean
from regpipe.data.readers import read_table
from regpipe.data.records import Accounts
from regpipe.errors import Problems, StudyError
from regpipe.study.load import load_study, salvage_study, with_lines
from regpipe.study.schema import Analysis


def file_reader(folder: Path, study: Analysis) -> ReadFile:
    return cache(lambda path: read_table(folder, path, study.data))


def check_study(folder: Path) -> dict[str, Accounts]:
    """Where the study file itself has faults, the sound part of it is still checked against the data."""
    problems = Problems()
    try:
        file = load_study(folder)
    except StudyError as error:
        problems.found += error.problems
        if (salvaged := salvage_study(folder)) is None:
            raise
        file = salvaged
    study, read_file, accounts = file.study, file_reader(folder, file.study), {}
    with problems.gather("data", "path"):
        table = read_file(study.data.path)
        for name, model in study.models.items():
            with problems.gather("models", name):
                cleaned = clean(table, study, name)
                for outcome in model.all_outcomes:
                    pipeline = Pipeline(study, name, outcome, cleaned, read_file)
                    with problems.gather("models", name):
                        pipeline.check()
                    accounts[name] = pipeline.scored.accounts
    try:
        problems.raise_any()
    except StudyError as error:
        raise with_lines(error, file.lines) from None
    return accounts

"""regpipe init."""

import filecmp
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from regpipe.errors import StudyError, refusal
from regpipe.names import quote
from regpipe.resources import ROOT, SCHEMA_FILE, STUDY_FILE
from regpipe.study.json_schema import json_schema
from regpipe.study.load import describe_problems
from regpipe.study.schema import DataSpec

_RAW = Path("data/raw")


def from_example(folder: Path) -> str:
    data = ROOT / _RAW / "nuts.csv"
    _create(folder, (ROOT / STUDY_FILE).read_text("utf-8"), data, _place_for(folder, data))
    return (
        f"Started the example study in {folder / STUDY_FILE}. Its data are synthetic.\nNext: {_command('run', folder)}"
    )


def from_data(folder: Path, data: Path, outcome: str | None, predictors: Sequence[str], options: dict[str, Any]) -> str:
    from regpipe.analysis.checking import check_study
    from regpipe.data.readers import read_table
    from regpipe.draft.study_file import draft_study

    place = _place_for(folder, data)
    spec = DataSpec(path=place.as_posix(), **{key: value for key, value in options.items() if value is not None})
    try:
        table = read_table(data.parent, data.name, spec)
    except StudyError as error:
        raise refusal(f"{error}\n  With init, a setting for under data is an option, such as --sheet NAME.") from None
    draft = draft_study(table, spec, outcome, predictors)
    _create(folder, draft.text, data, place)
    said = [f"Drafted {folder / STUDY_FILE} from {table.reading.rows:,} rows and {len(table.columns):,} columns."]
    if draft.lines_to_confirm:
        said += ["It rests on these guesses. Check them before you trust the report:", *draft.lines_to_confirm]
    said += draft.remarks
    if not outcome:
        return "\n".join([*said, f"Open it and name the outcome and predictors. Then: {_command('run', folder)}"])
    try:
        check_study(folder)
    except StudyError as error:
        said.append(describe_problems(error))
    return "\n".join([*said, f"Next: {_command('run', folder)}"])


def _command(name: str, folder: Path) -> str:
    return f"regpipe {name}" + ("" if folder == Path() else f" {shlex.quote(str(folder))}")


def _place_for(folder: Path, data: Path) -> Path:
    """Where the data will be, relative to the study folder. Refuses to overwrite anything."""
    if (folder / STUDY_FILE).exists():
        raise refusal(f"{quote(str(folder / STUDY_FILE))} is already there. Name a new folder: regpipe init FOLDER ...")
    if data.resolve().is_relative_to(folder.resolve() / "data"):
        return data.resolve().relative_to(folder.resolve())
    copy = folder / _RAW / data.name
    if copy.exists() and not filecmp.cmp(copy, data, shallow=False):
        raise refusal(f"{quote(str(copy))} is already there with other contents. Rename one of the two files.")
    return _RAW / data.name


def _create(folder: Path, text: str, data: Path, place: Path) -> None:
    for parent in (place.parent, STUDY_FILE.parent):
        (folder / parent).mkdir(parents=True, exist_ok=True)
    if not (folder / place).exists():
        shutil.copyfile(data, folder / place)
    for file, content in ((folder / SCHEMA_FILE, json_schema()), (folder / STUDY_FILE, text)):
        if not file.exists():
            file.write_text(content, "utf-8")

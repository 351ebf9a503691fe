"""The library's joins, where a DataFrame under `data` may stand in place of a `path`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from regpipe.data.joining.join import names_to_match
from regpipe.data.readers import finish
from regpipe.data.readers.frames import frame_table, stated_levels
from regpipe.data.table import RawTable
from regpipe.errors import refusal
from regpipe.names import matches
from regpipe.stages.preparation import joined_tables
from regpipe.study.schema import Study
from regpipe.study.settings import DataFile

Frames = dict[str, pd.DataFrame]  # by the name that each has as its join's path
Variables = dict[str, dict[str, Any]]


def with_frames_named(given: Any) -> tuple[list[dict[str, Any]], Frames]:
    """The joins as a study file would have them."""
    if given is None:
        return [], {}
    joins = []
    frames = {}
    for number, join in enumerate(given if isinstance(given, list | tuple) else [given], 1):
        keys = dict(join) if isinstance(join, Mapping) else {"data": join}
        frame = keys.pop("data", None)
        if isinstance(frame, pd.DataFrame) and "path" not in keys:
            keys["path"] = f"joined DataFrame {number}"
            frames[keys["path"]] = frame
        elif frame is None and "path" in keys:
            keys["path"] = str(keys["path"])
        else:
            raise refusal('A join takes either a DataFrame or a file, as in {"data": frame} or {"path": "panel.csv"}.')
        joins.append(keys)
    return joins, frames


def joined_levels(study: Study, main: pd.DataFrame, frames: Frames, variables: Variables) -> Variables:
    """The variables, with the levels of each pandas Categorical that a join adds."""
    for spec in study.data.join:
        if spec.path in frames:
            frame = frames[spec.path][:0]
            keys = spec.key or names_to_match(study, spec)
            keys = keys + [study.variables[key].column or key for key in keys if key in study.variables]
            added = frame.loc[:, [not matches(str(name), keys) for name in frame]].add_suffix(spec.suffix or "")
            variables = stated_levels(added.drop(columns=main.columns, errors="ignore"), variables)
    return variables


def table_to_join(file: DataFile, frames: Frames) -> RawTable:
    if file.path in frames:
        return finish(frame_table(frames[file.path]), file.path, file.options)
    return joined_tables.read(file)

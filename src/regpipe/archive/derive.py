"""The study as it is published: its study file and data, laid out in a folder of their own."""

import shutil
from functools import reduce
from operator import getitem
from pathlib import Path

from regpipe.archive.clean_data import with_clean_data
from regpipe.archive.edition import Edition, Published
from regpipe.archive.no_data import without_data
from regpipe.archive.paths import is_place_for_data
from regpipe.data.table import RawTable
from regpipe.resources import STUDY_FILE
from regpipe.study.files import named_files, write_study_file
from regpipe.study.schema import Study


def publish(source: Path, study: Study, tables: dict[str, RawTable], target: Path) -> Published:
    edition = Edition(source, study, tables, target)
    (target / STUDY_FILE).parent.mkdir(parents=True)
    publishers = {"raw": _with_raw_data, "none": without_data, "used": with_clean_data}
    publishers[study.archive.data](edition)
    if not (target / STUDY_FILE).exists():
        _point_to_new_paths(edition)
        write_study_file(target, edition.keys)
    return edition.published


def _with_raw_data(edition: Edition) -> None:
    published = edition.published
    paths = named_files(edition.study).values()
    is_portable = all(is_place_for_data(path) for path in paths)
    edition.copy_files({path: path if is_portable else None for path in paths})
    for path, table in edition.tables.items():
        published.columns[published.paths[path]] = [column.name for column in table.own_columns]
    main = edition.catalogue.table
    for spec, join in zip(edition.study.data.join, main.reading.joins, strict=True):
        added = [column.name for column in main.columns if column.source and column.source.name == join.name]
        listed = published.columns.setdefault(published.paths[spec.path], [])
        listed += [name for name in dict.fromkeys([*join.key, *added]) if name not in listed]
    if is_portable:
        shutil.copyfile(edition.source / STUDY_FILE, edition.target / STUDY_FILE)


def _point_to_new_paths(edition: Edition) -> None:
    for where, path in named_files(edition.study).items():
        is_merged = where[1] == "join" and where[0] == "data" and edition.published.merged
        if path not in edition.published.paths or is_merged:
            continue
        *parents, key = (*where, "data") if where[-1] == "validation" else where
        owner = reduce(getitem, parents, edition.keys)  # type: ignore[arg-type]
        owner[key] = edition.published.paths[path]  # type: ignore[index]

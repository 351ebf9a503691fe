"""A study that is published with the cleaned values that its models use, and nothing else of its data."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from regpipe.archive.columns import numbered
from regpipe.archive.edition import Edition
from regpipe.archive.formulas import Formulas
from regpipe.archive.reduce import Reduced, reduce_files
from regpipe.archive.rules import Rules
from regpipe.data import arrays
from regpipe.data.entries.cells import identifiers
from regpipe.data.readers.codebook import Codebook, encode_codebook
from regpipe.data.sample.export import Column, write_csv
from regpipe.errors import Where
from regpipe.names import matches

CODEBOOK = "data/codebook.json"
_KEPT_DATA_KEYS = ("path", "out_of_range", "real_rows", "read_as")


def with_clean_data(edition: Edition) -> None:
    keys = edition.keys
    study = edition.study
    published = edition.published
    formulas = Formulas(edition.uses)
    reduced = reduce_files(edition.catalogue.study, edition.uses, formulas)
    rules = Rules(keys, edition.uses)
    rules.by_code(partial(_reason_header, edition))
    published.rules = rules.described()
    published.ready_made = [name for name in study.compute if reduced.versions(name)]
    joins = edition.catalogue.table.reading.joins
    published.merged = [(spec.path, join) for spec, join in zip(study.data.join, joins, strict=True)]
    _write_files(edition, reduced, rules)
    data = {key: value for key, value in keys["data"].items() if key in _KEPT_DATA_KEYS}
    if edition.has_repeated_ids:
        data["id"] = _unused_name(edition, "person")
    keys["data"] = data | {"codebook": CODEBOOK, "delimiter": ",", "encoding": "utf-8", "header_row": 1}
    edition.clean_listed_cases()
    edition.keep_only(edition.names, formulas.redone)
    keys["variables"] = {name: declaration for name, declaration in reduced.variables.items() if declaration}
    if described := edition.uses[0].cleaned.recipe.described:
        keys["participants"] = {"describe": list(described)}
    for name, scale in keys["scales"].items():
        scale.pop("missing_codes", None)
        scale.pop("recode", None)
        items = edition.definitions.scales[name].items
        listed = {"items": [item.name for item in items], "reverse": [item.name for item in items if item.reversed]}
        scale |= {key: names for key, names in listed.items() if key in scale}
        if name in reduced.scale_recodes:
            scale["recode"] = reduced.scale_recodes[name]


def _write_files(edition: Edition, reduced: Reduced, rules: Rules) -> None:
    codebook = Codebook()
    for path, cleaned in reduced.columns.items():
        name = edition.new_path(path, ".csv")
        columns = [*_identities(edition, path), *rules.code_columns(path, partial(_reason_header, edition))]
        columns += [(header, column.texts) for header, column in cleaned.items()]
        (edition.target / name).parent.mkdir(parents=True, exist_ok=True)
        write_csv(edition.target / name, columns)
        edition.published.columns[name] = [header for header, _ in columns]
        codebook[PurePosixPath(name).name] = {header: column.metadata for header, column in cleaned.items()}
    (edition.target / CODEBOOK).write_bytes(encode_codebook(codebook))


def _identities(edition: Edition, path: str) -> Iterator[tuple[str, Column]]:
    """Row numbers and, where some people have several rows, a number for each person."""
    table = edition.tables[path]
    data = edition.study.data
    numbers = np.full(table.rows, np.nan)
    numbers[table.case_rows] = table.case_rows + 1
    yield _unused_name(edition, "row"), numbers
    if path == data.path and edition.has_repeated_ids:
        is_kept = np.zeros(table.rows, bool)
        for use in edition.uses:
            if use.path == path:
                is_kept[use.cleaned.rows_left_by_rules] = True
        ids = identifiers(edition.catalogue.column(edition.catalogue.require(data.id or "")))
        codes, distinct = arrays.encode(arrays.take(ids, np.flatnonzero(is_kept)))
        people = numbered("Person", np.where(codes < len(distinct), codes, -1))
        yield _unused_name(edition, "person"), arrays.spread(people, is_kept)


def _reason_header(edition: Edition, where: Where) -> str:
    if where[0] != "models":
        return _unused_name(edition, "excluded")
    number = list(edition.study.models).index(str(where[1])) + 1
    return _unused_name(edition, f"excluded_from_model_{number}")


def _unused_name(edition: Edition, name: str) -> str:
    is_taken = matches(name, [*edition.names, *edition.study.scales])
    return _unused_name(edition, f"{name}_") if is_taken else name

"""A data file cut down to the cells that the models use."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cases import Cases
from regpipe.data.catalogue import Catalogue
from regpipe.data.cells import read_cells
from regpipe.data.exclusion import Applied, is_id
from regpipe.data.export import Column, inert_texts
from regpipe.data.records import Recipe
from regpipe.data.roles import cluster_codes, sequence
from regpipe.data.table import Metadata
from regpipe.data.values import ColumnValues


@dataclass(frozen=True)
class Use:
    """One model's use of one file."""

    model: str
    second_file: str | None  # the key that names it
    recipe: Recipe
    cases: Cases  # after the rules
    applied: list[Applied]


@dataclass(frozen=True)
class Reduced:
    columns: list[tuple[str, Column]]
    metadata: dict[str, Metadata]
    renumbered: set[str]  # variables whose values stand in for the real ones


def reason_code(number: int, reason: str) -> str:
    """What an excluded row holds, in a form that a rule can match."""
    return " ".join([f"Rule {number}", *re.findall(r"\w+", reason)])


def reduce_file(catalogue: Catalogue, uses: list[Use]) -> Reduced:
    rows = catalogue.table.rows
    needed: dict[str, np.ndarray] = {}
    for use in uses:
        kept = np.zeros(rows, bool)
        kept[use.cases.rows] = True
        weighted = kept.copy()
        if use.recipe.weight:
            cells = ColumnValues(catalogue, use.recipe.weight, use.cases).recoded()
            weighted[use.cases.rows] = cells.numbers[cells.codes] != 0
        for name in use.recipe.columns:
            needed[name] = needed.get(name, False) | (kept if name == use.recipe.weight else weighted)
    measured = {name for use in uses for name in replace(use.recipe, cluster=None, order=None).columns}
    clusters = {use.recipe.cluster for use in uses} - measured
    columns, metadata, renumbered = {}, {}, set()
    for name in sorted(needed, key=catalogue.position):
        header, cases = catalogue.spec(name).column or name, Cases(np.flatnonzero(needed[name]))
        is_ordering_id = name not in measured and is_id(catalogue, name)
        if name in clusters or is_ordering_id:
            renumbered.add(name)
            texts = _stand_ins(catalogue, name, cases, is_order=any(use.recipe.order == name for use in uses))
            metadata[header] = Metadata(catalogue.column(name).metadata.label)
        else:
            texts, metadata[header] = _as_written(catalogue, name, cases.rows)
        # One past the end is a null, which the rows that no model uses get.
        positions = np.where(needed[name], np.cumsum(needed[name]) - 1, len(texts))
        columns[header] = arrays.take(pa.concat_arrays([texts, arrays.from_texts([None])]), positions)
    return Reduced(list(columns.items()), metadata, renumbered)


def _as_written(catalogue: Catalogue, name: str, rows: np.ndarray) -> tuple[pa.Array, Metadata]:
    column = catalogue.column(name).take(rows)
    decimal, kinds = read_cells(column, catalogue.table.reading).decimal, []
    if column.texts is not None:
        kinds.append(inert_texts(arrays.unpacked(column.texts)))
    if column.numbers is not None:
        kinds.append(pc.replace_substring(pc.cast(arrays.from_numbers(column.numbers), pa.string()), ".", decimal))
    return pc.coalesce(*kinds), replace(column.metadata, decimal=decimal, aliases=())


def _stand_ins(catalogue: Catalogue, name: str, cases: Cases, *, is_order: bool) -> pa.Array:
    """A cluster's name is a school or a person, and only who shares one matters. Of an order, only the ranks do."""
    column = ColumnValues(catalogue, name, cases)
    column.apply_recode()
    if is_order:
        values = sequence(column)
        # Halves, so that no rank can be taken for a missing code.
        ranks = np.where(np.isnan(values), np.nan, np.unique(values, return_inverse=True)[1] + 0.5)
        return pc.cast(arrays.from_numbers(ranks), pa.string())
    codes = cluster_codes(catalogue, column)
    return arrays.take(arrays.from_texts([None, *(f"Cluster {i}" for i in range(1, codes.max() + 2))]), codes + 1)

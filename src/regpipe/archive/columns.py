"""One column as an archive holds it: its cleaned values, and nothing of what cleaning removed."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.categories import as_categorical
from regpipe.data.cleaning.label_order import given_labels
from regpipe.data.cleaning.roles import cluster_codes, sequence
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.cells import Cells
from regpipe.data.records import Item
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.export import inert_texts
from regpipe.data.table import Metadata
from regpipe.names import number_text


@dataclass
class Needs:
    """What the models want of a column."""

    items: list[Item] = field(default_factory=list)  # one for each way in which scales clean it
    as_numbers: bool = False
    as_categories: bool = False
    as_order: bool = False
    analysed_levels: set[str] = field(default_factory=set)
    # Where they clean it in different ways, it is published as far as they agree, and each scale recodes the rest.
    is_recoded_by_scales: bool = False

    @property
    def is_variable(self) -> bool:
        return self.as_numbers or self.as_categories


@dataclass
class CleanColumn:
    texts: pa.Array  # for the cases given
    metadata: Metadata
    levels: list[tuple[int, str, str]] = field(default_factory=list)  # the place, value and name of each one declared
    reference: str | None = None
    recodes: dict[Item, dict[str, str | None]] = field(default_factory=dict)


def clean_column(catalogue: Catalogue, name: str, cases: Cases, needs: Needs) -> CleanColumn:
    metadata = Metadata(catalogue.measure(name).description, decimal=".", is_clean=True)
    if not (needs.items or needs.is_variable):
        return CleanColumn(_stand_ins(catalogue, _cleaned(catalogue, name, cases), needs), metadata)
    by_item = {item: _cleaned(catalogue, name, cases, item) for item in needs.items}
    is_items_alone = bool(by_item) and not (needs.is_variable or needs.is_recoded_by_scales)
    column = by_item[needs.items[0]] if is_items_alone else _cleaned(catalogue, name, cases)
    finals = [own.cells for own in by_item.values()] + [column.cells] * needs.is_variable
    unused = np.all([cells.blank for cells in finals], axis=0)
    cells = column.cells = column.cells.substitute([(unused, None)])
    labels = {number_text(code): label for code, label in given_labels(cells).items()}
    published = CleanColumn(pa.nulls(0), replace(metadata, value_labels=labels, ends=column.ends()))
    words = _commonest_spellings(cells, finals) if needs.is_recoded_by_scales else dict(cells.words)
    if needs.as_categories:
        words = _with_levels(published, column, words, needs)
    for item, final in by_item.items() if needs.is_recoded_by_scales else ():
        published.recodes[item] = {_text(cells, words, e): _value(final.cells, e) for e in _filled(cells)}
    numbers = pc.cast(arrays.from_numbers(cells.numbers), pa.string())
    if words:
        numbers = pc.coalesce(inert_texts(arrays.from_texts(list(map(words.get, range(len(numbers)))))), numbers)
    published.texts = arrays.take(numbers, cells.codes)
    return published


def _cleaned(catalogue: Catalogue, name: str, cases: Cases, item: Item | None = None) -> ColumnValues:
    """Refuses nothing, as some of the cases may be in another model alone."""
    column = ColumnValues(catalogue, name, cases, item)
    column.apply_recode(strict=False)
    column.apply_range(strict=False)
    return column


def _filled(cells: Cells) -> list[int]:
    return np.flatnonzero(~cells.blank & (cells.counts > 0)).tolist()


def _value(cells: Cells, entry: int) -> str | None:
    return None if np.isnan(cells.numbers[entry]) else number_text(cells.numbers[entry])


def _text(cells: Cells, words: dict[int, str], entry: int) -> str:
    return words.get(entry) or number_text(cells.numbers[entry])


def _commonest_spellings(cells: Cells, finals: list[Cells]) -> dict[int, str]:
    """Of each answer in words: the commonest of the answers that every use cleans to the same."""
    alike = defaultdict(list)
    for entry in _filled(cells):
        alike[tuple(final.words.get(entry) or _value(final, entry) for final in finals)].append(entry)
    commonest = {entry: max(entries, key=lambda e: cells.counts[e]) for entries in alike.values() for entry in entries}
    return {entry: _text(cells, cells.words, other) for entry, other in commonest.items() if entry in cells.words}


def _with_levels(published: CleanColumn, column: ColumnValues, words: dict[int, str], needs: Needs) -> dict[int, str]:
    """Gives the words to publish, and notes what it takes to give them their levels again."""
    cells, variable = column.cells, as_categorical(column, strict=False)
    place_of = np.full(len(cells.numbers), -1)
    place_of[cells.codes] = variable.codes
    places = {entry: int(place_of[entry]) for entry in _filled(cells) if place_of[entry] >= 0}
    names = [
        level if level in column.changes.public | needs.analysed_levels else f"Other answer {place + 1}"
        for place, level in enumerate(variable.levels)
    ]
    published.reference = variable.stated_reference
    if not (needs.items or needs.as_numbers or (needs.as_order and not column.spec.levels)):
        # Undeclared codes keep their order only as codes.
        named = (e for e in places if column.spec.levels or (e in cells.words and not cells.label(e)))
        words = words | {entry: names[places[entry]] for entry in named}
    values = {_text(cells, words, entry): place for entry, place in places.items()}
    if column.spec.levels:
        published.levels = [(place, value, names[place]) for value, place in values.items()]
        published.levels += [(place, name, name) for place, name in enumerate(names) if place not in places.values()]
    labels = {
        value: names[place] for value, place in values.items() if value != names[place] and not column.spec.levels
    }
    published.metadata = replace(published.metadata, value_labels=labels)
    return words


def _stand_ins(catalogue: Catalogue, column: ColumnValues, needs: Needs) -> pa.Array:
    """Of an order only the ranks matter, and of a cluster only who shares it."""
    if needs.as_order:
        values = sequence(column)
        ranks = np.where(np.isnan(values), np.nan, np.unique(values, return_inverse=True)[1] + 1)
        return pc.cast(arrays.from_numbers(ranks), pa.string())
    return numbered("Cluster", cluster_codes(catalogue, column))


def numbered(kind: str, codes: np.ndarray) -> pa.Array:
    """A code of -1 stays empty."""
    return arrays.take(arrays.from_texts([None, *(f"{kind} {i}" for i in range(1, codes.max() + 2))]), codes + 1)

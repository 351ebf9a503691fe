"""One column as an archive holds it: its cleaned values, and nothing of what cleaning removed."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.categories import as_categorical
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.cells import Cells
from regpipe.data.entries.label_order import given_labels
from regpipe.data.records import Item
from regpipe.data.roles import Numbered, Ranked, Role
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.export import inert_texts
from regpipe.data.table import Metadata, RawColumn
from regpipe.names import number_text


@dataclass
class Needs:
    """What the models want of a column."""

    items: list[Item] = field(default_factory=list)  # one for each way in which scales clean it
    as_numbers: bool = False
    as_categories: bool = False
    roles: list[Role] = field(default_factory=list)  # those that a stand-in would serve
    analysed_levels: set[str] = field(default_factory=set)
    # Where they clean it in different ways, it is published as far as they agree, and each scale recodes the rest.
    is_recoded_by_scales: bool = False

    @property
    def is_variable(self) -> bool:
        return self.as_numbers or self.as_categories

    @property
    def is_ranked(self) -> bool:
        return any(isinstance(role.stand_in, Ranked) for role in self.roles)

    @property
    def takes_stand_ins(self) -> bool:
        """Whether no model needs its values themselves."""
        return not (self.items or self.is_variable)


@dataclass
class CleanColumn:
    texts: pa.Array  # for the cases given
    metadata: Metadata
    levels: list[tuple[int, str, str]] = field(default_factory=list)  # the place, value and name of each one declared
    reference: str | None = None
    recodes: dict[Item, dict[str, str | None]] = field(default_factory=dict)


def clean_column(catalogue: Catalogue, name: str, cases: Cases, needs: Needs, made: RawColumn | None) -> CleanColumn:
    """`made` gives the cases' values of a computed variable."""

    def cleaned(item: Item | None = None) -> ColumnValues:
        """Refuses nothing, as some of the cases may be in another model alone."""
        column = ColumnValues(catalogue, name, cases, item, made)
        column.apply_recode(strict=False)
        column.apply_range(strict=False)
        return column

    metadata = Metadata(catalogue.measure(name).description, decimal=".", is_clean=True)
    if needs.takes_stand_ins:
        return CleanColumn(_stand_ins(cleaned(), needs.roles), metadata)
    by_item = {item: cleaned(item) for item in needs.items}
    is_only_an_item = not (needs.is_variable or needs.is_recoded_by_scales)
    column = by_item[needs.items[0]] if is_only_an_item else cleaned()
    finals = [as_item.cells for as_item in by_item.values()]  # the cells as each use leaves them
    if needs.is_variable:
        finals.append(column.cells)
    unused = np.all([final.blank for final in finals], axis=0)
    column.cells = column.cells.substitute([(unused, None)])
    cells = column.cells
    labels = {number_text(code): label for code, label in given_labels(cells).items()}
    published = CleanColumn(pa.nulls(0), replace(metadata, value_labels=labels, ends=column.ends()))
    words = _commonest_spellings(cells, finals) if needs.is_recoded_by_scales else dict(cells.words)
    if needs.as_categories:
        words = _with_levels(published, column, words, needs)
    if needs.is_recoded_by_scales:
        for item, as_item in by_item.items():
            recode = {_text(cells, words, entry): _value(as_item.cells, entry) for entry in cells.filled()}
            published.recodes[item] = recode
    texts = pc.cast(arrays.from_numbers(cells.numbers), pa.string())
    if words:
        worded = arrays.from_texts([words.get(entry) for entry in range(len(texts))])
        texts = pc.coalesce(inert_texts(worded), texts)
    published.texts = arrays.take(texts, cells.codes)
    return published


def _value(cells: Cells, entry: int) -> str | None:
    return None if np.isnan(cells.numbers[entry]) else number_text(cells.numbers[entry])


def _text(cells: Cells, words: dict[int, str], entry: int) -> str:
    return words.get(entry) or number_text(cells.numbers[entry])


def _commonest_spellings(cells: Cells, finals: list[Cells]) -> dict[int, str]:
    """Of each answer in words: the commonest of the answers that every use cleans to the same."""
    alike = defaultdict(list)
    for entry in cells.filled():
        cleaned_to = tuple(final.words.get(entry) or _value(final, entry) for final in finals)
        alike[cleaned_to].append(entry)
    spellings: dict[int, str] = {}
    for entries in alike.values():
        commonest = max(entries, key=lambda entry: cells.counts[entry])
        spellings |= {entry: _text(cells, cells.words, commonest) for entry in entries if entry in cells.words}
    return spellings


def _with_levels(published: CleanColumn, column: ColumnValues, words: dict[int, str], needs: Needs) -> dict[int, str]:
    """Gives the words to publish, and notes what it takes to give them their levels again."""
    cells = column.cells
    is_declared = bool(column.spec.levels)
    variable = as_categorical(column, strict=False)
    place_of = np.full(len(cells.numbers), -1)
    place_of[cells.codes] = variable.codes
    places = {entry: int(place_of[entry]) for entry in cells.filled() if place_of[entry] >= 0}
    public = column.changes.public | needs.analysed_levels
    names = [level if level in public else f"Other answer {place + 1}" for place, level in enumerate(variable.levels)]
    needs_words_as_they_are = needs.items or needs.as_numbers or (needs.is_ranked and not is_declared)
    if not needs_words_as_they_are:
        # Undeclared codes keep their order only as codes.
        named = [entry for entry in places if is_declared or (entry in cells.words and not cells.label(entry))]
        words = words | {entry: names[places[entry]] for entry in named}
    values = {_text(cells, words, entry): place for entry, place in places.items()}
    labels = {}
    if is_declared:
        published.levels = [(place, value, names[place]) for value, place in values.items()]
        published.levels += [(place, name, name) for place, name in enumerate(names) if place not in places.values()]
    else:
        labels = {value: names[place] for value, place in values.items() if value != names[place]}
    published.reference = variable.stated_reference
    published.metadata = replace(published.metadata, value_labels=labels)
    return words


def _stand_ins(column: ColumnValues, roles: list[Role]) -> pa.Array:
    """Ranks come first where a column has several roles, as they also show who shares a value."""
    role = next((role for role in roles if isinstance(role.stand_in, Ranked)), roles[0])
    values = role.read(column)
    if isinstance(role.stand_in, Numbered):
        return numbered(role.stand_in.word, values)
    ranks = np.unique(values, return_inverse=True)[1] + 1
    return pc.cast(arrays.from_numbers(np.where(np.isnan(values), np.nan, ranks)), pa.string())


def numbered(word: str, codes: np.ndarray) -> pa.Array:
    """A code of -1 stays empty."""
    names = [f"{word} {code + 1}" for code in range(codes.max() + 1)]
    return arrays.take(arrays.from_texts([None, *names]), codes + 1)

"""The variables that an expression names, in some cases: as numbers, as they were given, or as dates."""

from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.categories import as_categorical, refuse_gap_marks
from regpipe.data.cleaning.computing.definitions import Definitions
from regpipe.data.cleaning.guards.code_lists import refuse_run_together
from regpipe.data.cleaning.values import ColumnValues, in_cases
from regpipe.data.entries.dates import parse_dates
from regpipe.data.entries.numbers import as_typed
from regpipe.data.records import Changes, Item, Measure
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Answers
from regpipe.data.table import Metadata, RawColumn
from regpipe.errors import refusal
from regpipe.names import as_number, number_text, quote

_CELLS_EXAMINED = 20
_LIKE_A_DATE = r"\d[-/.年]\d\d?[-/.月]\d|\d[-/ ]?[A-Za-z]{3}[-/ ]?\d{4}"
_TRUTHS = {"TRUE": "1", "FALSE": "0"}


@dataclass
class Log:
    """What was read, and what cleaning did to it."""

    measures: dict[str, Measure] = field(default_factory=dict)
    changes: dict[str, Changes] = field(default_factory=dict)
    is_for_a_rule: bool = False  # whose answers are handed on less freely than a model's


@dataclass(frozen=True)
class Dataset:
    """A file, and what the study makes of it."""

    catalogue: Catalogue
    definitions: Definitions
    is_second_file: bool = False

    def can_give(self, name: str) -> bool:
        """Whether the file has every column that it takes."""
        definitions = self.definitions
        known = name if definitions.makes(name) else self.catalogue.lookup(name) or name
        columns = [reached for reached in definitions.reached_from([known]) if not definitions.makes(reached)]
        return all(map(self.catalogue.has_column, columns))

    def item_named(self, name: str) -> Item | None:
        """An expression reads a scale's item as the scale does, but never reversed."""
        scales = self.catalogue.study.scales
        items = [item for key in self.definitions.scales.values() for item in key.items if item.name == name]
        for item in items[1:]:
            first, other = scales[items[0].owner], scales[item.owner]
            if (first.recode, first.missing_codes) != (other.recode, other.missing_codes):
                raise refusal(
                    f"{quote(items[0].owner)} and {quote(item.owner)} read {quote(name)} in different ways, so an "
                    f"expression cannot tell how to. Name it again under variables, as in new: {{column: {name}}}"
                )
        return items[0] if items else None


class Inputs:
    def __init__(self, dataset: Dataset, cases: Cases, log: Log) -> None:
        self.dataset = dataset
        self.catalogue = dataset.catalogue
        self.cases = cases
        self.log = log
        self.made: dict[str, RawColumn] = {}  # the scales and computed variables so far, before their own keys apply
        self.numbers_read: dict[tuple[str, Item | None], Answers] = {}

    def raw(self, name: str) -> RawColumn:
        return self.made.get(name) or in_cases(self.catalogue, name, self.cases)

    def uncoded(self, name: str, item: Item | None = None, chosen: np.ndarray | None = None) -> ColumnValues:
        """After its missing codes and corrections, in all the cases or in those at the `chosen` positions."""
        made = self.made.get(name)
        if chosen is None:
            return ColumnValues(self.catalogue, name, self.cases, item, made)
        return ColumnValues(self.catalogue, name, self.cases.take(chosen), item, made and made.take(chosen))

    def recoded(self, name: str, item: Item | None = None) -> ColumnValues:
        return self.with_its_recode(self.uncoded(name, item))

    def with_its_recode(self, uncoded: ColumnValues) -> ColumnValues:
        """Leaves the cells of `uncoded` as they are."""
        column = copy(uncoded)
        if not (self.dataset.is_second_file or column.is_made):
            refuse_run_together(column, self.catalogue.table)
        column.apply_recode()
        self.note(column.name, column)
        return column

    def note(self, name: str, column: ColumnValues | None = None) -> None:
        """A column's first reading stands, unless a scale reads it later."""
        if name in self.dataset.definitions.scales:
            return
        if name not in self.log.changes or (column and column.item):
            self.log.changes[name] = column.changes if column else Changes()
        ends = column.ends() if column else ()
        self.log.measures.setdefault(name, replace(self.catalogue.unlabelled_measure(name), ends=ends))

    def answers(self, name: str, item: Item | None) -> Answers:
        if (name, item) not in self.numbers_read:
            self.numbers_read[name, item] = _checked_numbers(self.recoded(name, item))
        return self.numbers_read[name, item]

    def numbers(self, name: str) -> np.ndarray:
        item = self.dataset.item_named(name)
        if item is None and (plain := self.plain_numbers(name)) is not None:
            return plain
        if self.catalogue.is_id(name):  # to which the file's missing codes do not apply
            raw = self.raw(name)
            made = replace(raw, metadata=replace(raw.metadata, is_clean=True))
            return ColumnValues(self.catalogue, name, self.cases, made=made).as_answers().values
        return _typed_values(self.answers(name, item))

    def plain_numbers(self, name: str) -> np.ndarray | None:
        """Those of a scale or computed variable that has nothing to clean."""
        made = self.made.get(name)
        if made is None or made.texts is not None or made.metadata.value_labels:
            return None
        if self.catalogue.spec(name).model_fields_set - {"label"}:
            return None
        self.note(name)
        return made.numbers

    def given(self, name: str) -> RawColumn:
        """With its words, and the labels of its codes, for a variable that only passes it on."""
        item = self.dataset.item_named(name)
        if item is None and (plain := self.plain_numbers(name)) is not None:
            return RawColumn(name, plain)
        column = self.recoded(name, item)
        if not column.cells.words:
            numbers = _typed_values(_checked_numbers(column))
            return RawColumn(name, numbers, metadata=Metadata(value_labels=_labels(column)))
        if column.spec.is_categorical:
            variable = as_categorical(column)
            return RawColumn(name, texts=arrays.take(arrays.from_texts([None, *variable.levels]), variable.codes + 1))
        refuse_gap_marks(column)
        column.apply_range()
        cells = column.cells
        return RawColumn(name, cells.numbers_by_row(), arrays.take(cells.word_array(), cells.codes))

    def holds_dates(self, name: str) -> bool:
        """To judge by its first few cells."""
        raw = self.raw(name)
        if raw.texts is None:
            return False
        first = arrays.unpacked(arrays.take(raw.texts, np.flatnonzero(raw.filled)[:_CELLS_EXAMINED]))
        return bool(arrays.matching(first, _LIKE_A_DATE).any())

    def dates(self, name: str) -> np.ndarray:
        """In days. Times hardly repeat, so only the cells that the study's keys could mean are cleaned as words."""
        spec = self.catalogue.spec(name)
        raw = self.raw(name)
        texts = arrays.from_texts([None] * len(self.cases)) if raw.texts is None else arrays.unpacked(raw.texts)
        days = np.full(len(self.cases), np.nan)
        declared = [*raw.metadata.missing_values, *self.catalogue.study.data.missing_codes, *spec.missing_codes]
        codes_are_numbers = all(as_number(code) is not None or not any(map(str.isdigit, code)) for code in declared)
        if codes_are_numbers and not (spec.replace or spec.recode):
            days = parse_dates(texts, spec.dates, name)
        rest = np.flatnonzero(np.isnan(days))
        column = self.uncoded(name, chosen=rest)
        column.apply_recode()
        self.note(name, column)
        cells = column.cells
        by_entry = parse_dates(cells.word_array(), spec.dates, name)
        is_no_date = np.isnan(by_entry) & ~cells.blank & ~cells.gap_marks()
        if is_no_date.any():
            fix = "Mend it with replace." if cells.words else "Subtract plain numbers, or export the cells as dates."
            raise refusal(
                f"{quote(name)} should hold dates, but has {column.examples(is_no_date)}. {fix} "
                "If it means no answer, add it to missing_codes."
            )
        days[rest] = by_entry[cells.codes]
        return days


def _typed_values(answers: Answers) -> np.ndarray:
    return as_typed(answers.numbers).take(answers.codes)


def _checked_numbers(column: ColumnValues) -> Answers:
    """The codes of categories are checked against their levels, and not as quantities."""
    if column.item or not column.spec.is_categorical:
        cells = column.cells
        if cells.words and all(word.upper() in _TRUTHS for word in cells.words.values()):
            column.cells = cells.substitute((cells.find(word), code) for word, code in _TRUTHS.items())
        return column.as_answers()
    as_categorical(column)
    column.require_numbers()
    return Answers(column.cells.codes, column.cells.numbers)


def _labels(column: ColumnValues) -> dict[str, str]:
    if column.item or column.spec.type == "numeric":
        return {}
    if not column.spec.is_categorical:
        return column.cells.labels
    codes = list(map(number_text, column.cells.distinct_numbers()))
    declared = {code: label for code, label in (column.spec.levels or {}).items() if code != label}
    return {code: declared.get(code) or column.cells.labels.get(code, code) for code in codes}

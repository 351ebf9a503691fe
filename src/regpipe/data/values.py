"""Cleaning one column, in the order: missing codes, replace, recode, range, levels."""

from dataclasses import replace

import numpy as np

from regpipe.data.cases import Cases
from regpipe.data.catalogue import Catalogue
from regpipe.data.cells import Cells, read_cells
from regpipe.data.records import Changes, Item
from regpipe.data.sentinels import suspected_codes
from regpipe.data.variables import Answers, Numeric
from regpipe.errors import StudyError, refusal
from regpipe.names import listing, near_match, number_text, quote


class ColumnValues:
    """A column in the given cases, after its missing codes and corrections."""

    def __init__(self, catalogue: Catalogue, name: str, cases: Cases, item: Item | None = None) -> None:
        self.name, self.cases, self.item = name, cases, item
        self.spec = catalogue.spec(name)
        self.changes = Changes()
        self._data = catalogue.study.data
        scale = catalogue.study.scales[item.owner] if item else None
        self.recode = self.spec.recode or (scale.recode if scale else None)
        column = catalogue.column(name)
        self.cells = read_cells(
            column, catalogue.table.reading, None if len(cases) == catalogue.table.rows else cases.rows
        )
        self.changes.number_style = list(self.cells.style)
        declared = [*column.metadata.missing_values, *self._data.missing_codes, *self.spec.missing_codes]
        missing = {code: self.cells.find(code) for code in declared + (scale.missing_codes if scale else [])}
        self.unused_codes = [code for code, found in missing.items() if not found.any()]
        for low, high in column.metadata.missing_ranges:
            inside = np.flatnonzero((self.cells.numbers >= low) & (self.cells.numbers <= high))
            missing |= {self.cells.text(entry): self.cells.mask([entry]) for entry in inside.tolist()}
        self.changes.missing_codes = {code: self.count(found) for code, found in missing.items() if found.any()}
        self.cells = self.cells.substitute((found, None) for found in missing.values())
        corrections = self.cells.match(self.spec.replace)
        self.changes.replaced = sum(map(self.count, corrections.values()))
        self.cells = self.cells.substitute((found, self.spec.replace[old]) for old, found in corrections.items())
        self._blank_gap_marks()

    def count(self, entries: np.ndarray) -> int:
        return int(self.cells.counts[entries].sum())

    def _blank_gap_marks(self) -> None:
        """NA and its kin are gaps in a column of numbers, unless the study lists them as answers."""
        marks = self.cells.gap_marks()
        if marks.any() and marks.sum() == len(self.cells.words):
            for listed in [*(self.recode or ()), *(self.spec.levels or ())]:
                marks &= ~self.cells.find(listed)
            self.cells = self.cells.substitute([(marks, None)])

    def examples(self, entries: np.ndarray) -> str:
        """The first few offending values, each with the first case that has it."""
        rows = np.flatnonzero(entries[self.cells.codes])
        firsts = np.sort(rows[np.unique(self.cells.codes[rows], return_index=True)[1]])[:3].tolist()
        shown = [f"{quote(self.cells.text(int(self.cells.codes[i])))} in {self.cases.mention(i)}" for i in firsts]
        return listing(shown) + (f" ({len(rows):,} rows in all)" if len(rows) > len(shown) else "")

    def refuse(self, message: str, key: str | None = None) -> StudyError:
        """Placed on the declaration that is at fault, where there is one."""
        if key and getattr(self.spec, key):
            return refusal(message, "variables", self.name, key)
        return refusal(message, "scales", self.item.owner, key) if key and self.item else refusal(message)

    def recoded(self) -> Cells:
        """Answers that the recode does not list are left as they are."""
        if not self.recode:
            return self.cells
        cells = self.cells.substitute((found, self.recode[old]) for old, found in self.cells.match(self.recode).items())
        return replace(cells, labels={})

    def apply_recode(self) -> None:
        if not self.recode:
            return
        unlisted = ~self.cells.blank & ~np.any(list(self.cells.match(self.recode).values()), axis=0)
        if unlisted.any():
            hint = near_match(self.cells.text(int(unlisted.argmax())), self.recode)
            raise self.refuse(
                f"The recode of {quote(self.name)} does not list {self.examples(unlisted)}.{hint} "
                "Add each answer to the recode, or to missing_codes.",
                "recode",
            )
        self.changes.recode = dict(self.recode)
        self.cells = self.recoded()

    def apply_range(self) -> None:
        for bounds in filter(None, [self.spec.range, self.item.range if self.item else None]):
            outside = (self.cells.numbers < bounds[0]) | (self.cells.numbers > bounds[1])
            if outside.any() and self._data.out_of_range == "refuse":
                raise self.refuse(
                    f"{quote(self.name)} must lie between {number_text(bounds[0])} and {number_text(bounds[1])}, but "
                    f"has {self.examples(outside)}. Correct the data, add the value to missing_codes, or set "
                    "out_of_range: missing under data.",
                    "range",
                )
            if outside.any():
                self.changes.out_of_range += self.count(outside)
                self.cells = self.cells.substitute([(outside, None)])

    def undeclared_codes(self, *, is_quantity: bool) -> list[float]:
        is_declared = self.spec.range or self.item or self.recode
        return [] if is_declared else suspected_codes(self.cells, is_quantity=is_quantity)

    def refuse_codes(self, codes: list[float], if_real: str = "give the variable a range that covers it") -> None:
        if codes:
            listed = list(map(number_text, codes))
            labels = [quote(self.cells.labels[code]) for code in listed if code in self.cells.labels]
            sign = f"labelled {listing(labels)}" if labels else "far from its other values"
            # Declared for the whole file, a 9 or a 99 would also blank real scores and ages.
            raise refusal(
                f"{quote(self.name)} has {self.examples(np.isin(self.cells.numbers, codes))}, {sign}. If that means "
                f"no answer, add missing_codes: [{', '.join(listed)}] under this variable, or under data if it means "
                f"the same in every column. If it is real, {if_real}."
            )

    def require_numbers(self) -> None:
        words = self.cells.mask(self.cells.words)
        if not words.any():
            return
        if (words & ~self.cells.gap_marks()).any():
            words &= ~self.cells.gap_marks()
        numbers = ~np.isnan(self.cells.numbers)
        if 0 < self.count(numbers) < self.count(words) / 2 and len(np.unique(self.cells.numbers[numbers])) < 4:
            raise refusal(
                f"{quote(self.name)} holds words, but also {self.examples(numbers)}. If that means no answer, add it "
                "to missing_codes. Otherwise set type: categorical, or give every answer a number with recode."
            )
        if not numbers.any():
            fix = "Give each answer a number with recode, as in recode: {Never: 1, Often: 2}."
        else:
            fix = (
                "Correct the data, give its number with replace, or add it to missing_codes. "
                "If the values are categories, set type: categorical."
            )
        raise refusal(f"{quote(self.name)} should hold numbers, but has {self.examples(words)}. {fix}")

    def as_answers(self) -> Answers:
        self.require_numbers()
        self.apply_range()
        self.refuse_codes(self.undeclared_codes(is_quantity=True))
        return Answers(self.cells.codes, self.cells.numbers)

    def as_numeric(self) -> Numeric:
        return Numeric(self.as_answers().values)

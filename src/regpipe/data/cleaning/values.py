"""Cleaning one column, in the order: missing codes, replace, recode, range, levels."""

from dataclasses import replace

import numpy as np

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.disclosure import public_values
from regpipe.data.cleaning.label_order import are_out_of_order, given_labels
from regpipe.data.cleaning.ladders import ordered_scores
from regpipe.data.entries.cells import Cells, read_cells
from regpipe.data.entries.sentinels import suspected_codes
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.data.records import Changes, Item
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Answers, Numeric
from regpipe.errors import StudyError, refusal
from regpipe.names import as_number, listing, matches, near_match, number_text, quote


class ColumnValues:
    """A column in the given cases, after its missing codes and corrections."""

    def __init__(self, catalogue: Catalogue, name: str, cases: Cases, item: Item | None = None) -> None:
        self.name, self.cases, self.item = name, cases, item
        self.spec = catalogue.spec(name)
        self.changes = Changes()
        self._data = catalogue.study.data
        scale = catalogue.study.scales[item.owner] if item else None
        self.recode = self.spec.recode or (scale.recode if scale else None)
        column, reading = catalogue.column(name), catalogue.table.reading
        self.is_guarded = reading.is_guarded and not column.metadata.is_clean
        self._ends = tuple(column.metadata.ends)
        rows = None if len(cases) == catalogue.table.rows else cases.rows
        self.as_read = self.cells = read_cells(column, reading, rows, is_numeric=self.spec.type == "numeric")
        self.changes.number_style = list(self.cells.style)
        declared = [*column.metadata.missing_values, *self._data.missing_codes, *self.spec.missing_codes]
        missing = {code: self.cells.find(code) for code in declared + (scale.missing_codes if scale else [])}
        self.unused_codes = [code for code, found in missing.items() if not found.any()]
        missing |= self._placeholders()
        for low, high in column.metadata.missing_ranges:
            inside = np.flatnonzero((self.cells.numbers >= low) & (self.cells.numbers <= high))
            missing |= {self.cells.text(entry): self.cells.mask([entry]) for entry in inside.tolist()}
        self.changes.missing_codes = {code: self.count(found) for code, found in missing.items() if found.any()}
        self.cells = self.cells.substitute((found, None) for found in missing.values())
        corrections = self.cells.match(self.spec.replace)
        self.changes.replaced = sum(map(self.count, corrections.values()))
        self.changes.corrections = dict(self.spec.replace)
        self.cells = self.cells.substitute((found, self.spec.replace[old]) for old, found in corrections.items())
        self._blank_gap_marks()
        self.changes.public = public_values(self.as_read, [*self.changes.missing_codes, *self.spec.replace])
        self.changes.public |= set(self.spec.replace if "replace" in self.spec.guessed else ())  # a rating's own words

    def _placeholders(self) -> dict[str, np.ndarray]:
        """A survey tool's own words for no answer, unless the study gives them a meaning."""
        listed = [*self.spec.replace, *(self.recode or ()), *(self.spec.levels or ())]
        words = PLACEHOLDERS if self.is_guarded and self.cells.words else ()
        return {word: self.cells.find(word) for word in words if not matches(word, listed)}

    def ends(self) -> tuple[str, ...]:
        """The words of the lowest and highest score, as far as the study file or the labels give them."""
        scores = self.changes.recode or self.changes.corrections
        worded = {word: as_number(score or "") for word, score in scores.items() if word in self.changes.public}
        by_score = {score: word for word, score in worded.items() if score is not None and as_number(word) is None}
        by_score = by_score or given_labels(self.cells)
        return self._ends or ((by_score[min(by_score)], by_score[max(by_score)]) if len(by_score) > 1 else ())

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

    def apply_recode(self, *, strict: bool = True) -> None:
        if not self.recode:
            return
        unlisted = ~self.cells.blank & ~np.any(list(self.cells.match(self.recode).values()), axis=0)
        if strict and unlisted.any():
            hint = near_match(self.cells.text(int(unlisted.argmax())), self.recode)
            raise self.refuse(
                f"The recode of {quote(self.name)} does not list {self.examples(unlisted)}.{hint} "
                "Add each answer to the recode, or to missing_codes.",
                "recode",
            )
        self.changes.recode = dict(self.recode)
        is_rating = ordered_scores(self.recode) is not None
        self.changes.public |= set(self.recode) if is_rating else public_values(self.cells, self.recode)
        self.cells = self.recoded()

    def apply_range(self, *, strict: bool = True) -> None:
        for bounds in filter(None, [self.spec.range, self.item.range if self.item else None]):
            outside = (self.cells.numbers < bounds[0]) | (self.cells.numbers > bounds[1])
            if strict and outside.any() and self._data.out_of_range == "refuse":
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
        is_declared = self.spec.range or self.item or self.recode or not self.is_guarded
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
        if self.cells.has_ticks and (ticked := words & self.cells.mask(self._with_commas())).any():
            raise refusal(
                f"{quote(self.name)} has {self.examples(ticked)}, which seem to be several ticked boxes. Give it "
                "type: categorical to make each combination a category, or list them under recode or missing_codes. "
                "If they are numbers with decimal commas, give it type: numeric."
            )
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

    def _with_commas(self) -> list[int]:
        return [entry for entry, word in self.cells.words.items() if "," in word]

    def _refuse_disordered_codes(self) -> None:
        labels = given_labels(self.cells) if self.is_guarded else {}
        if not are_out_of_order(labels):
            return
        named = [f"{number_text(code)} = {label}" for code, label in labels.items()]
        scores = ordered_scores(labels.values()) or {}
        example = ", ".join(f"{quote(label)}: {'null' if score is None else score}" for label, score in scores.items())
        raise self.refuse(
            f"The codes of {quote(self.name)} do not follow the order of their labels ({listing(named, 12)}), so they "
            "cannot be used as scores. Give each answer its score with recode"
            + (f", as in recode: {{{example}}}" if example else ", or null if it is no answer."),
            "recode",
        )

    def as_answers(self) -> Answers:
        self.require_numbers()
        self._refuse_disordered_codes()
        self.apply_range()
        self.refuse_codes(self.undeclared_codes(is_quantity=True))
        return Answers(self.cells.codes, self.cells.numbers)

    def as_numeric(self) -> Numeric:
        return Numeric(self.as_answers().values)

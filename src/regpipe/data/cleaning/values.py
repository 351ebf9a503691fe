"""Cleaning one column, in the order: missing codes, replace, recode, range, levels."""

from dataclasses import replace

import numpy as np

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.disclosure import public_values
from regpipe.data.entries.cells import Cells, read_cells
from regpipe.data.entries.label_order import are_out_of_order, given_labels
from regpipe.data.entries.ladders import ordered_scores
from regpipe.data.entries.sentinels import suspected_codes
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.data.records import Changes, Item
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Answers, Numeric
from regpipe.data.table import RawColumn
from regpipe.errors import StudyError, refusal
from regpipe.names import as_number, listing, matches, near_match, number_text, quote


def in_cases(catalogue: Catalogue, name: str, cases: Cases) -> RawColumn:
    """Only their cells count, so that junk in an excluded row sways nothing."""
    column = catalogue.column(name)
    return column if len(cases) == catalogue.table.rows else column.take(cases.rows)


class ColumnValues:
    """A column in the given cases, after its missing codes and corrections.

    `made` gives the cases' values where they are not answers in the file, whose missing codes then do not apply.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        name: str,
        cases: Cases,
        item: Item | None = None,
        made: RawColumn | None = None,
        *,
        commas_are_words: bool = False,
    ) -> None:
        self.name = name
        self.cases = cases
        self.item = item
        self.spec = catalogue.spec(name)
        self.raw = made or in_cases(catalogue, name, cases)
        self.is_made = made is not None
        self._data = catalogue.study.data
        self._scale = catalogue.study.scales[item.owner] if item else None
        self.recode = self.spec.recode or (self._scale.recode if self._scale else None)
        reading = catalogue.table.reading
        self.is_guarded = reading.is_guarded and not self.raw.metadata.is_clean
        self.is_read_as_today = reading.is_read_as_today
        as_read = read_cells(self.raw, reading, is_numeric=self.spec.type == "numeric")
        if commas_are_words:
            as_read = as_read.with_commas_as_words()
        self.cells = as_read
        self.changes = Changes(number_style=list(as_read.style))
        self.unused_codes = self._apply_missing_codes()
        self._apply_corrections()
        self._blank_gap_marks()
        self.changes.public = public_values(as_read, [*self.changes.missing_codes, *self.spec.replace])
        if "replace" in self.spec.guessed:  # those are the words of a rating
            self.changes.public |= set(self.spec.replace)

    def _apply_missing_codes(self) -> list[str]:
        """Gives the declared codes that no case has."""
        of_the_file = [] if self.is_made else self._data.missing_codes
        declared = [*self.raw.metadata.missing_values, *of_the_file, *self.spec.missing_codes]
        if self._scale:
            declared += self._scale.missing_codes
        missing = {code: self.cells.find(code) for code in declared}
        unused = [code for code, found in missing.items() if not found.any()]
        missing |= self._placeholders()
        for low, high in self.raw.metadata.missing_ranges:
            inside = np.flatnonzero((self.cells.numbers >= low) & (self.cells.numbers <= high))
            missing |= {self.cells.text(entry): self.cells.mask([entry]) for entry in inside.tolist()}
        self.changes.missing_codes = {code: self.count(found) for code, found in missing.items() if found.any()}
        self.cells = self.cells.substitute((found, None) for found in missing.values())
        return unused

    def _apply_corrections(self) -> None:
        corrections = self.cells.match(self.spec.replace)
        self.changes.replaced = sum(map(self.count, corrections.values()))
        self.changes.corrections = dict(self.spec.replace)
        self.cells = self.cells.substitute((found, self.spec.replace[old]) for old, found in corrections.items())

    def _placeholders(self) -> dict[str, np.ndarray]:
        """A survey tool's own words for no answer, unless the study gives them a meaning."""
        if not (self.is_guarded and self.cells.words):
            return {}
        listed = [*self.spec.replace, *(self.recode or ()), *(self.spec.levels or ())]
        return {word: self.cells.find(word) for word in PLACEHOLDERS if not matches(word, listed)}

    def ends(self) -> tuple[str, ...]:
        """The words of the lowest and highest score, as far as the study file or the labels give them."""
        if self.raw.metadata.ends:
            return tuple(self.raw.metadata.ends)
        by_score = {}
        for word, target in (self.changes.recode or self.changes.corrections).items():
            score = as_number(target or "")
            if score is not None and word in self.changes.public and as_number(word) is None:
                by_score[score] = word
        by_score = by_score or given_labels(self.cells)
        if len(by_score) < 2:
            return ()
        return by_score[min(by_score)], by_score[max(by_score)]

    def stated_answers(self) -> list[str]:
        """Those that the study file or the file's labels give as options."""
        levels = self.spec.levels or {}
        return [*levels.values(), *filter(None, (self.recode or {}).values()), *self.cells.labels.values()]

    def count(self, entries: np.ndarray) -> int:
        return int(self.cells.counts[entries].sum())

    def _blank_gap_marks(self) -> None:
        """NA and its kin are gaps in a column of numbers, unless the study lists them as answers."""
        marks = self.cells.gap_marks()
        if marks.any() and marks.sum() == len(self.cells.words):
            for listed in [*(self.recode or ()), *(self.spec.levels or ())]:
                marks &= ~self.cells.find(listed)
            self.cells = self.cells.substitute([(marks, None)])

    def _mention(self, case: int) -> str:
        """A joined value is mended in its own file."""
        source = self.raw.source
        row = self.cases.rows[case]
        if source is None or source.rows[row] < 0:
            return self.cases.mention(case)
        return f"data row {source.rows[row] + 1} of {quote(source.name)}"

    def examples(self, entries: np.ndarray) -> str:
        """The first few offending values, each with the first case that has it."""
        codes = self.cells.codes
        cases = np.flatnonzero(entries[codes])
        _, firsts = np.unique(codes[cases], return_index=True)
        shown = [
            f"{quote(self.cells.text(int(codes[case])))} in {self._mention(case)}"
            for case in np.sort(cases[firsts])[:3].tolist()
        ]
        if len(cases) > len(shown):
            return f"{listing(shown)} ({len(cases):,} rows in all)"
        return listing(shown)

    def refuse(self, message: str, key: str | None = None) -> StudyError:
        """Placed on the declaration that is at fault, where there is one."""
        if key and getattr(self.spec, key):
            return refusal(message, "variables", self.name, key)
        if key and self.item:
            return refusal(message, "scales", self.item.owner, key)
        return refusal(message)

    def recoded(self) -> Cells:
        """Answers that the recode does not list are left as they are."""
        if not self.recode:
            return self.cells
        cells = self.cells.substitute((found, self.recode[old]) for old, found in self.cells.match(self.recode).items())
        return replace(cells, labels={})

    def apply_recode(self, *, strict: bool = True) -> None:
        if not self.recode:
            return
        if self.item and "?" in self.recode.values():
            message = f'The recode of {quote(self.item.owner)} still has "?". Put each answer\'s score in its place.'
            raise self.refuse(message, "recode")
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
        common = public_values(self.cells, self.recode, is_item=self.item is not None)
        self.changes.public |= set(self.recode) if is_rating else common
        self.cells = self.recoded()

    def apply_range(self, *, strict: bool = True) -> None:
        for low, high in filter(None, [self.spec.range, self.item.range if self.item else None]):
            outside = (self.cells.numbers < low) | (self.cells.numbers > high)
            if strict and outside.any() and self._data.out_of_range == "refuse":
                raise self.refuse(
                    f"{quote(self.name)} must lie between {number_text(low)} and {number_text(high)}, but "
                    f"has {self.examples(outside)}. Correct the data, add the value to missing_codes, or set "
                    "out_of_range: missing under data.",
                    "range",
                )
            if outside.any():
                self.changes.out_of_range += self.count(outside)
                self.cells = self.cells.substitute([(outside, None)])

    def undeclared_codes(self, *, is_quantity: bool) -> list[float]:
        is_declared = self.spec.range or self.item or self.recode or not self.is_guarded
        if is_declared:
            return []
        return suspected_codes(self.cells, is_quantity=is_quantity, by_label=self.is_read_as_today)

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
        ticked = words & self.cells.words_where(lambda word: "," in word)
        if self.cells.has_ticks and ticked.any():
            raise refusal(
                f"{quote(self.name)} has {self.examples(ticked)}, which seem to be several ticked boxes. Give it "
                "type: categorical to make each combination a category, or list them under recode or missing_codes. "
                "If they are numbers with decimal commas, give it type: numeric."
            )
        numbers = ~np.isnan(self.cells.numbers)
        if 0 < self.count(numbers) < self.count(words) / 2 and len(self.cells.distinct_numbers()) < 4:
            raise refusal(
                f"{quote(self.name)} holds words, but also {self.examples(numbers)}. If that means no answer, add it "
                "to missing_codes. Otherwise set type: categorical, or give every answer a number with recode."
            )
        if self.cells.dates().any():
            fix = "For the time between two dates, write days(from, to) or years(from, to) under compute."
        elif not numbers.any():
            fix = "Give each answer a number with recode, as in recode: {Never: 1, Often: 2}."
        else:
            fix = (
                "Correct the data, give its number with replace, or add it to missing_codes. "
                "If the values are categories, set type: categorical."
            )
        raise refusal(f"{quote(self.name)} should hold numbers, but has {self.examples(words)}. {fix}")

    def _refuse_disordered_codes(self) -> None:
        labels = given_labels(self.cells) if self.is_guarded and self.is_read_as_today else {}
        if not are_out_of_order(labels):
            return
        named = [f"{number_text(code)} = {label}" for code, label in labels.items()]
        scores = ordered_scores(labels.values()) or {}
        example = ", ".join(f"{quote(label)}: {'null' if score is None else score}" for label, score in scores.items())
        advice = f"as in recode: {{{example}}}" if example else "or null if it is no answer."
        raise self.refuse(
            f"The codes of {quote(self.name)} do not follow the order of their labels ({listing(named, 12)}), so they "
            f"cannot be used as scores. Give each answer its score with recode, {advice}",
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

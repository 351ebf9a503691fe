"""Deciding whether a column is categorical, and what its levels are."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow.compute as pc

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.cleaning.disclosure import public_values
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.cells import Cells, identifiers
from regpipe.data.sample.variables import Categorical
from regpipe.errors import StudyError, refusal
from regpipe.names import as_number, fold, listing, matches, near_match, number_text, quote

_LEFT_BY_SOFTWARE = re.compile(r"NULL|\\N|<NA>|#(DIV/0|VALUE|REF|NUM)!|#NAME\?")


def is_categorical(column: ColumnValues) -> bool:
    """For a predictor. A mix of numbers and words counts as numeric, which then refuses the words."""
    spec = column.spec
    cells = column.cells
    if spec.type or spec.implies_categories:
        return spec.type != "numeric"
    if cells.words:
        has_no_numbers = bool(np.isnan(cells.numbers).all())
        if has_no_numbers:
            _check_not_quantities(column)
        return has_no_numbers
    if not cells.labels:
        return False
    values = cells.distinct_numbers()
    labels = [cells.labels[code] for code in map(number_text, values) if code in cells.labels]
    if len(values) > 2 and len(labels) >= len(values) / 2:
        raise refusal(
            f"{quote(column.name)} has labelled codes ({listing([quote(label) for label in labels], 3)}), so it could "
            f"be a quantity or a set of categories. Under variables, give {column.name} either type: numeric or "
            "type: categorical."
        )
    return len(values) == 2 and bool(labels)


def has_only_labelled_codes(column: ColumnValues) -> bool:
    cells = column.cells
    return bool(cells.labels) and all(cells.label(entry) for entry in cells.filled())


def _check_not_quantities(column: ColumnValues) -> None:
    """A column of 5 kg, 7 kg and so on, or of dates, would otherwise quietly become dozens of categories."""
    words = list(column.cells.words.values())[: limits.LEVELS]
    endings = {word.lstrip("0123456789.,-/: ") for word in words}
    are_amounts = len(words) > 2 and len(endings) == 1 and all(word[0].isdigit() for word in words)
    are_spans = endings == {""} and all(word.count("-") == 1 for word in words)
    if are_amounts and not are_spans:
        raise refusal(
            f"{quote(column.name)} has values such as {quote(words[0])}, which are not plain numbers. Remove the "
            "units or give numbers with recode. If the values are categories, set type: categorical."
        )


def as_categorical(column: ColumnValues, *, strict: bool = True) -> Categorical:
    column.apply_range(strict=strict)
    members = _declared_levels(column, strict) if column.spec.levels else _observed_levels(column)
    if len(members) > limits.LEVELS:
        raise _too_many(column)
    stated = [*(column.spec.levels or {}).values(), *filter(None, (column.recode or {}).values())]
    column.changes.public |= {*stated, *public_values(column.cells, members)}
    level_of = np.full(len(column.cells.numbers), -1, np.int16)
    for position, entries in enumerate(members.values()):
        level_of[entries] = position
    return Categorical(
        codes=level_of[column.cells.codes],
        levels=tuple(members),
        stated_reference=_reference(column, members),
        coding=column.spec.coding,
    )


def _too_many(column: ColumnValues) -> StudyError:
    return refusal(
        f"{quote(column.name)} has more than the limit of {limits.LEVELS} categories. An ID or free text cannot be a "
        "predictor. Merge categories with recode, or for groups such as schools use cluster."
    )


def _declared_levels(column: ColumnValues, strict: bool) -> dict[str, np.ndarray]:
    cells = column.cells
    levels = column.spec.levels or {}
    # A file may hold the labels in place of the codes.
    by_value = cells.match([*levels, *(label for label in levels.values() if as_number(label) is None)])
    members: dict[str, np.ndarray] = {}
    for code, label in levels.items():
        name = cells.labels.get(code, label) if code == label else label
        found = by_value[code]
        if label in by_value and label not in levels:
            found = found | by_value[label]
        members[name] = members.get(name, found) | found
        if code == label:
            spellings = [cells.words[entry] for entry in np.flatnonzero(found).tolist() if entry in cells.words]
            _note_merged(column, name, spellings)
    unlisted = ~cells.blank & ~np.any(list(members.values()), axis=0)
    if strict and unlisted.any():
        hint = near_match(cells.text(int(unlisted.argmax())), levels)
        raise column.refuse(
            f"The levels of {quote(column.name)} do not list {column.examples(unlisted)}.{hint} "
            "Add each value to levels, or to missing_codes.",
            "levels",
        )
    return members


def _observed_levels(column: ColumnValues) -> dict[str, np.ndarray]:
    cells = column.cells
    values = cells.distinct_numbers()
    if len(values) > limits.LEVELS or len(cells.words) > 10 * limits.LEVELS:
        raise _too_many(column)
    refuse_gap_marks(column)
    column.refuse_codes(column.undeclared_codes(is_quantity=False), "list it under the variable's levels")
    groups = [cells.numbers == value for value in values] + _word_groups(column)
    members: dict[str, np.ndarray] = {}
    for entries in groups:
        entry = _commonest(cells, entries)
        name = cells.label(entry) or cells.text(entry)
        if name in members:
            name = f"{name} ({cells.text(entry)})"
        members[name] = entries
    return members


def refuse_gap_marks(column: ColumnValues) -> None:
    marks = column.cells.gap_marks() | column.cells.words_where(_LEFT_BY_SOFTWARE.fullmatch)
    if marks.any():
        raise refusal(
            f"{quote(column.name)} holds text, so {column.examples(marks)} could be an answer or a gap. "
            "List it under levels if it is an answer, or under missing_codes if it is not."
        )


def group_codes(column: ColumnValues, *, ignore_case: bool = False) -> np.ndarray:
    """Numbered by first appearance, with -1 for a gap."""
    refuse_gap_marks(column)
    cells = column.cells
    if column.spec.replace or column.spec.recode:
        texts = [cells.text(entry) for entry in range(len(cells.numbers))]
        names = arrays.take(arrays.from_texts(texts), cells.codes)
    else:
        names = identifiers(column.raw)
    codes, _ = arrays.encode(pc.utf8_lower(names) if ignore_case and cells.words else names)
    return np.where(cells.blank[cells.codes], -1, codes)


def _commonest(cells: Cells, entries: np.ndarray) -> int:
    """An entry with the commonest spelling. Ties go by code point, so that the order of the rows does not matter."""
    positions = np.flatnonzero(entries).tolist()
    spellings = Counter[str]()
    for entry in positions:
        spellings[cells.text(entry)] += int(cells.counts[entry])
    return min(positions, key=lambda entry: (-spellings[cells.text(entry)], cells.text(entry)))


def _word_groups(column: ColumnValues) -> list[np.ndarray]:
    cells = column.cells
    by_fold = defaultdict(list)
    for entry, word in cells.words.items():
        by_fold[fold(word)].append(entry)
    groups = {}
    for key, entries in by_fold.items():
        name = cells.words[_commonest(cells, cells.mask(entries))]
        groups[name] = cells.mask(entries)
        _note_merged(column, name, [cells.words[entry] for entry in entries])
        if key.endswith(".") and key[:-1] in by_fold:
            raise refusal(
                f"{quote(column.name)} has {column.examples(groups[name])} beside {quote(name[:-1])}. "
                "Merge them with replace, or list both under levels."
            )
    return [groups[name] for name in sorted(groups)]


def _note_merged(column: ColumnValues, name: str, spellings: list[str]) -> None:
    others = sorted(set(spellings) - {name})
    if others or len(spellings) > 1:  # with no others, they differed in spaces alone
        column.changes.merged[name] = others


def _reference(column: ColumnValues, members: dict[str, np.ndarray]) -> str | None:
    stated = column.spec.reference
    if stated is None:
        return None
    by_value = [name for name, entries in members.items() if (entries & column.cells.find(stated)).any()]
    by_declared_code = [label for code, label in (column.spec.levels or {}).items() if code == stated]
    found = matches(stated, members) or by_value or by_declared_code
    if not found:
        levels = listing([quote(level) for level in members], 10)
        raise column.refuse(f"{quote(column.name)} has no level {quote(stated)}. It has {levels}.", "reference")
    return found[0]

"""Whether names and ranges speak for a scale, or for waves, opposites and columns that are merely numbered."""

import re

from regpipe.draft.batteries import Battery, Shape
from regpipe.draft.columns import ColumnGuess
from regpipe.draft.words import has_listed_word, is_listed, words_of

_YEAR = re.compile(r"(19|20)\d\d")


def is_likely_scale(battery: Battery, items: list[ColumnGuess], span: tuple[float, float]) -> bool:
    rows = [battery.rows[item] for item in items]
    if _are_occasions(battery, rows) or len(set(rows)) < len(rows):
        return False
    if len(items) == 2:
        return len(battery.rows) == 2 and _is_likely_pair(battery, rows) and _is_a_usual_rating(items, span)
    if battery.shape is Shape.NEIGHBOURS:
        return _is_a_usual_rating(items, span)
    if battery.says_nothing:
        # Picked here and there from columns that are all numbered, they share a range by chance.
        stretch = items[-1].position - items[0].position + 1
        return len(items) >= 0.8 * min(stretch, len(battery.rows))
    return True


def _are_occasions(battery: Battery, rows: list[str]) -> bool:
    """As in mood_t1, wave2, mood_2019 and mood_before. T1 alone may be the first item on trust."""
    if all(is_listed(row, "scale.occasions") or _YEAR.fullmatch(row) for row in rows):
        return True
    if battery.shape is not Shape.NUMBERED:
        return all(_is_counted(row) for row in rows)
    last_word = "".join(words_of(battery.stem)[-1:])
    return len(battery.stem) > 1 and is_listed(last_word, "scale.counted")


def _is_counted(row: str) -> bool:
    found = re.fullmatch(r"(\D+)\d+", row)
    return bool(found and is_listed(found[1], "scale.counted"))


def _is_likely_pair(battery: Battery, rows: list[str]) -> bool:
    if battery.shape is Shape.NUMBERED:
        numbers = sorted(re.sub(r"^0|(?<=\d)\D+", "", row).lower() for row in rows)
        return not battery.says_nothing and numbers in (["1", "2"], ["a", "b"])
    if battery.shape is Shape.NEIGHBOURS:
        return False
    is_contrast = all(is_listed(row, "scale.contrasts") for row in rows)
    are_occasions = all(len(row.split()) < 4 and has_listed_word(row, "scale.occasions") for row in rows)
    return not is_contrast and not are_occasions


def _is_a_usual_rating(items: list[ColumnGuess], span: tuple[float, float]) -> bool:
    if all(item.answers for item in items):
        return span[1] - span[0] >= 2
    low, high = span
    has_a_usual_start = low in (0, 1, -high) or (low == 2 and high in (5, 7))
    used = {value for item in items for value in item.values}
    return has_a_usual_start and high - low >= 3 and len(used) > (high - low + 1) / 2

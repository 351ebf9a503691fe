"""Telling a tick-all answer such as 1,2 from a number with a decimal comma."""

import re
from collections.abc import Iterable

from regpipe.data.records import Reading

_LIST = re.compile(r"[1-9]?\d(,[1-9]?\d)*")


def _options(texts: Iterable[str]) -> list[list[int]]:
    """Of each answer; nothing unless some answer lists several, and every one with a comma could be such a list."""
    texts = [text.strip() for text in texts]
    if any("," in text and text[0].isdigit() and not _LIST.fullmatch(text) for text in texts):
        return []
    if any(re.fullmatch(r"\d*\.\d+", text) for text in texts):
        return []
    answers = [list(map(int, text.split(","))) for text in texts if _LIST.fullmatch(text)]
    has_repeats = any(len(set(options)) < len(options) for options in answers)
    return [] if has_repeats or len(answers) < 2 or all(len(options) == 1 for options in answers) else answers


def are_ticks(texts: Iterable[str], *, decimal_commas_expected: bool) -> bool:
    """Where the file has decimal commas, it takes a pattern that decimals would hardly make by chance."""
    if not (answers := _options(texts)):
        return False
    if any(len(options) > 2 for options in answers):
        return True
    firsts, seconds = {options[0] for options in answers}, {options[1] for options in answers if len(options) > 1}
    if not decimal_commas_expected:
        return max(seconds) <= max(firsts) + max(4, len(firsts))
    is_ascending = all(options == sorted(options) for options in answers)
    return is_ascending and seconds != {5} and max(seconds) <= max(firsts) + 1


def expects_decimal_commas(reading: Reading) -> bool:
    if reading.decimal or reading.decimals_seen:
        return "," in (reading.decimal or reading.decimals_seen)
    return reading.delimiter == ";"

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
    lists_several = any(len(options) > 1 for options in answers)
    return answers if lists_several and len(answers) > 1 and not has_repeats else []


def are_ticks(texts: Iterable[str], *, decimal_commas_expected: bool) -> bool:
    """Where the file has decimal commas, it takes a pattern that decimals would hardly make by chance."""
    answers = _options(texts)
    if not answers:
        return False
    if any(len(options) > 2 for options in answers):
        return True
    firsts = {options[0] for options in answers}
    seconds = {options[1] for options in answers if len(options) > 1}
    if not decimal_commas_expected:
        return max(seconds) <= max(firsts) + max(4, len(firsts))
    is_ascending = all(options == sorted(options) for options in answers)
    return is_ascending and seconds != {5} and max(seconds) <= max(firsts) + 1


def expects_decimal_commas(reading: Reading) -> bool:
    if reading.decimal:
        return reading.decimal == ","
    if reading.decimals_seen:
        return "," in reading.decimals_seen
    return reading.delimiter == ";"

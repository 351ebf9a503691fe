"""Dates as people write them. Whether the day or the month comes first is settled for a whole column."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.errors import refusal
from regpipe.names import quote

Order = Literal["dmy", "mdy"]

SECONDS_A_DAY = 86_400
_CELLS_TRIED = 100
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], str(number), f"{number:02}")
} | {"sept": 9}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = r"(?P<time>(?:[ ,:t].*)?)"
_YEAR_FIRST = rf"(?P<year>\d{{4}}) ?[-/.年년] ?(?P<month>\d\d?|[a-z]+) ?[-/.月월] ?{_DAY} ?[.日일号]?{_TIME}"
_DIGITS_ALONE = rf"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d){_TIME}"
_DAY_THEN_NAME = rf"{_WEEKDAY}{_DAY}[-/. ]*(?P<month>[a-z]{{3,}})[-/., ]*{_YEAR}{_TIME}"
_NAME_THEN_DAY = rf"{_WEEKDAY}(?P<month>[a-z]{{3,}})[-/. ]*{_DAY}[-/, ]+{_YEAR}{_TIME}"
_EITHER_WAY = rf"(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}\.?{_TIME}"

_MORNING = "a\\.? ?m\\.?|上午|午前|오전"
_AFTERNOON = "p\\.? ?m\\.?|下午|午後|오후"
_CLOCK = (
    rf"^[ ,:t]*(?P<before>{_MORNING}|{_AFTERNOON})? ?"
    r"(?P<hour>\d\d?)[:.时時](?P<minute>\d\d)(?:[:.分](?P<second>\d\d(?:\.\d+)?)秒?|分)?"
    rf" ?(?P<after>{_MORNING}|{_AFTERNOON})?"
    r" ?(?:z|utc|msk|[a-z]{1,4}t|uhr)? ?(?:(?P<sign>[+-])(?P<offset_hours>\d\d?):?(?P<offset_minutes>\d\d)?)?$"
)


def parse_dates(texts: pa.Array, order: Order | None, name: str) -> np.ndarray:
    """Days since 1970, with the time of day as a fraction; NaN for whatever is no date.

    A time with an offset, such as +01:00, is moved to UTC. The name of a zone, which may mean several, moves nothing.
    """
    codes, distinct = arrays.entries(texts)
    distinct = pc.cast(distinct, pa.string())
    days = _iso_days(distinct)
    others = np.flatnonzero(np.isnan(days))
    if len(others):
        days[others] = _written_days(arrays.take(distinct, others), order, name)
    days[days < _calendar_days(np.array(1), np.array(1), np.array(1))] = np.nan  # the year 0000 stands for no date
    return np.append(days, np.nan)[codes]


def years_between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Whole years, and the share of the next that has passed. In other years, 29 February's anniversary is 1 March."""
    start, end = np.broadcast_arrays(start, end)
    known = np.isfinite(start) & np.isfinite(end)
    earlier = np.minimum(start, end)[known]
    later = np.maximum(start, end)[known]
    month = _month_of(earlier)
    first_of_month = _by_table(_first_day, month)

    def anniversary(years: np.ndarray) -> np.ndarray:
        return earlier + (_by_table(_first_day, month + 12 * years) - first_of_month)

    whole = (_month_of(later) - month) // 12
    whole -= anniversary(whole) > later
    last = anniversary(whole)
    span = np.full(start.shape, np.nan)
    span[known] = whole + (later - last) / (anniversary(whole + 1) - last)
    return np.where(end < start, -span, span)


def _month_of(days: np.ndarray) -> np.ndarray:
    """Counted from January 1970."""
    whole_days = np.floor(days).astype(np.int64)
    return _by_table(lambda day: day.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64), whole_days)


def _by_table(convert: Callable[[np.ndarray], np.ndarray], values: np.ndarray) -> np.ndarray:
    """The calendar is slow, and a large file has far more rows than days."""
    low = values.min(initial=0)
    return convert(np.arange(low, values.max(initial=0) + 1))[values - low]


def _first_day(months: np.ndarray) -> np.ndarray:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _calendar_days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = (year.astype(np.int64) - 1970) * 12 + month.astype(np.int64) - 1
    days = _first_day(months) + day - 1
    is_possible = (month >= 1) & (month <= 12) & (day >= 1) & (days < _first_day(months + 1))
    return np.where(is_possible, days, np.nan)


def _iso_days(texts: pa.Array) -> np.ndarray:
    """Arrow's own parser is quick, but reads all of the cells that it is given or none."""
    days = np.full(len(texts), np.nan)
    chosen = np.flatnonzero(arrays.to_numbers(pc.find_substring(texts, "-")) == len("2024"))
    candidates = texts if len(chosen) == len(texts) else arrays.take(texts, chosen)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            pc.cast(candidates[:_CELLS_TRIED], pa.timestamp("us", zone))  # failing is slow, so fail on a few
            microseconds = pc.cast(candidates, pa.timestamp("us", zone)).view(pa.int64())
            whole, rest = np.divmod(arrays.to_numbers(microseconds), SECONDS_A_DAY * 10**6)
            days[chosen] = whole + rest / 10**6 / SECONDS_A_DAY
            break
    return days


def _written_days(texts: pa.Array, order: Order | None, name: str) -> np.ndarray:
    plain = _plain(texts)
    days = np.full(len(texts), np.nan)
    unread = np.arange(len(texts))
    for form in (_YEAR_FIRST, _EITHER_WAY, _DAY_THEN_NAME, _NAME_THEN_DAY, _DIGITS_ALONE):
        fits = arrays.matching(arrays.take(plain, unread), f"^{form}$")
        chosen, unread = unread[fits], unread[~fits]
        if len(chosen):
            parts = pc.extract_regex(arrays.take(plain, chosen), f"^{form}$")
            as_typed = arrays.take(texts, chosen)
            dates = _dates(parts, as_typed, order, name, may_swap=form == _EITHER_WAY)
            days[chosen] = dates + _seconds(parts.field("time")) / SECONDS_A_DAY
    return days


def _plain(texts: pa.Array) -> pa.Array:
    """In small letters, with ordinary digits and single spaces."""
    if not arrays.to_mask(pc.string_is_ascii(texts)).all():
        texts = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
        texts = pc.utf8_normalize(texts, "NFC")
    if arrays.matching(texts, r"\s\s").any():
        texts = pc.replace_substring_regex(texts, r"\s+", " ")
    return pc.ascii_lower(pc.utf8_trim_whitespace(texts))


def _numbers(digits: pa.Array) -> np.ndarray:
    """A part that was left out is 0."""
    codes, distinct = arrays.encode(digits)
    return np.array([float(text or 0) for text in distinct.to_pylist()] + [0])[codes]


def _dates(parts: pa.StructArray, as_typed: pa.Array, order: Order | None, name: str, *, may_swap: bool) -> np.ndarray:
    year = _numbers(parts.field("year"))
    day = _numbers(parts.field("day"))
    if may_swap:
        month = _numbers(parts.field("month"))
    else:
        codes, spellings = arrays.encode(parts.field("month"))
        month = np.array([_MONTHS.get(spelling, 0) for spelling in spellings.to_pylist()])[codes]
    as_written = _calendar_days(year, month, day)
    swapped = _calendar_days(year, day, month) if may_swap else as_written
    is_short = arrays.to_numbers(pc.binary_length(parts.field("year"))) == 2
    lacks_century = is_short & ~(np.isnan(as_written) & np.isnan(swapped))
    if lacks_century.any():
        raise refusal(
            f"{quote(name)} has dates such as {_example(as_typed, lacks_century)}, whose century is not certain. "
            "Save the file with years of four digits, as in 2024-01-31."
        )
    if not may_swap:
        return as_written
    order = order or _evident_order(as_written, swapped, as_typed, name)
    return as_written if order == "dmy" else swapped


def _evident_order(day_first: np.ndarray, month_first: np.ndarray, as_typed: pa.Array, name: str) -> Order:
    only_day_first = ~np.isnan(day_first) & np.isnan(month_first)
    only_month_first = np.isnan(day_first) & ~np.isnan(month_first)
    fix = "under that variable, as dates: dmy for the day or dates: mdy for the month."
    if only_day_first.any() and only_month_first.any():
        raise refusal(
            f"{quote(name)} has the day first in {_example(as_typed, only_day_first)}, but the month first in "
            f"{_example(as_typed, only_month_first)}. Correct those that are wrong, and say which comes first {fix}"
        )
    if only_month_first.any():
        return "mdy"
    is_doubtful = np.abs(day_first - month_first) > 0
    if is_doubtful.any() and not only_day_first.any():
        raise refusal(
            f"In {quote(name)}, {_example(as_typed, is_doubtful)} could have the day or the month first. "
            f"Say which comes first {fix}"
        )
    return "dmy"


def _example(texts: pa.Array, chosen: np.ndarray) -> str:
    return quote(texts[int(chosen.argmax())].as_py())


def _seconds(times: pa.Array) -> np.ndarray:
    """Since midnight. No time is 0, and an impossible one is NaN."""
    codes, distinct = arrays.encode(times)
    clock = pc.extract_regex(distinct, _CLOCK)
    hour, minute, second = (_numbers(clock.field(part)) for part in ("hour", "minute", "second"))
    halves = [clock.field("before"), clock.field("after")]
    is_morning = np.any([arrays.matching(half, _MORNING) for half in halves], axis=0)
    is_afternoon = np.any([arrays.matching(half, _AFTERNOON) for half in halves], axis=0)
    is_possible = (hour < np.where(is_morning, 13, 24)) & (minute < 60) & (second < 60)
    hour = np.where(is_morning | is_afternoon, hour % 12 + 12 * is_afternoon, hour)
    offset = 60 * _numbers(clock.field("offset_hours")) + _numbers(clock.field("offset_minutes"))
    offset[arrays.matching(clock.field("sign"), "-")] *= -1
    is_possible &= arrays.is_present(clock) & (np.abs(offset) <= 14 * 60)
    seconds = np.where(is_possible, 3600 * hour + 60 * (minute - offset) + second, np.nan)
    seconds[arrays.to_numbers(pc.binary_length(distinct)) == 0] = 0
    return seconds[codes]

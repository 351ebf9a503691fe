"""Tests and intervals as APA writes them, with the ordinary spaces that statcheck needs."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup, escape

from regpipe.report import numbers

Format = Callable[[float], Markup]
_LEEWAY = 5


def p_is(p: float) -> Markup:
    text = numbers.p_value(p)
    is_bound = text.startswith(("&lt;", "&gt;"))
    return Markup("<keep><i>p</i> {}{}</keep>").format("" if is_bound else "= ", text)


def is_(symbol: str, value: Markup) -> Markup:
    """`symbol` has stars for italics."""
    return Markup("<keep>{} = {}</keep>").format(symbols(symbol), value)


def symbols(text: str) -> Markup:
    """Stars mark italics, as in *SE*. Users' text arrives as Markup, and is left alone."""
    if isinstance(text, Markup):
        return text
    pieces = escape(text).split("*")
    return Markup("").join(Markup("<i>{}</i>").format(piece) if i % 2 else piece for i, piece in enumerate(pieces))


def _test(symbol: str, df: str, value: float, p: float) -> Markup:
    return Markup("<keep>{}({}) = {}, {}</keep>").format(Markup(symbol), df, numbers.statistic(value), p_is(p))


def t_test(t: float, df: float, p: float) -> Markup:
    return _test("<i>t</i>", numbers.degrees(df), t, p)


def f_test(f: float, df1: int, df2: float, p: float, change: bool = False) -> Markup:
    symbol = "Δ<i>F</i>" if change else "<i>F</i>"
    return _test(symbol, f"{df1}, {numbers.degrees(df2)}", f, p)


def test(result: Any) -> Markup:
    """An F test, or with one df a chi-square test."""
    if result.df2 is None:
        return _test("χ<sup>2</sup>", str(result.df1), result.statistic, result.p)
    return f_test(result.statistic, result.df1, result.df2, result.p)


def bracket(low: float, high: float, style: Format) -> Markup:
    if not (numbers.known(low) and numbers.known(high)):
        return numbers.ABSENT
    return Markup("[{}, {}]").format(style(low), style(high))


def series(items: Iterable[Any], conjunction: str = "and", most: int = 12, others: str = "others") -> Markup:
    """A list with the serial comma. Semicolons part items that hold commas themselves."""
    texts = [escape(item) for item in items]
    if len(texts) > most + 1:
        texts[most:] = [escape(f"{len(texts) - most} {others}")]
    if len(texts) < 3:
        return escape(f" {conjunction} ").join(texts)
    comma = Markup("; " if any(", " in text for text in texts) else ", ")
    return comma.join([*texts[:-1], escape(f"{conjunction} ") + texts[-1]])


def each(phrase: Callable[[Any], Markup], items: Iterable[Any]) -> list[Markup]:
    """A template's macro, for every item."""
    return [phrase(item) for item in items]


def opening(text: str) -> Markup:
    """A label at the start of a sentence. An ordinary word gets a capital; a name such as pH or x_1 stays as it is."""
    return Markup(re.sub(r"^[a-z](?=[a-z]{2,}(?:[ ,]|$))", lambda first: first[0].upper(), escape(text)))


def first_words(text: str, length: int) -> str:
    """Cut between words to about that many characters. A text that is barely longer stays whole."""
    if len(text) <= length + _LEEWAY:
        return text
    return text[: length - len("...")].rsplit(" ", 1)[0] + "..."


def first_letters(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"

"""The functions that an expression may call, and what each one takes."""

from dataclasses import dataclass
from itertools import pairwise

from regpipe.errors import StudyError, refusal
from regpipe.names import listing, near_match, number_text, quote
from regpipe.study.expressions.tree import (
    Call,
    Check,
    Expression,
    Name,
    Number,
    Operation,
    Prefix,
    Span,
    Text,
    names_in,
)


@dataclass(frozen=True)
class Signature:
    example: str
    least: int = 1
    most: int | None = 1  # None for any number of columns, spans among them


ROW_STATISTICS = ("mean", "sum", "min", "max", "sd")
ACROSS_ROWS = ("z", "group_mean", "grand_mean", "grand_median")
BETWEEN_DATES = ("days", "years")
SIGNATURES = {
    **{name: Signature(f"{name}(x)") for name in ("log", "log10", "exp", "sqrt", "abs", "floor", "ceiling")},
    "round": Signature("round(x) or round(x, 2)", most=2),
    **{name: Signature(f"{name}(a, b, c) or {name}(q1 to q5)", least=2, most=None) for name in ROW_STATISTICS},
    "count_missing": Signature("count_missing(q1 to q5)", most=None),
    "first": Signature("first(a, b)", least=2, most=None),
    "if": Signature("if(age < 30, 1, 0)", least=3, most=3),
    "band": Signature("band(x, 25, 30), with the cuts as numbers in rising order", least=2, most=None),
    "has": Signature('has(pets, 2) or has(pets, "Cat")', least=2, most=2),
    **{name: Signature(f"{name}(x)") for name in ("z", "grand_mean", "grand_median")},
    "group_mean": Signature("group_mean(x, school)", least=2, most=2),
    **{name: Signature(f"{name}(born, tested) or {name}(born, 2024-01-31)", least=2, most=2) for name in BETWEEN_DATES},
}
# What other programs call them.
_KNOWN_ELSEWHERE = {
    "ln": "log",
    "lg10": "log10",
    "average": "mean",
    "rowmeans": "mean",
    "rowsums": "sum",
    "stdev": "sd",
    "nmiss": "count_missing",
    "coalesce": "first",
    "ifelse": "if",
    "cut": "band",
    "scale": "z",
    "median": "grand_median",
    "datediff": "days",
    "rnd": "round",
}
_TESTS_FOR_GAPS = ("is.na", "isna", "isblank", "missing", "sysmis")
_MOST_DIGITS = 12


def checked_call(typed: str, arguments: tuple[Expression, ...]) -> Expression:
    function = typed.lower()
    if function not in SIGNATURES:
        raise _unknown(typed)
    at_least = _at_least(arguments[-1]) if function in ROW_STATISTICS else None
    if at_least is not None:
        arguments = arguments[:-1]
    if function in ROW_STATISTICS and "na.rm" in (name for argument in arguments for name in names_in(argument)):
        raise refusal(f"To allow for gaps, say how many values it takes, as in {function}(q1 to q5, at_least = 1).")
    if function in ROW_STATISTICS and len(arguments) == 1 and not isinstance(arguments[0], Span):
        over_rows = " For the mean over all rows, write grand_mean(x)." if function == "mean" else ""
        raise refusal(f"{function} works across the columns of one row, as in {function}(q1 to q5).{over_rows}")
    if not _fits(function, arguments):
        raise refusal(f"Write {function} as in {SIGNATURES[function].example}.")
    if function == "has":
        return Check(arguments[0], "has", (_option(arguments[1]) or "",))
    return Call(function, arguments, at_least)


def is_call(text: str) -> bool:
    """Whether it starts as a call of one of these functions does."""
    name, bracket, _ = text.partition("(")
    return bool(bracket) and name.lower() in (*SIGNATURES, *_KNOWN_ELSEWHERE, *_TESTS_FOR_GAPS)


def constant(node: Expression) -> float | None:
    """The value of a number as it was typed, with any sign."""
    match node:
        case Number(value):
            return value
        case Prefix("-", Number(value)):
            return -value
    return None


def _unknown(typed: str) -> StudyError:
    if typed.lower() in _TESTS_FOR_GAPS:
        return refusal(f"There is no function {quote(typed)}. Write x is missing.")
    function, _, least = typed.lower().partition(".")
    if function in ROW_STATISTICS and least.isdigit():
        return refusal(f"There is no function {quote(typed)}. Write {function}(q1 to q5, at_least = {least}).")
    ours = _KNOWN_ELSEWHERE.get(typed.lower())
    hint = f" Write {SIGNATURES[ours].example}." if ours else near_match(typed, SIGNATURES)
    hint = hint or f" The functions are {listing(list(SIGNATURES), 30)}. A name with brackets goes between backticks."
    return refusal(f"There is no function {quote(typed)}.{hint}")


def _at_least(argument: Expression) -> int | None:
    match argument:
        case Operation(("==",), (Name("at_least"), Number(count))) if count >= 1 and count.is_integer():
            return int(count)
    return None


def _fits(function: str, arguments: tuple[Expression, ...]) -> bool:
    signature = SIGNATURES[function]
    if any(isinstance(argument, Span) for argument in arguments):
        return signature.most is None and function != "band"
    if not signature.least <= len(arguments) <= (signature.most or len(arguments)):
        return False
    if function == "band":
        cuts = [cut for cut in map(constant, arguments[1:]) if cut is not None]
        return len(cuts) == len(arguments) - 1 and all(low < high for low, high in pairwise(cuts))
    if function == "round":
        return all(constant(digits) in range(-_MOST_DIGITS, _MOST_DIGITS + 1) for digits in arguments[1:])
    if function == "has":
        return isinstance(arguments[0], Name) and bool(_option(arguments[1]))
    if function == "group_mean":
        return isinstance(arguments[1], Name)
    if function in BETWEEN_DATES:
        return all(isinstance(argument, Name | Text) for argument in arguments)
    return True


def _option(node: Expression) -> str | None:
    """Of a tick-all question. One word needs no quotes."""
    match node:
        case Text(words) | Name(words):
            return words
    number = constant(node)
    return None if number is None else number_text(number)

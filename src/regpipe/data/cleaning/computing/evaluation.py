"""The value of an expression in each case."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.categories import group_codes
from regpipe.data.cleaning.computing import arithmetic
from regpipe.data.cleaning.computing.checks import checked_words
from regpipe.data.cleaning.computing.choices import merged
from regpipe.data.cleaning.computing.inputs import Inputs
from regpipe.data.cleaning.disclosure import WITHHELD, is_plain
from regpipe.data.entries.cells import identifiers
from regpipe.data.entries.dates import parse_dates, years_between
from regpipe.data.table import RawColumn
from regpipe.errors import StudyError, refusal
from regpipe.names import as_number, number_text, quote
from regpipe.study.expressions.functions import ACROSS_ROWS, BETWEEN_DATES, ROW_STATISTICS, constant
from regpipe.study.expressions.text import as_text
from regpipe.study.expressions.tree import (
    COMPARING,
    Call,
    Check,
    Expression,
    Missing,
    Name,
    Number,
    Operation,
    Prefix,
    Text,
    with_checks,
    written_out,
)

_CHOOSING = ("if", "first")
_FIXES = {
    "log": "It needs a number above 0. For counts, write log(x + 1).",
    "log10": "It needs a number above 0. For counts, write log10(x + 1).",
    "sqrt": "It needs a number of 0 or more.",
    "/": "Nothing can be divided by zero.",
    "^": "A negative number has no fractional power, zero has no negative one, and the result must not be too large.",
}


AcrossRows = Callable[["Evaluation", Call, np.ndarray], np.ndarray]


@dataclass
class Found:
    """What evaluating an expression shows, besides its values."""

    reads_words: bool = False
    withheld: dict[Check, set[str]] = field(default_factory=dict)
    unmatched: set[str] = field(default_factory=set)  # the answers that it names, and that nobody gave

    def public(self, tree: Expression) -> Expression:
        def discreet(check: Check) -> Check:
            withheld = self.withheld.get(check, set())
            return replace(check, values=tuple(WITHHELD if value in withheld else value for value in check.values))

        return with_checks(tree, discreet)


class Evaluation:
    """`needed` marks the cases whose value will be used. In others, as in an unchosen branch, nothing is refused."""

    def __init__(self, inputs: Inputs, across_rows: AcrossRows, found: Found) -> None:
        self.inputs = inputs
        self.rows = len(inputs.cases)
        self.everyone = np.ones(self.rows, bool)
        self.found = found
        self._across_rows = across_rows

    def given(self, node: Expression, needed: np.ndarray) -> RawColumn:
        """Numbers, or words where it only passes them on."""
        match node:
            case Name(name):
                column = self.inputs.given(name)
                self.found.reads_words |= column.texts is not None or bool(column.metadata.value_labels)
                return column
            case Text(words):
                return RawColumn("", texts=arrays.take(arrays.from_texts([words]), np.zeros(self.rows, int)))
            case Call(function) if function in _CHOOSING:
                return self._chosen(node, needed, self.given)
        return self._as_column(node, needed)

    def numbers(self, node: Expression, needed: np.ndarray) -> np.ndarray:
        """One number may stand for every case."""
        match node:
            case Number(value):
                return np.array(value)
            case Missing():
                return np.array(np.nan)
            case Name(name):
                return self.inputs.numbers(name)
            case Prefix("-", operand):
                return -self.numbers(operand, needed)
            case Prefix(_, operand):
                return 1 - self._truth(operand, needed)
            case Operation():
                return self._operation(node, needed)
            case Check():
                return self._check(node, needed)
            case Call():
                return self._call(node, needed)
        raise refusal(
            f"{as_text(node)} is text, and a number is needed there. Text can be compared with a column, or be the "
            "result of if. A name with spaces goes between backticks, not quotes."
        )

    def in_every_case(self, node: Expression, needed: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self.numbers(node, needed), self.rows)

    def groups(self, name: str) -> np.ndarray:
        self.found.reads_words = True
        return group_codes(self.inputs.recoded(name), ignore_case=True)

    def _as_column(self, node: Expression, needed: np.ndarray) -> RawColumn:
        return RawColumn("", self.in_every_case(node, needed))

    def _truth(self, node: Expression, needed: np.ndarray) -> np.ndarray:
        """Of codes such as 1 = Yes and 2 = No, both would otherwise be true."""
        values = self.in_every_case(node, needed)
        is_other = needed & (values != 0) & (values != 1) & ~np.isnan(values)
        if is_other.any():
            text = as_text(node)
            raise refusal(
                f"{text} stands where a test should, but is {number_text(values[is_other.argmax()])} in "
                f"{self._first_of(is_other)}. A test is 1 or 0. Write a comparison, such as {text} == 1."
            )
        return values

    def _operation(self, node: Operation, needed: np.ndarray) -> np.ndarray:
        if node.operators[0] in COMPARING and all(map(self._is_a_column_of_dates, node.operands)):
            return arithmetic.OPERATORS[node.operators[0]](np.subtract(*map(self._dates, node.operands)), np.array(0.0))
        if node.operators[0] in ("==", "!=") and (same := self._same_words(node)) is not None:
            return same if node.operators[0] == "==" else 1 - same
        evaluate = self._truth if node.operators[0] in ("and", "or") else self.numbers
        result = evaluate(node.operands[0], needed)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            left, right = result, evaluate(operand, needed)
            result = self._defined(arithmetic.OPERATORS[operator](left, right), node, operator, [left, right], needed)
        return result

    def _is_a_column_of_dates(self, node: Expression) -> bool:
        return isinstance(node, Name) and self.inputs.holds_dates(node.name)

    def _same_words(self, node: Operation) -> np.ndarray | None:
        """None unless it compares two variables, and one of them holds words."""
        if not all(isinstance(operand, Name) for operand in node.operands):
            return None
        left, right = (self.given(operand, self.everyone) for operand in node.operands)
        if left.texts is None and right.texts is None:
            return None
        same = pc.equal(pc.utf8_lower(identifiers(left)), pc.utf8_lower(identifiers(right)))
        return np.where(arrays.is_present(same), arrays.to_mask(same), np.nan)

    def _check(self, node: Check, needed: np.ndarray) -> np.ndarray:
        if node.asks_if_missing:
            is_filled = self.given(node.subject, needed).filled
            return (is_filled == (node.operator == "is not missing")).astype(float)
        numbers = [as_number(value) for value in node.values]
        is_listing = node.operator in ("==", "!=", "in", "not in")
        is_id = isinstance(node.subject, Name) and self.inputs.catalogue.is_id(node.subject.name)
        if is_listing and None not in numbers and not is_id:
            self.found.withheld[node] = {value for value in node.values if value.isdigit() and not is_plain(value)}
            values = self.numbers(node.subject, needed)
            is_listed = np.isin(arithmetic.settled(values), np.array(numbers, float))
            return arithmetic.where_known(is_listed == (node.operator in ("==", "in")), values)
        if not isinstance(node.subject, Name):
            raise refusal(f"Only a variable can be tested for text. Give {as_text(node.subject)} a name of its own.")
        self.found.reads_words = True
        checked = checked_words(self.inputs, node.subject.name, node)
        self.found.withheld[node] = checked.withheld
        self.found.unmatched.update(checked.unmatched)
        return checked.values

    def _call(self, node: Call, needed: np.ndarray) -> np.ndarray:
        function = node.function
        arguments = written_out(node.arguments)
        if function in _CHOOSING:
            return self._chosen(node, needed, self._as_column).numbers  # type: ignore[return-value]
        if function in ACROSS_ROWS:
            return self._across_rows(self, node, needed)
        if function in BETWEEN_DATES:
            return self._between_dates(node)
        if function == "count_missing":
            return sum((~self.given(argument, needed).filled for argument in arguments), np.zeros(self.rows))
        if function in ROW_STATISTICS:
            columns = (self.numbers(argument, needed) for argument in arguments)
            result = arithmetic.row_statistic(function, columns, self.rows, node.at_least or len(arguments))
            return self._finite(result, node, needed)
        values = self.numbers(arguments[0], needed)
        constants = [constant(argument) or 0 for argument in arguments[1:]]
        if function == "band":
            return arithmetic.banded(values, constants)
        if function == "round":
            return self._finite(arithmetic.rounded(values, int(sum(constants))), node, needed)
        return self._defined(arithmetic.FUNCTIONS[function](values), node, function, [values], needed)

    def _chosen(
        self, node: Call, needed: np.ndarray, evaluate: Callable[[Expression, np.ndarray], RawColumn]
    ) -> RawColumn:
        if node.function == "if":
            test = self._truth(node.arguments[0], needed)
            branches = zip([test == 1, test == 0], node.arguments[1:], strict=True)
            return merged([(is_taken, evaluate(branch, needed & is_taken)) for is_taken, branch in branches])
        result = RawColumn("", np.full(self.rows, np.nan))
        for argument in written_out(node.arguments):
            is_filled = result.filled
            result = merged([(is_filled, result), (~is_filled, evaluate(argument, needed & ~is_filled))])
        return result

    def _between_dates(self, node: Call) -> np.ndarray:
        start, end = map(self._dates, node.arguments)
        if node.function == "days":
            return end - start
        if np.count_nonzero(end < start) > 1 and not (end >= start).any():
            swapped = as_text(replace(node, arguments=node.arguments[::-1]))
            raise refusal(f"{as_text(node)} is negative in every row. The earlier date comes first: {swapped}")
        return years_between(start, end)

    def _dates(self, node: Expression) -> np.ndarray:
        self.found.reads_words = True
        if isinstance(node, Name):
            return self.inputs.dates(node.name)
        assert isinstance(node, Text)
        day = parse_dates(arrays.from_texts([node.value]), None, node.value)
        if np.isnan(day[0]):
            raise refusal(f"{quote(node.value)} is no date. Write it as 2024-01-31, or put a name between backticks.")
        return np.broadcast_to(day, self.rows)

    def _defined(
        self, result: np.ndarray, node: Expression, operation: str, operands: list[np.ndarray], needed: np.ndarray
    ) -> np.ndarray:
        """Refuses a case that has every operand, and no result."""
        is_lost = ~np.isfinite(result)
        if not is_lost.any():
            return result
        is_undefined = is_lost & needed
        for operand in operands:
            is_undefined &= ~np.isnan(operand)
        if is_undefined.any():
            case = int(is_undefined.argmax())
            found = [number_text(np.broadcast_to(operand, self.rows)[case]) for operand in operands]
            there = f" {operation} ".join(found) if len(found) > 1 else f"{operation}({found[0]})"
            raise self._undefined(node, is_undefined, f", where it meets {there}", _FIXES.get(operation))
        return np.where(is_lost, np.nan, result)

    def _finite(self, result: np.ndarray, node: Expression, needed: np.ndarray) -> np.ndarray:
        is_infinite = np.isinf(result)
        if (is_infinite & needed).any():
            raise self._undefined(node, is_infinite & needed, "", None)
        return np.where(is_infinite, np.nan, result) if is_infinite.any() else result

    def _undefined(self, node: Expression, cases: np.ndarray, detail: str, cause: str | None) -> StudyError:
        return refusal(
            f"{as_text(node)} has no value in {self._first_of(cases)}{detail}. {cause or 'The result is too large.'} "
            "Correct the data, exclude such rows, or say what they get, as in if(x > 0, log(x), missing)."
        )

    def _first_of(self, cases: np.ndarray) -> str:
        others = int(cases.sum()) - 1
        first = self.inputs.cases.mention(int(cases.argmax()))
        return f"{first} and {others:,} more" if others else first

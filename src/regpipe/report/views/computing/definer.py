"""From the expression of a computed variable to the pieces of its sentence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from markupsafe import Markup

from regpipe.data.cleaning.disclosure import WITHHELD
from regpipe.data.records import Changes, Standard
from regpipe.names import number_text
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.formulas import Formulas, function_name
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.study.expressions.functions import ROW_STATISTICS, constant
from regpipe.study.expressions.tree import (
    COMPARING,
    Call,
    Check,
    Expression,
    Name,
    Number,
    Operation,
    Prefix,
    Span,
    children,
    walk,
    written_out,
)

_MOST_IN_PROSE = 5
_OF_ONE_VALUE = ("log", "log10", "sqrt", "abs", "z", "grand_mean", "grand_median")
_OF_SEVERAL = ("first", "count_missing", "group_mean", "days", "years")
_SELF_EVIDENT = ("abs", "exp", "log10", "sqrt", "√")
_LONGEST_SPAN_IN_FULL = 3


@dataclass(frozen=True)
class Band:
    low: str | None  # which belongs to it
    high: str | None  # which does not
    name: str  # its label, or else its number


@dataclass(frozen=True)
class Branch:
    condition: str
    value: str


@dataclass(frozen=True)
class Statistics:
    function: str  # z, grand_mean or grand_median
    subject: str | None  # none where the definition is about nothing else
    center: Markup
    spread: Markup
    rows: int  # that had a value


@dataclass(frozen=True)
class Definition:
    label: str
    form: str  # a function, or formula, copy, difference, centered, group_centered, whole_years, has_or_blank or choice
    operands: list[str]  # of a formula, the whole of it; of a choice, the value where no condition holds
    at_least: int | None = None  # the values that a row statistic needs, if not all
    bands: list[Band] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)  # of a choice: the first that holds gives the value
    statistics: list[Statistics] = field(default_factory=list)  # found across rows
    is_ready_made: bool = False  # the data file held it
    is_final: bool = False  # known not to have been changed afterwards
    is_recoded: bool = False  # afterwards
    set_missing: int = 0  # values, afterwards


@dataclass(frozen=True)
class Glossary:
    functions: list[str]  # those that stand in a formula, and that a reader may not know
    has_conditions: bool
    joins_conditions: bool  # with and or or
    has_unreversed_items: bool  # that a scale reverses
    withholds_values: bool


class Definer:
    """Gathers definitions, and what a reader must be told to follow them."""

    def __init__(self, context: FitContext) -> None:
        self._described = context.described
        self._formulas = Formulas(context.label, self._described.declared_levels)
        self._expressions: list[Expression] = []
        self._set_as_formulas: list[Expression] = []

    def define(self, name: str, label: str, tree: Expression, standards: Mapping[Expression, Standard]) -> Definition:
        self._expressions.append(tree)
        changes = self._described.changes.get(name, Changes())
        is_recoded = bool(changes.recode or changes.replaced)
        set_missing = sum(changes.missing_codes.values()) + changes.out_of_range
        levels = {} if is_recoded else self._described.declared_levels.get(name, {})
        definition = self._form(label, tree, levels)
        statistics = [self._statistics(call, found) for call, found in standards.items() if isinstance(call, Call)]
        if [found.subject for found in statistics] == definition.operands:
            statistics = [replace(found, subject=None) for found in statistics]
        return replace(
            definition,
            statistics=statistics,
            is_final=name in self._described.changes and not (is_recoded or set_missing),
            is_recoded=is_recoded,
            set_missing=set_missing,
        )

    def glossary(self, other_functions: Iterable[str] = ()) -> Glossary:
        nodes = [node for tree in self._expressions for node in walk(tree)]
        shown = [node for tree in self._set_as_formulas for node in walk(tree)]
        functions = [function_name(node) for node in shown if isinstance(node, Call)]
        functions += [node.operator for node in shown if isinstance(node, Check) and node.operator == "has"]
        reversed_items = {
            item.name for key in self._described.recipe.scales.values() for item in key.items if item.reversed
        }
        return Glossary(
            functions=[name for name in dict.fromkeys([*functions, *other_functions]) if name not in _SELF_EVIDENT],
            has_conditions=any(_is_condition(node) and not _asks_if_missing(node) for node in shown),
            joins_conditions=any(isinstance(node, Operation) and node.operators[0] in ("and", "or") for node in nodes),
            has_unreversed_items=any(isinstance(node, Name) and node.name in reversed_items for node in nodes),
            withholds_values=any(isinstance(node, Check) and WITHHELD in node.values for node in nodes),
        )

    def _form(self, label: str, tree: Expression, levels: Mapping[str, str]) -> Definition:
        match tree:
            case Name():
                return Definition(label, "copy", self._listed([tree]))
            case Operation(("-",), (Name(), Name())):
                return Definition(label, "difference", self._listed(tree.operands))
            case Operation(("-",), (value, Call("grand_mean", (averaged,)))) if value == averaged:
                return Definition(label, "centered", self._listed([value]))
            case Operation(("-",), (value, Call("group_mean", (averaged, group)))) if value == averaged:
                return Definition(label, "group_centered", self._listed([value, group]))
            case Call("band", (value, *cuts)):
                return Definition(label, "band", self._listed([value]), bands=_bands(cuts, levels))
            case Call("floor", (Call("years", dates),)):
                return Definition(label, "whole_years", self._listed(dates))
            case Call("if", _):
                return self._choice(label, tree, levels)
            case Call("first", (Check(_, "has", _) as ticked, Number(0))):
                return replace(self._form(label, ticked, levels), form="has_or_blank")
            case Call(function, arguments) if function in (*_OF_ONE_VALUE, *_OF_SEVERAL, *ROW_STATISTICS):
                return Definition(label, function, self._listed(arguments), at_least=_values_needed(tree))
            case Check(subject, "has", (option,)):
                operands = [*self._listed([subject]), self._formulas.answer(subject, option)]
                return Definition(label, "has", [*operands, _coded(1, levels), _coded(0, levels)])
        if _is_condition(tree):
            branch = Branch(self._formula(tree), _coded(1, levels))
            return Definition(label, "choice", [_coded(0, levels)], branches=[branch])
        return Definition(label, "formula", [self._formula(tree)])

    def _choice(self, label: str, tree: Expression, levels: Mapping[str, str]) -> Definition:
        def value(node: Expression) -> str:
            number = constant(node)
            return self._listed([node])[0] if number is None else _coded(number, levels)

        branches = []
        while isinstance(tree, Call) and tree.function == "if":
            test, chosen, tree = tree.arguments
            condition = test if _is_condition(test) else Check(test, "==", ("1",))
            branches.append(Branch(self._formula(condition), value(chosen)))
        return Definition(label, "choice", [value(tree)], branches=branches)

    def _formula(self, node: Expression) -> str:
        self._set_as_formulas.append(node)
        return self._formulas(node)

    def _listed(self, nodes: Iterable[Expression]) -> list[str]:
        listed: list[Expression] = []
        for node in nodes:
            is_short_span = isinstance(node, Span) and 0 < len(node.members) <= _LONGEST_SPAN_IN_FULL
            listed += children(node) if is_short_span else [node]
        self._set_as_formulas += listed
        return list(map(self._formulas.in_prose, listed))

    def _statistics(self, call: Call, found: Standard) -> Statistics:
        style = numbers.style_for([found.spread if call.function == "z" else found.center])
        subject = self._formulas.in_prose(call.arguments[0])
        return Statistics(call.function, subject, style(found.center), style(found.spread), found.rows)


def table_of(name: str, definitions: list[Definition]) -> TidyTable | None:
    """None where they are few enough for a paragraph."""
    if len(definitions) <= _MOST_IN_PROSE:
        return None
    rows = [Row({"variable": found.label, "definition": Word("in_a_cell", (found,))}) for found in definitions]
    return TidyTable(name, [Column("variable"), Column("definition")], rows)


def _is_condition(node: Expression) -> bool:
    if isinstance(node, Operation):
        return node.operators[0] in (*COMPARING, "and", "or")
    return isinstance(node, Check) or (isinstance(node, Prefix) and node.operator == "not")


def _asks_if_missing(node: Expression) -> bool:
    return isinstance(node, Check) and node.asks_if_missing


def _values_needed(call: Call) -> int | None:
    """None where that is all of them. One value has no standard deviation."""
    if call.at_least is None:
        return None
    needed = max(call.at_least, 2) if call.function == "sd" else call.at_least
    return None if needed == len(written_out(call.arguments)) else needed


def _coded(code: float, levels: Mapping[str, str]) -> str:
    label = levels.get(number_text(code))
    return f"{numbers.stated(code)} ({label})" if label else numbers.stated(code)


def _bands(cuts: list[Expression], levels: Mapping[str, str]) -> list[Band]:
    ends = [None, *(numbers.stated(constant(cut) or 0) for cut in cuts), None]
    numbered = enumerate(pairwise(ends), 1)
    return [Band(low, high, levels.get(str(number), str(number))) for number, (low, high) in numbered]

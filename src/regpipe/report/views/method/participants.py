"""Who was analysed, on the variables under `participants`."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from regpipe.data.cleaning.disclosure import WITHHELD
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, Span, TidyTable, Word
from regpipe.stages.analyses.participants import Characteristic, Participants

# Beyond these, a table reads better than prose.
_MOST_VARIABLES_IN_PROSE = 4
_MOST_LEVELS_IN_PROSE = 4
_VARIABLES_BESIDE_A_TABLE = 2
_MOST_GROUPS = 4
_YEARS = (1900, 2100)  # numbers that take no comma


@dataclass(frozen=True)
class Level:
    name: str | None  # none for the answers that few gave, taken together
    n: int
    share: float  # of those with a value


@dataclass(frozen=True)
class Quantity:
    mean: Markup
    sd: Markup
    lowest: Markup
    highest: Markup


@dataclass(frozen=True)
class Variable:
    label: str
    n: int  # with a value
    has_gaps: bool
    quantity: Quantity | None
    levels: list[Level]  # of categories, and of numbers that have at most two values


@dataclass(frozen=True)
class Basis:
    unit: str  # what is counted: participants, cases (which may not be people) or rows (several to a person)
    size: int
    variables: list[Variable]  # those that the text describes


@dataclass(frozen=True)
class View:
    bases: list[Basis]  # two, where some variables differ between one person's rows and others do not
    counts_people_once: bool  # although some have several rows
    characteristics: TidyTable | None
    by: str | None  # the label of the variable whose levels have columns in the table
    weight: str | None  # the label of the column of precision or sampling weights, if any number depends on them
    has_gaps: bool
    has_categories: bool
    has_rare_answers: bool


@dataclass(frozen=True)
class _Counted:
    unit: str
    size: int
    described: Participants
    is_per_person: bool = False


def build(context: FitContext) -> View | None:
    if not context.results.participants:
        return None
    counted = _counted(context)
    variables = [
        [_variable(context, name, found, basis.size) for name, found in basis.described.items()] for basis in counted
    ]
    everything = [variable for listed in variables for variable in listed]
    groups = _groups(context)
    short = [variable for variable in everything if len(variable.levels) <= _MOST_LEVELS_IN_PROSE]
    has_table = bool(groups) or len(short) < len(everything) or len(short) > _MOST_VARIABLES_IN_PROSE
    answered = [variable for variable in short if variable.n]
    in_prose = answered[:_VARIABLES_BESIDE_A_TABLE] if has_table else short
    recipe = context.described.recipe
    varies = any(variable.quantity or len(variable.levels) > 1 for variable in everything)
    is_weighted = context.described.weights is not None and varies
    return View(
        bases=[
            Basis(basis.unit, basis.size, [variable for variable in listed if variable in in_prose])
            for basis, listed in zip(counted, variables, strict=True)
        ],
        counts_people_once=counted[0].is_per_person,
        characteristics=_table(context, counted, groups) if has_table else None,
        by=context.label(recipe.by) if recipe.by and groups else None,
        weight=context.label(recipe.weight) if recipe.weight and is_weighted else None,
        has_gaps=any(variable.has_gaps for variable in everything),
        has_categories=any(variable.levels for variable in everything),
        has_rare_answers=any(level.name is None for variable in everything for level in variable.levels),
    )


def _counted(context: FitContext) -> list[_Counted]:
    accounts = context.described.accounts
    described = context.results.participants
    if not accounts.people:
        # A cluster may be a person, and a frequency may count anything.
        are_people = not accounts.clusters and context.results.spec.weight_kind != "frequency"
        return [_Counted("participants" if are_people else "cases", accounts.cases, described)]
    of_people = {name: found.per_person for name, found in described.items() if found.per_person}
    of_rows = {name: found for name, found in described.items() if not found.per_person}
    if not any(found.n for found in of_people.values()):  # rows agree in what nobody answered, too
        return [_Counted("rows", accounts.cases, described)]
    both = [
        _Counted("participants", accounts.people, of_people, is_per_person=True),
        _Counted("rows", accounts.cases, of_rows),
    ]
    return [basis for basis in both if basis.described]


def _groups(context: FitContext) -> dict[str, Participants]:
    groups = context.results.groups
    if groups is None or len(groups.results) > _MOST_GROUPS:
        return {}
    return {level: results.participants for level, results in groups.results.items()}


def _variable(context: FitContext, name: str, found: Characteristic, size: int) -> Variable:
    is_quantity = found.counts is None and found.n > 0
    return Variable(
        label=context.label(name),
        n=found.n,
        has_gaps=found.n < size,
        quantity=_quantity(found, found) if is_quantity else None,
        levels=list(_levels(found).values()),
    )


def _levels(found: Characteristic) -> dict[str, Level]:
    levels = {}
    for key, share in (found.shares or {}).items():
        assert found.counts
        name = key if found.mean is None else numbers.stated(float(key))
        levels[key] = Level(None if key == WITHHELD else name, found.counts[key], share)
    return levels


def _quantity(found: Characteristic, whole: Characteristic) -> Quantity:
    """With the decimals that the whole sample needs."""
    assert whole.min is not None and whole.max is not None
    style = numbers.style_for([whole.sd])
    are_years = _YEARS[0] <= whole.min and whole.max <= _YEARS[1]

    def text(value: float | None, style: numbers.Style) -> Markup:
        return style(value).replace(",", "") if are_years else style(value)

    has_whole_ends = whole.min.is_integer() and whole.max.is_integer()
    of_ends = numbers.Style(0) if has_whole_ends else style
    return Quantity(text(found.mean, style), text(found.sd, style), text(found.min, of_ends), text(found.max, of_ends))


def _table(context: FitContext, counted: list[_Counted], groups: dict[str, Participants]) -> TidyTable:
    rows: list[Row | Span] = []
    for basis in counted:
        if len(counted) > 1:
            rows.append(Span(Word("basis", (basis.unit, basis.size))))
        for name, whole in basis.described.items():
            within = [described[name] for described in groups.values()]
            if basis.is_per_person:  # a group in which nobody has two rows is counted so already
                within = [found.per_person or found for found in within]
            rows += _rows(context.label(name), whole, within)
    columns = _columns_by_group(list(groups)) if groups else _columns()
    filled = {key for row in rows if isinstance(row, Row) for key in row.values}
    return TidyTable("participants", [column for column in columns if column.key in filled], rows)


def _columns() -> list[Column]:
    return [
        Column("characteristic"),
        Column("n", numbers.count),
        *(Column(key, str) for key in ("share", "mean", "sd", "min", "max")),
    ]


def _columns_by_group(levels: list[str]) -> list[Column]:
    columns = [Column("characteristic")]
    headings: list[str | Word] = [*levels, Word("whole_sample")]
    for position, heading in enumerate(headings):
        columns.append(Column(f"n{position}", numbers.count, header=Word("n"), group=heading))
        columns.append(Column(f"summary{position}", str, header=Word("summary"), group=heading))
    return columns


def _rows(label: str, whole: Characteristic, within: list[Characteristic]) -> list[Row]:
    """Each has the cells of both layouts: of the whole sample alone, and numbered for the groups and the whole."""
    samples = list(enumerate([*within, whole]))
    first: dict[str, Any] = {"characteristic": label, "n": whole.n}
    first |= {f"n{position}": found.n for position, found in samples}
    if whole.counts is None and whole.n:
        overall = _quantity(whole, whole)
        first |= {"mean": overall.mean, "sd": overall.sd, "min": overall.lowest, "max": overall.highest}
        for position, found in samples:
            quantity = _quantity(found, whole)
            first[f"summary{position}"] = Markup("{} ({})").format(quantity.mean, quantity.sd) if found.n else None
    rows = [Row(first)]
    for key, level in _levels(whole).items():
        name = Word("rare_answers") if level.name is None else level.name
        values: dict[str, Any] = {"characteristic": name, "n": level.n, "share": numbers.fixed(100 * level.share, 1)}
        for position, found in samples:
            values[f"n{position}"] = (found.counts or {}).get(key, 0)
            values[f"summary{position}"] = numbers.percent((found.shares or {}).get(key, 0)) if found.n else None
        rows.append(Row(values, indented=True))
    return rows

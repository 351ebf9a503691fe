"""What a drafted study file guessed, and nobody has confirmed. What was not guessed is empty."""

from dataclasses import dataclass

from regpipe.data.records import Changes, Measure, ScaleKey
from regpipe.report import numbers
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class Ends:
    low: str
    high: str


@dataclass(frozen=True)
class GuessedScale:
    label: str
    forward: list[str]  # the items that count as they stand
    backward: list[str]  # the reversed items
    ends: Ends | None  # the words of the lowest and highest answer
    recode: dict[str, str | None]  # the score of each answer; none is missing
    withholds_answers: bool  # whether `recode` leaves out write-ins
    range: Ends | None
    is_scale: bool = True


@dataclass(frozen=True)
class GuessedColumn:
    label: str
    missing_codes: list[str]
    corrections: dict[str, str | None]  # the new value of each old one; none is missing
    recode: dict[str, str | None]
    withholds_answers: bool
    type: str | None  # categorical or numeric
    ends: Ends | None
    is_scale: bool = False


@dataclass(frozen=True)
class View:
    style: str  # the paragraph's class
    variables: list[GuessedScale | GuessedColumn]
    person: str | None  # the label of the column that was taken to name people with several rows


def build(context: FitContext, style: str) -> View | None:
    variables = []
    for name, measure in context.described.measures.items():
        if not measure.guessed:
            continue
        guessed = _scale(context, name, measure, measure.scale) if measure.scale else _column(context, name, measure)
        if guessed:
            variables.append(guessed)
    cluster = context.described.recipe.cluster
    person = context.label(cluster) if cluster and "cluster" in context.results.spec.guessed else None
    return View(style, variables, person) if variables or person else None


def _ends(measure: Measure) -> Ends | None:
    return Ends(measure.ends[0], measure.ends[1]) if measure.ends else None


def _scale(context: FitContext, name: str, measure: Measure, key: ScaleKey) -> GuessedScale | None:
    first = key.items[0]
    changes = context.described.changes[first.name]
    items = key.items if {"items", "reverse"} & set(measure.guessed) else ()
    low, high = map(numbers.exact, first.range)
    scale = GuessedScale(
        label=context.label(name),
        forward=[item.name for item in items if not item.reversed],
        backward=[item.name for item in items if item.reversed],
        ends=_ends(context.described.measures[first.name]),
        recode=changes.recode if "recode" in measure.guessed else {},
        withholds_answers=bool(changes.withheld_recodes),
        range=Ends(low, high) if "range" in measure.guessed else None,
    )
    return scale if items or scale.recode or scale.range else None


def _column(context: FitContext, name: str, measure: Measure) -> GuessedColumn | None:
    changes = context.described.changes.get(name, Changes())
    kind = "categorical" if measure.levels or name in context.described.declared_levels else "numeric"
    column = GuessedColumn(
        label=context.label(name),
        missing_codes=list(changes.missing_codes) if "missing_codes" in measure.guessed else [],
        corrections=changes.corrections if "replace" in measure.guessed else {},
        recode=changes.recode if "recode" in measure.guessed else {},
        withholds_answers=bool(changes.withheld_recodes),
        type=kind if "type" in measure.guessed else None,
        ends=_ends(measure),
    )
    return column if column.missing_codes or column.corrections or column.recode or column.type else None

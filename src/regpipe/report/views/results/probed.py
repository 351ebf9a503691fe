"""What the parts about one probed product share: the keys of its tables and figure, and the rows of its tables."""

from collections.abc import Sequence

from markupsafe import Markup

from regpipe.probes.moderation import SimpleSlope
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable
from regpipe.report.views.coefficients import estimate_columns, estimate_values
from regpipe.study.terms import Part, Term

_MOST_ROWS = 60
_NOISE = 1e-4  # of an SD, which also covers z scores that were saved to a few decimals


def key_of(context: FitContext, kind: str, term: Term) -> str:
    """Of a table or figure, which has the number that the term has in the model."""
    return f"{kind}-{context.formula.terms.index(term) + 1}"


def figure_of(context: FitContext, term: Term) -> str | None:
    key = key_of(context, "interaction", term)
    return key if key in context.charts else None


def is_categorical(context: FitContext, part: Part) -> bool:
    return part.variable in context.results.coding.factors


def condition(context: FitContext, moderators: Sequence[Part], at: float | str | list[float | str]) -> Markup:
    """As in "age = 31.20, sex = f"."""
    values = at if isinstance(at, list) else [at]
    settings = []
    for moderator, value in zip(moderators, values, strict=True):
        shown = value if isinstance(value, str) else numbers.amount(_without_noise(context, moderator, value))
        settings.append(Markup("{} = {}").format(context.label(moderator.variable), shown))
    return Markup(", ").join(settings)


def _without_noise(context: FitContext, moderator: Part, value: float) -> float:
    """The mean of a variable that is already centred is zero only to within rounding."""
    spread = context.described.descriptives[moderator.variable].sd
    return 0 if abs(value) < _NOISE * spread else value


def style_of(slopes: list[SimpleSlope]) -> numbers.Style:
    return numbers.style_for_estimates(slope.estimate for slope in slopes)


def conditions_table(
    context: FitContext, name: str, moderators: Sequence[Part], slopes: list[SimpleSlope]
) -> TidyTable:
    columns = [
        Column("condition"),
        *estimate_columns(context, style_of(slopes)),
        Column("t", numbers.statistic),
        Column("p", numbers.p_value),
    ]
    rows = []
    for slope in slopes[:_MOST_ROWS]:
        heading = condition(context, moderators, slope.at)
        if slope.level:
            heading = Markup("{}: {}").format(heading, slope.level)
        rows.append(Row({"condition": heading} | estimate_values(slope.estimate)))
    return TidyTable(name, columns, rows)

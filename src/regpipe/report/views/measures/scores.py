"""The wording of the variables, the items of the scales, and the first scored cases."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from regpipe.describing.reliability import Reliability
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, Span, TidyTable, Word
from regpipe.report.views.descriptives import variables_style
from regpipe.report.views.reliability import coefficient_decimals, coefficient_text, omegas
from regpipe.verdicts.sample import spearman_browns, wrongly_keyed

_MOST_QUESTIONS = 150
_MOST_VARIABLES = 40
_LONGEST_QUESTION = 300
_LONGEST_CASE_NAME = 18
_LONGEST_LEVEL = 16


@dataclass(frozen=True)
class Scale:
    label: str
    alpha: float
    n: int  # the cases that answered every item
    alpha_decimals: int  # more than two where those would round a low alpha up to .70
    omega: Markup | None
    spearman_brown: Markup | None


@dataclass(frozen=True)
class Item:
    name: str
    is_reversed: bool
    is_wrongly_keyed: bool  # it correlates negatively with the others


@dataclass(frozen=True)
class View:
    wording: TidyTable | None  # the questions that are too long to be labels
    item_statistics: TidyTable | None
    has_wrongly_keyed: bool
    first_rows: TidyTable | None  # only with `identify: reports`


def build(context: FitContext) -> View | None:
    described = context.described
    questions = {name: measure.description for name, measure in described.measures.items() if measure.description}
    scales = {name: scale for name, scale in described.scales.items() if scale.items}
    shows_rows = context.options.case_data and described.first_rows
    if not (questions or scales or shows_rows):
        return None
    return View(
        wording=_wording(context, questions) if questions else None,
        item_statistics=_item_statistics(context, scales) if scales else None,
        has_wrongly_keyed=any(wrongly_keyed(scale) for scale in scales.values()),
        first_rows=_first_rows(context) if shows_rows else None,
    )


def _wording(context: FitContext, questions: dict[str, str]) -> TidyTable:
    rows = [
        Row({"variable": context.label(name), "question": phrases.first_words(question, _LONGEST_QUESTION)})
        for name, question in list(questions.items())[:_MOST_QUESTIONS]
    ]
    return TidyTable("wording", [Column("variable"), Column("question")], rows)


def _item_statistics(context: FitContext, scales: dict[str, Reliability]) -> TidyTable:
    columns = [
        Column("item"),
        Column("mean", numbers.fixed),
        Column("sd", numbers.fixed),
        Column("item_rest", numbers.bounded),
        Column("alpha_if_dropped", numbers.bounded),
    ]
    rows: list[Row | Span] = []
    omega_texts = {name: coefficient_text(value) for name, value in omegas(scales).items()}
    spearman_brown_texts = {name: coefficient_text(value) for name, value in spearman_browns(scales).items()}
    for name, scale in scales.items():
        heading = Scale(
            label=context.label(name),
            alpha=scale.alpha,
            n=scale.n,
            alpha_decimals=coefficient_decimals(scale.alpha),
            omega=omega_texts.get(name),
            spearman_brown=spearman_brown_texts.get(name),
        )
        rows.append(Span(Word("scale_heading", (heading,))))
        suspects = wrongly_keyed(scale)
        for item in context.described.recipe.scales[name].items:
            shown = Item(item.name, is_reversed=item.reversed, is_wrongly_keyed=item.name in suspects)
            statistics = scale.items[item.name]
            if_dropped = numbers.bounded(statistics.alpha_if_dropped, heading.alpha_decimals)
            values = vars(statistics) | {"item": Word("item_name", (shown,)), "alpha_if_dropped": if_dropped}
            rows.append(Row(values, indented=True))
    return TidyTable("items", columns, rows)


def _first_rows(context: FitContext) -> TidyTable:
    """A column for each case."""
    cases = context.described.first_rows
    style = variables_style(context)
    columns = [Column("variable")]
    for position, (case, _) in enumerate(cases):
        header = phrases.first_letters(case, _LONGEST_CASE_NAME)
        columns.append(Column(str(position), style, header=header, group=Word("case")))
    _, first_scores = cases[0]
    rows = []
    for name in list(first_scores)[:_MOST_VARIABLES]:
        values: dict[str, Any] = {"variable": context.label(name)}
        for position, (_, scores) in enumerate(cases):
            score = scores[name]
            values[str(position)] = phrases.first_letters(score, _LONGEST_LEVEL) if isinstance(score, str) else score
        rows.append(Row(values))
    return TidyTable("first-rows", columns, rows)

"""The test of one product, and its simple slopes. Its argument is the name of the term."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.significance import Decision
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.views.results import probed
from regpipe.report.views.results.directions import direction
from regpipe.report.views.terms.named import term_named
from regpipe.study.terms import Term

_MOST_SLOPES = 4
_MOST_CONDITIONAL_TESTS = 6


@dataclass(frozen=True)
class Slope:
    condition: Markup  # the values of the moderators
    direction: str  # positive, negative or not_significant
    statistics: Markup


@dataclass(frozen=True)
class ConditionalTest:
    condition: Markup  # the value of the third variable
    is_significant: bool
    test: Markup


@dataclass(frozen=True)
class ThirdVariable:
    label: str  # as it is in the model, perhaps transformed
    raw_label: str
    table: str  # the key of the table of the two-way product at each of its values
    tests: list[ConditionalTest]  # of the two-way product; at most six


@dataclass(frozen=True)
class View:
    name: str  # of the term, for other parts
    label: str
    focal: str  # the first variable of the product
    focal_is_categorical: bool
    moderator: str  # the second
    third: ThirdVariable | None
    decision: Decision  # significant, not_significant or untested
    reason: str | None  # why it is untested
    fit_is_perfect: bool
    statistics: Markup  # its test, and ΔR² unless it is part of a higher term
    slopes_table: str  # its key
    plot: str | None  # the key of the figure
    slopes: list[Slope]  # those with a test; none where they are more than four, or the focal variable is categorical


def build(context: FitContext, name: str) -> View:
    term = term_named(context, name)
    test = context.results.probes.moderation_tests[name]
    return View(
        name=name,
        label=context.label(term),
        focal=context.label(term.parts[0].name),
        focal_is_categorical=probed.is_categorical(context, term.parts[0]),
        moderator=context.label(term.parts[1].name),
        third=_third_variable(context, term) if name in context.results.probes.conditional_products else None,
        decision=context.decide(test.p),
        reason=test.reason,
        fit_is_perfect=context.fit.perfect,
        statistics=_statistics(context, term),
        slopes_table=probed.key_of(context, "slopes", term),
        plot=probed.figure_of(context, term),
        slopes=_slopes(context, term),
    )


def _statistics(context: FitContext, term: Term) -> Markup:
    test = phrases.test(context.results.probes.moderation_tests[term.name])
    if context.formula.is_conditional(term):
        return test
    gain = phrases.is_("Δ*R*²", numbers.share(context.fit.terms[term.name].sr2))
    return Markup("{}, {}").format(test, gain)


def _third_variable(context: FitContext, term: Term) -> ThirdVariable:
    third = term.parts[2]
    tests = [
        ConditionalTest(
            condition=probed.condition(context, [third], conditional.at),
            is_significant=context.is_significant(conditional.test.p),
            test=phrases.test(conditional.test),
        )
        for conditional in context.results.probes.conditional_tests[term.name][:_MOST_CONDITIONAL_TESTS]
        if numbers.known(conditional.test.p)
    ]
    return ThirdVariable(
        label=context.label(third.name),
        raw_label=context.label(third.variable),
        table=probed.key_of(context, "products", term),
        tests=tests,
    )


def _slopes(context: FitContext, term: Term) -> list[Slope]:
    slopes = context.results.probes.simple_slopes[term.name]
    if len(slopes) > _MOST_SLOPES or probed.is_categorical(context, term.parts[0]):
        return []
    style = probed.style_of(slopes)
    return [
        Slope(
            condition=probed.condition(context, term.parts[1:], slope.at),
            direction=direction(context, slope.estimate),
            statistics=context.estimate(slope.estimate, style),
        )
        for slope in slopes
        if numbers.known(slope.estimate.p)
    ]

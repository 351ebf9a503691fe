"""How the computed variables were made."""

import re
from dataclasses import dataclass, replace

from regpipe.errors import StudyError
from regpipe.report.context import FitContext
from regpipe.report.tidy import TidyTable
from regpipe.report.views.computing.definer import Definer, Definition, Glossary, table_of
from regpipe.study.expressions.functions import ACROSS_ROWS
from regpipe.study.expressions.tree import Expression, Name, functions_in

# An archive writes "b / 2, where b = log(a) and a = x + 1".
_NEXT_STEP = re.compile(r" and (?=(?:`[^`]+`|[\w.]+) = )")


@dataclass(frozen=True)
class Population:
    has_exclusions: bool  # by the study's rules, which come first
    before: list[str]  # the steps that come later, of model_exclusions, zero_weights and listwise


@dataclass(frozen=True)
class View:
    definitions: list[Definition]  # each after those of its inputs
    listing: TidyTable | None  # where they are too many for a paragraph
    glossary: Glossary
    population: Population | None  # the rows behind z scores, means and medians, if there are any


def has_computed_variables(context: FitContext) -> bool:
    described = context.described
    return bool(described.computations) or any(measure.computed_as for measure in described.measures.values())


def build(context: FitContext) -> View | None:
    if not has_computed_variables(context):
        return None
    described = context.described
    definer = Definer(context)
    definitions = _ready_made(context, definer)
    for name, made in described.computations.items():
        definitions.append(definer.define(name, context.label(name), made.expression, made.standards))
    functions = {function for made in described.computations.values() for function in functions_in(made.expression)}
    return View(
        definitions=definitions,
        listing=table_of("computed", definitions),
        glossary=definer.glossary(),
        population=None if functions.isdisjoint(ACROSS_ROWS) else _population(context),
    )


def _population(context: FitContext) -> Population:
    spec = context.results.spec
    accounts = context.described.accounts
    by_rule = [exclusion for exclusion in accounts.exclusions if exclusion.rule]
    later_steps = {
        "model_exclusions": bool(spec.exclude),
        "zero_weights": len(by_rule) < len(accounts.exclusions) and spec.weight_kind != "frequency",
        "listwise": bool(accounts.incomplete),
    }
    return Population(
        has_exclusions=len(by_rule) > len(spec.exclude),
        before=[step for step, is_taken in later_steps.items() if is_taken],
    )


def _ready_made(context: FitContext, definer: Definer) -> list[Definition]:
    """An account that is no expression is given as it was typed."""
    definitions = {}
    for name, measure in context.described.measures.items():
        if not measure.computed_as:
            continue
        steps = _steps(name, measure.computed_as)
        if not steps:
            definitions[name] = Definition(context.label(name), "formula", [measure.computed_as.rstrip(".")])
        for step, tree in steps.items():
            definitions[step] = definer.define(step, context.label(step), tree, standards={})
    return [replace(definition, is_ready_made=True) for definition in definitions.values()]


def _steps(name: str, account: str) -> dict[str, Expression]:
    """The variable's expression comes last. Empty if any cannot be read."""
    from regpipe.study.expressions.parser import parse  # few reports need the parser

    text, _, earlier = account.partition(", where ")
    steps = {}
    try:
        for step in reversed(_NEXT_STEP.split(earlier) if earlier else []):
            subject, _, expression = step.partition(" = ")
            named = parse(subject)
            if not isinstance(named, Name):
                return {}
            steps[named.name] = parse(expression)
        return steps | {name: parse(text)}
    except StudyError:
        return {}

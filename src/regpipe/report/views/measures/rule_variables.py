"""What a reader needs to follow the rules for exclusion: the variables that only they use, and their functions."""

import re
from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.tidy import TidyTable
from regpipe.report.views.computing.definer import Definer, Definition, Glossary, table_of
from regpipe.study.expressions.functions import ACROSS_ROWS, SIGNATURES
from regpipe.study.expressions.tree import functions_in, names_in

_CALL = re.compile(r"(\w+)\(")


@dataclass(frozen=True)
class View:
    definitions: list[Definition]  # each after those of its inputs
    listing: TidyTable | None  # where they are too many for a paragraph
    glossary: Glossary
    is_across_rows: bool  # whether a rule rests on a z score, a mean or a median of rows


def build(context: FitContext) -> View | None:
    described = context.described
    rules = [exclusion.rule.lower() for exclusion in described.accounts.exclusions if exclusion.rule]
    called = [function for rule in rules for function in _CALL.findall(rule) if function in SIGNATURES]
    is_across_rows = not _functions_behind(context, rules).union(called).isdisjoint(ACROSS_ROWS)
    if not (described.computed_for_rules or called or is_across_rows):
        return None
    definer = Definer(context)
    # The rules show names and not labels, and each rule has its own means.
    definitions = [
        definer.define(name, name, made.expression, standards={}) for name, made in described.computed_for_rules.items()
    ]
    return View(
        definitions=definitions,
        listing=table_of("rule-variables", definitions),
        glossary=definer.glossary(called),
        is_across_rows=is_across_rows,
    )


def _functions_behind(context: FitContext, rules: list[str]) -> set[str]:
    """Those of the computed variables that the rules need, which the model may use too."""
    described = context.described
    computations = described.computations | described.computed_for_rules
    needed = list(described.computed_for_rules)
    for name in described.computations:
        if any(re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", rule) for rule in rules):
            needed.append(name)
    for name in needed:  # grows as inputs are found
        needed += [other for other in names_in(computations[name].expression) if other in computations.keys() - needed]
    return {function for name in needed for function in functions_in(computations[name].expression)}

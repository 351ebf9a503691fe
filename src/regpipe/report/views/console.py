"""What a run prints about a fitted model when it ends."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.verdicts.sample import SMALL_LEVEL, small_levels


@dataclass(frozen=True)
class Levels:
    variable: str  # its label
    names: list[str]


@dataclass(frozen=True)
class UnmatchedRule:
    reason: str  # of the exclusion
    value_count: int  # of the values in its rule that no row has


@dataclass(frozen=True)
class View:
    model: str  # its name in the study file
    failed: list[str]  # the checks that need attention, by their keys under [checks] in words.toml
    has_fragile_finding: bool
    enough_cases: int  # for a level
    small_levels: list[Levels]  # those with fewer
    empty_levels: list[Levels]  # those with none
    unmatched_rules: list[UnmatchedRule]
    unmatched_variables: list[str]  # the computed ones that test for an answer that nobody gave
    constant_variables: list[str]  # the computed ones that have one value throughout


def build(context: FitContext) -> View:
    described = context.described
    small = small_levels(described.frequencies)
    return View(
        model=context.model_name,
        failed=context.results.failed_checks,
        has_fragile_finding=bool(context.results.standing.having("fragile")),
        enough_cases=SMALL_LEVEL,
        small_levels=[Levels(context.label(variable), names) for variable, names in small.items()],
        empty_levels=[
            Levels(context.label(variable), list(measure.empty_levels))
            for variable, measure in described.measures.items()
            if measure.empty_levels
        ],
        unmatched_rules=[
            UnmatchedRule(exclusion.reason, len(exclusion.unmatched))
            for exclusion in described.accounts.exclusions
            if exclusion.unmatched
        ],
        unmatched_variables=[name for name, made in described.computations.items() if made.unmatched],
        constant_variables=[name for name, made in described.computations.items() if made.is_constant],
    )

"""The sample's size against the rules of thumb."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.checks import reduced_size
from regpipe.verdicts.sample import LEAST_PER_PREDICTOR, PREFERRED_PER_PREDICTOR


@dataclass(frozen=True)
class View:
    n: int
    predictor_count: int
    counts_coded_columns: bool  # whether some term counts as several predictors
    needed_for_model: int
    needed_for_slopes: int
    worth: float | None  # in independent cases, where that is not n
    rows_are_dependent: bool  # otherwise unequal weights lower its worth
    enough_for_model: bool
    enough_for_slopes: bool
    per_predictor: float
    ratio: str  # of cases to predictors: too_few, below_preferred or preferred
    minimum: int  # cases per predictor
    preferred: int
    clusters: int | None


def build(context: FitContext) -> View:
    size = context.results.sample_size
    accounts = context.described.accounts
    found = context.results.checks["sample_size"].findings
    return View(
        n=context.fit.n,
        predictor_count=context.fit.df1,
        counts_coded_columns=context.fit.df1 > len(context.formula.terms),
        needed_for_model=size.needed_for_r2,
        needed_for_slopes=size.needed_for_slopes,
        worth=reduced_size(context),
        rows_are_dependent=bool(accounts.clusters or accounts.people),
        enough_for_model="small_for_r2" not in found,
        enough_for_slopes="small_for_slopes" not in found,
        per_predictor=size.per_predictor,
        ratio=_ratio(found),
        minimum=LEAST_PER_PREDICTOR,
        preferred=PREFERRED_PER_PREDICTOR,
        clusters=accounts.clusters,
    )


def _ratio(found: dict[str, list[str]]) -> str:
    if "too_few" in found:
        return "too_few"
    return "below_preferred" if "below_preferred" in found else "preferred"

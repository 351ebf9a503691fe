"""Whether the residuals depend on their neighbours or their cluster."""

from dataclasses import dataclass

from regpipe.diagnostics.residual_plots import MOST_CLUSTERS
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, shown_test
from regpipe.verdicts.assumptions import FEW_CLUSTERS
from regpipe.verdicts.checks import Status

_D_WITHOUT_CORRELATION = 2


@dataclass(frozen=True)
class Clusters:
    label: str  # of the column that names them
    count: int
    mean_size: float
    has_icc: bool
    icc: float
    design_effect: float
    errors: str | None  # too_few, allow or ignore; None where they ignore clusters that do not matter
    enough: int  # the clusters that uncorrected errors need
    corrected: list[str]  # the terms whose tests were corrected for few clusters
    withheld: list[str]  # the terms that have too few for any test
    plotted: int | None  # how many, where not all are


@dataclass(frozen=True)
class View:
    is_inconclusive: bool
    order: str | None  # the label of the column that the study orders its cases by
    durbin_watson: ShownTest
    serial: str | None  # the dependence that was detected: positive, negative or slight
    clusters: Clusters | None
    people: int | None  # where some have several rows, and there are no clusters
    has_figure: bool
    plots_sequence: bool


def build(context: FitContext) -> View:
    diagnosis = context.results.diagnosis
    tests = diagnosis.tests
    check = context.results.checks["independence"]
    order = context.described.recipe.order
    return View(
        is_inconclusive=check.status == Status.INCONCLUSIVE,
        order=context.label(order) if order and tests.ordered else None,
        durbin_watson=shown_test(context, tests.durbin_watson),
        serial=_serial(check.findings, tests.durbin_watson.statistic),
        clusters=clusters_of(context),
        people=repeated_people(context),
        has_figure="independence" in context.charts,
        plots_sequence=bool(diagnosis.plots and diagnosis.plots.in_order),
    )


def _serial(found: dict[str, list[str]], d: float) -> str | None:
    if "serial" in found:
        return "positive" if d < _D_WITHOUT_CORRELATION else "negative"
    return "slight" if "slightly_serial" in found else None


def repeated_people(context: FitContext) -> int | None:
    found = context.results.checks["independence"].findings
    return context.described.accounts.people if "repeated" in found else None


def clusters_of(context: FitContext) -> Clusters | None:
    clustering = context.results.diagnosis.tests.clustering
    column = context.described.recipe.cluster
    if clustering is None or column is None:
        return None
    found = context.results.checks["independence"].findings
    return Clusters(
        label=context.label(column),
        count=clustering.clusters,
        mean_size=clustering.mean_size,
        has_icc=numbers.known(clustering.icc),
        icc=clustering.icc,
        design_effect=clustering.design_effect,
        errors=_errors(context, found),
        enough=FEW_CLUSTERS,
        corrected=context.labels(found.get("corrected", [])),
        withheld=context.labels(found.get("withheld", [])),
        plotted=MOST_CLUSTERS if clustering.clusters > MOST_CLUSTERS else None,
    )


def _errors(context: FitContext, found: dict[str, list[str]]) -> str | None:
    if "few_clusters" in found:
        return "too_few"
    if context.results.spec.errors == "cluster":
        return "allow"
    return "ignore" if "clustered" in found else None

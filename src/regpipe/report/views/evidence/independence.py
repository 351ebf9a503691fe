"""The evidence on independence."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, shown_test
from regpipe.report.views.diagnostics.independence import Clusters, clusters_of, repeated_people


@dataclass(frozen=True)
class View:
    n: int
    clusters: Clusters | None
    people: int | None  # where some have several rows, and there are no clusters
    durbin_watson: ShownTest | None  # where the study states an order


def build(context: FitContext) -> View:
    tests = context.results.diagnosis.tests
    return View(
        n=context.fit.n,
        clusters=clusters_of(context),
        people=repeated_people(context),
        durbin_watson=shown_test(context, tests.durbin_watson) if tests.ordered else None,
    )

"""What the views of one fitted model are built from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from regpipe.inference.records import Estimate
from regpipe.inference.significance import Decision, decide, is_significant
from regpipe.models.fit import Fit
from regpipe.report import numbers, phrases
from regpipe.report.charts import Chart
from regpipe.report.labels import Labels
from regpipe.report.phrases import Format
from regpipe.stages.analyses.description import Description
from regpipe.stages.results import Results
from regpipe.study.terms import Formula, Term


@dataclass(frozen=True)
class Options:
    full: bool
    case_data: bool
    seed: int
    identifies: bool = False


@dataclass(frozen=True)
class FitContext:
    model_name: str
    results: Results
    label: Labels
    options: Options
    charts: dict[str, Chart]
    siblings: list["FitContext"]  # one for each outcome of the model, this one included

    @property
    def fit(self) -> Fit:
        return self.results.enter

    @property
    def formula(self) -> Formula:
        return self.results.coding.formula

    @property
    def described(self) -> Description:
        return self.results.description

    @property
    def outcome(self) -> str:
        return self.label.outcome

    def labels(self, named: Iterable[str | Term]) -> list[str]:
        return [self.label(name) for name in named]

    def is_significant(self, p: float) -> bool:
        return is_significant(p, self.results.alpha)

    def decide(self, p: float) -> Decision:
        return decide(p, self.results.alpha)

    @property
    def level(self) -> Markup:
        """Of confidence, as in 95%."""
        return numbers.exact(100 * (1 - self.results.alpha)) + "%"

    @property
    def interval_header(self) -> Markup:
        return self.level + " CI"

    @property
    def alpha_is(self) -> Markup:
        alpha = self.results.alpha
        if alpha == round(alpha, 2):
            return phrases.is_("α", numbers.bounded(alpha))
        return phrases.is_("α", numbers.exact(alpha).replace("0.", ".", 1))

    @cached_property
    def coefficient_style(self) -> numbers.Style:
        return numbers.style_for_estimates(self.fit.coefficients.values())

    def interval(self, low: float, high: float, style: Format) -> Markup:
        return Markup("<keep>{} {}</keep>").format(self.interval_header, phrases.bracket(low, high, style))

    def estimate(self, estimate: Estimate, style: Format, symbol: str = "*b*") -> Markup:
        """Its value and, where it has a test, its interval and that test."""
        pieces = [phrases.is_(symbol, style(estimate.b))]
        if numbers.known(estimate.p):
            pieces.append(self.interval(estimate.ci_low, estimate.ci_high, style))
            pieces.append(phrases.t_test(estimate.t, estimate.df, estimate.p))
        return Markup(", ").join(pieces)


def overall_test(fit: Fit) -> Markup:
    return phrases.f_test(fit.f, fit.df1, fit.df2, fit.p)

"""The figures of one fitted model, and of the steps between nested ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from regpipe.inference.records import Estimate, Reason, inline
from regpipe.models.capabilities import Reporting, Summarises
from regpipe.study.terms import Term

if TYPE_CHECKING:  # estimators make the records here, and a model holds an estimator
    from regpipe.models.model import Model


@dataclass(frozen=True)
class Coefficient(Estimate):
    beta: float | None = None
    zero_order: float | None = None
    partial: float | None = None
    part: float | None = None


@dataclass(frozen=True)
class TermTest:
    df: int
    df2: float
    f: float
    p: float
    pre: float
    sr2: float
    vif: float
    tolerance: float
    ss_sequential: float
    f_sequential: float
    p_sequential: float
    reasons: dict[str, Reason]
    correction: str | None = None

    @property
    def vif_per_df(self) -> float:
        return float(self.vif ** (1 / self.df))


@dataclass(frozen=True)
class Fit:
    n: int
    r: float
    r2: float
    adj_r2: float
    sigma: float
    cv: float
    f: float
    df1: int
    df2: float
    p: float
    f2: float
    df_residual: int
    ss_regression: float
    ss_residual: float
    ss_total: float
    aic: float
    bic: float
    step_aic: float
    press: float
    predicted_r2: float
    rmse: float
    mae: float
    perfect: bool
    coefficients: dict[str, Coefficient]
    terms: dict[str, TermTest]
    reasons: dict[str, Reason]
    r2_ci_low: float | None = None
    r2_ci_high: float | None = None
    correction: str | None = None

    def coefficients_of(self, term: str) -> list[str]:
        """The names of the coefficient of that name, or of its levels."""
        return [name for name in self.coefficients if name == term or name.startswith(f"{term}[")]


@dataclass(frozen=True)
class Change:
    """What some terms add to a model without them."""

    delta_r2: float
    pre: float
    f_change: float
    df_change: int
    df_error: float
    p_change: float
    reason: Reason | None = None


@dataclass(frozen=True)
class Step:
    block: str
    change: Change = inline()
    fit: Fit = inline()


def fit_terms(model: "Model", terms: Sequence[Term]) -> Fit:
    return _summariser(model).summary(terms, _reporting(model))


def enter(model: "Model") -> Fit:
    """All terms at once, with the interval of R²."""
    return _summariser(model).full_summary(_reporting(model))


def change(model: "Model", smaller: Sequence[Term], larger: Sequence[Term]) -> Change:
    """Tested against the larger model's own error."""
    return _summariser(model).change(smaller, larger)


def hierarchical(model: "Model", full: Fit) -> list[Step]:
    steps = []
    before: tuple[Term, ...] = ()
    for block, terms in model.formula.cumulative_blocks.items():
        fit = full if terms == model.formula.terms else fit_terms(model, terms)
        steps.append(Step(block, change(model, before, terms), fit))
        before = terms
    return steps


def _summariser(model: "Model") -> Summarises:
    assert isinstance(model.fitted, Summarises)
    return model.fitted


def _reporting(model: "Model") -> Reporting:
    return Reporting(model.alpha, model.beta_scales, model.support)

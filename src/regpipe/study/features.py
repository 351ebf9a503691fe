"""Which features go with which estimator.

The refusals of a study file, the reasons beside absent numbers and the table in the manual all come from the rows here.
A row names only what it rules out.
"""

from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from regpipe.study.reasons import Reason

StandardErrors = Literal["classical", "hc1", "hc3", "cluster"]
WeightKind = Literal["precision", "frequency", "sampling"]


class Feature(Enum):
    """Each value is the manual's name for it."""

    CLASSICAL_ERRORS = "`standard_errors: classical`"
    SELECTION_BY_INFORMATION = "`selection` by AIC or BIC"
    ORDER = "`order`"
    INFORMATION_CRITERIA = "AIC and BIC"
    R2_INTERVAL = "Interval of R², other than by bootstrap"
    SEQUENTIAL_F = "F ratios of the ANOVA table"
    CLASSICAL_RESET = "RESET with classical errors"
    EQUAL_VARIANCE_TESTS = "Breusch-Pagan and Levene's tests"
    SHAPIRO_WILK = "Shapiro-Wilk test"
    DURBIN_WATSON = "Durbin-Watson test"
    OUTLIER_TEST = "Outlier test"
    POWER = "Power analysis"
    CLASSICAL_CORRELATION_P = "Classical p of a correlation"
    MISSING_DATA_TESTS = "Little's test, and tests of kept against deleted cases"
    MARDIA = "Mardia's test"
    RELIABILITY_INTERVAL = "Interval of Cronbach's α"


@dataclass(frozen=True)
class Row:
    """An estimator, or a condition that any estimator may be used under."""

    title: str
    refused: dict[Feature, str] = field(default_factory=dict)  # what a study may not ask for, and how to mend that
    omitted: dict[Feature, Reason] = field(default_factory=dict)  # what the results go without


ORDINARY = Row("Ordinary least squares")
PRECISION_WEIGHTED = Row(
    "Precision weights",
    omitted={
        Feature.MARDIA: Reason.COMPLEX_DESIGN,
        Feature.RELIABILITY_INTERVAL: Reason.COMPLEX_DESIGN,
    },
)
FREQUENCY_WEIGHTED = Row(
    "Frequency weights",
    refused={Feature.ORDER: "rows that each count several cases have no order; remove order"},
    omitted={Feature.DURBIN_WATSON: Reason.FREQUENCY_WEIGHTS},
)
SAMPLING_WEIGHTED = Row(
    "Sampling weights",
    refused={
        Feature.CLASSICAL_ERRORS: "classical standard errors are wrong under sampling weights; remove standard_errors",
        Feature.SELECTION_BY_INFORMATION: (
            "AIC and BIC have no meaning under sampling weights; select with criterion: p"
        ),
    },
    omitted={
        Feature.INFORMATION_CRITERIA: Reason.SAMPLING_WEIGHTS,
        Feature.R2_INTERVAL: Reason.ROBUST_ERRORS,
        Feature.SEQUENTIAL_F: Reason.ROBUST_ERRORS,
        Feature.CLASSICAL_RESET: Reason.SAMPLING_WEIGHTS,
        Feature.EQUAL_VARIANCE_TESTS: Reason.SAMPLING_WEIGHTS,
        Feature.SHAPIRO_WILK: Reason.SAMPLING_WEIGHTS,
        Feature.DURBIN_WATSON: Reason.SAMPLING_WEIGHTS,
        Feature.OUTLIER_TEST: Reason.SAMPLING_WEIGHTS,
        Feature.POWER: Reason.COMPLEX_DESIGN,
        Feature.CLASSICAL_CORRELATION_P: Reason.SAMPLING_WEIGHTS,
        Feature.MISSING_DATA_TESTS: Reason.COMPLEX_DESIGN,
        Feature.MARDIA: Reason.COMPLEX_DESIGN,
        Feature.RELIABILITY_INTERVAL: Reason.COMPLEX_DESIGN,
    },
)
ESTIMATORS: dict[WeightKind | None, Row] = {
    None: ORDINARY,
    "precision": PRECISION_WEIGHTED,
    "frequency": FREQUENCY_WEIGHTED,
    "sampling": SAMPLING_WEIGHTED,
}

ROBUST_ERRORS = Row(
    "Robust or clustered errors",
    omitted={
        Feature.R2_INTERVAL: Reason.ROBUST_ERRORS,
        Feature.SEQUENTIAL_F: Reason.ROBUST_ERRORS,
    },
)
CLUSTERS = Row(
    "With `cluster`",
    omitted={
        Feature.POWER: Reason.COMPLEX_DESIGN,
        Feature.MISSING_DATA_TESTS: Reason.COMPLEX_DESIGN,
        Feature.MARDIA: Reason.COMPLEX_DESIGN,
        Feature.RELIABILITY_INTERVAL: Reason.COMPLEX_DESIGN,
    },
)


@dataclass(frozen=True)
class Support:
    """The rows that apply to one model. The first that rules a feature out says why."""

    rows: tuple[Row, ...]

    @classmethod
    def of(cls, estimator: Row, errors: StandardErrors, *, has_clusters: bool) -> "Support":
        rows = [estimator]
        if errors != "classical":
            rows.append(ROBUST_ERRORS)
        if has_clusters:
            rows.append(CLUSTERS)
        return cls(tuple(rows))

    def refusal(self, feature: Feature) -> str | None:
        return next((row.refused[feature] for row in self.rows if feature in row.refused), None)

    def obstacle(self, feature: Feature) -> Reason | None:
        return next((row.omitted[feature] for row in self.rows if feature in row.omitted), None)

    def allows(self, feature: Feature) -> bool:
        return self.refusal(feature) is None and self.obstacle(feature) is None


def manual_table() -> str:
    """In Markdown, as docs/methods.md holds it: a line for each feature, and a column for each row."""
    rows = [*ESTIMATORS.values(), ROBUST_ERRORS, CLUSTERS]
    lines = [_line("Feature", [row.title for row in rows]), "|---" * (len(rows) + 1) + "|"]
    lines += [_line(feature.value, [_cell(row, feature) for row in rows]) for feature in Feature]
    return "\n".join(lines)


def _line(first: str, cells: list[str]) -> str:
    return f"| {first} | {' | '.join(cells)} |"


def _cell(row: Row, feature: Feature) -> str:
    if feature in row.refused:
        return "refused"
    return "no" if feature in row.omitted else "yes"

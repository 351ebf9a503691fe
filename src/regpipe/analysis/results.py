"""Everything that is known of one fitted model."""

from dataclasses import dataclass
from functools import cached_property

from regpipe.analysis.description import Description
from regpipe.analysis.diagnosis import Diagnosis
from regpipe.analysis.new_cases import Predictions, Validation
from regpipe.analysis.probing import Probes
from regpipe.statistics.bootstrap import Bootstrap
from regpipe.statistics.design import Coding
from regpipe.statistics.fit import Fit, Step
from regpipe.statistics.groups import GroupDifferences
from regpipe.statistics.influence import Influence
from regpipe.statistics.records import Unavailable
from regpipe.statistics.reliability import Reliability
from regpipe.statistics.selection import Selection
from regpipe.statistics.stability import Stability
from regpipe.study.schema import ModelSpec
from regpipe.verdicts import findings, predictors, robustness, sample
from regpipe.verdicts.checks import Check


@dataclass(frozen=True)
class Groups:
    differences: GroupDifferences
    results: dict[str, "Results"]


@dataclass(frozen=True)
class Results:
    """The stages that the study file does not call for are None."""

    spec: ModelSpec
    alpha: float
    coding: Coding
    description: Description
    enter: Fit
    diagnosis: Diagnosis
    influence: Influence | Unavailable
    probes: Probes
    hierarchical: list[Step] | None = None
    selection: dict[str, Selection] | None = None
    stability: dict[str, Stability | Unavailable] | None = None
    bootstrap: Bootstrap | Unavailable | None = None
    validation: Validation | None = None
    predictions: Predictions | None = None
    groups: Groups | None = None

    @cached_property
    def robustness(self) -> dict[str, robustness.Robustness]:
        return robustness.robustness(self.enter, self.influence, self.bootstrap, self.alpha)

    @property
    def scales(self) -> dict[str, Reliability]:
        """Those of this outcome and its predictors that have an alpha."""
        own = (self.coding.formula.outcome.variable, *self.coding.formula.predictors)
        return {name: scale for name, scale in self.description.scales.items() if name in own and scale.items}

    @cached_property
    def checks(self) -> dict[str, Check]:
        described, fit = self.description, self.enter
        checks = {
            "sample_size": sample.sample_size_check(fit, described.frequencies),
            "missing_data": sample.missing_data_check(described.missing, self.alpha),
        }
        if self.scales:
            checks["reliability"] = sample.reliability_check(self.scales)
        checks |= self.diagnosis.checks
        if fit.df1 > 1:
            indices = self.diagnosis.tests.collinearity
            checks["collinearity"] = predictors.collinearity_check(indices, fit, self.coding.formula)
        return checks | {"influence": robustness.influence_check(fit, self.influence, self.robustness, self.alpha)}

    @cached_property
    def findings(self) -> findings.Findings:
        return findings.findings(self.enter, self.coding, self.alpha)

    @property
    def sample_size(self) -> sample.SampleSize:
        return sample.sample_size(self.enter)

    @cached_property
    def notable_pairs(self) -> list[predictors.Pair]:
        return predictors.notable_pairs(self.description.correlations, self.coding.formula)

    @cached_property
    def suppressed(self) -> dict[str, str]:
        return predictors.suppressed(self.enter, self.coding.formula, self.alpha)

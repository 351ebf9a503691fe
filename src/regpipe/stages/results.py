"""Everything that is known of one fitted model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from regpipe.describing.reliability import Reliability
from regpipe.diagnostics.influence import Influence
from regpipe.inference.records import Unavailable
from regpipe.models.coding import Coding
from regpipe.models.fit import Fit, Step
from regpipe.models.groups import GroupDifferences
from regpipe.resampling.bootstrap import Bootstrap
from regpipe.stages.analyses.description import Description
from regpipe.stages.analyses.diagnosis import Diagnosis
from regpipe.stages.analyses.participants import Participants
from regpipe.stages.analyses.predictions import Predictions
from regpipe.stages.analyses.probes import Probes
from regpipe.study.schema import ModelSpec
from regpipe.verdicts import predictors, robustness, sample
from regpipe.verdicts.checks import Check, Status
from regpipe.verdicts.findings import Findings, findings
from regpipe.verdicts.groups import ByGroup, terms_by_group
from regpipe.verdicts.standing import Claim, Standing, difference_claims, influence_check, model_claims


@dataclass(frozen=True)
class Groups:
    differences: GroupDifferences
    results: dict[str, "Results"]


@dataclass(frozen=True)
class Results:
    """The analyses that verdicts rest on are fields. One that the study does not ask for is None."""

    spec: ModelSpec
    alpha: float
    coding: Coding
    description: Description
    enter: Fit
    diagnosis: Diagnosis
    influence: Influence | Unavailable
    probes: Probes
    hierarchical: list[Step] | None
    bootstrap: Bootstrap | Unavailable | None
    predictions: Predictions | None
    groups: Groups | None
    others: dict[str, Any]  # every other analysis, by its stage's name, which is also its key in results.json

    def labelled(self, labels: Mapping[str, str]) -> "Results":
        return replace(self, description=self.description.labelled(labels))

    @property
    def participants(self) -> Participants:
        return self.others.get("participants") or {}

    def with_rare_answers_pooled(self) -> "Results":
        return self._pooling_as(self.participants)

    def _pooling_as(self, whole: Participants) -> "Results":
        """Every group pools what is rare in the whole sample, so that all of them have the same levels."""
        if not any(found.rare_answers for found in whole.values()):
            return self
        groups = self.groups
        if groups:
            within = {level: results._pooling_as(whole) for level, results in groups.results.items()}
            groups = replace(groups, results=within)
        pooled = {name: found.pooling(whole[name].rare_answers) for name, found in self.participants.items()}
        return replace(self, groups=groups, others=self.others | {"participants": pooled})

    @cached_property
    def robustness(self) -> dict[str, robustness.Robustness]:
        return robustness.robustness(self.enter, self.influence, self.bootstrap, self.alpha)

    @property
    def scales(self) -> dict[str, Reliability]:
        """Those behind this outcome and its predictors that have an alpha."""
        variables = (self.coding.formula.outcome.variable, *self.coding.formula.predictors)
        used = {scale for name in variables for scale in self.description.recipe.scales_behind[name]}
        return {name: scale for name, scale in self.description.scales.items() if name in used and scale.items}

    @cached_property
    def checks(self) -> dict[str, Check]:
        described, fit = self.description, self.enter
        checks = {
            "sample_size": sample.sample_size_check(self.sample_size, described.accounts, described.frequencies),
            "missing_data": sample.missing_data_check(described.missing, self.alpha),
        }
        if self.scales:
            checks["reliability"] = sample.reliability_check(self.scales)
        checks |= self.diagnosis.checks
        if fit.df1 > 1:
            indices = self.diagnosis.tests.collinearity
            checks["collinearity"] = predictors.collinearity_check(indices, fit, self.coding)
        return checks | {"influence": influence_check(fit, self.influence, self.standing, self.alpha)}

    @property
    def failed_checks(self) -> list[str]:
        return [name for name, check in self.checks.items() if check.status == Status.FAILED]

    @cached_property
    def findings(self) -> Findings:
        return findings(self.enter, self.coding, self.alpha)

    @cached_property
    def by_group(self) -> list[ByGroup]:
        """The terms that page one reports for each group, and not pooled."""
        if self.groups is None:
            return []
        within = {level: results.enter for level, results in self.groups.results.items()}
        return terms_by_group(self.coding.formula, self.enter, within, self.groups.differences, self.alpha)

    @cached_property
    def pooled_findings(self) -> Findings:
        return findings(self.enter, self.coding, self.alpha, [found.term for found in self.by_group])

    @cached_property
    def standing(self) -> Standing:
        apart = [found.term.name for found in self.by_group]
        claims = [claim for claim in self.whole_sample_claims if self._term_of(claim) not in apart]
        if self.groups:
            claims += difference_claims(self.groups.differences, apart, self.alpha)
            for level, within in self.groups.results.items():
                claims += [
                    replace(claim, group=level)
                    for claim in within.whole_sample_claims
                    if within._term_of(claim) in apart
                ]
        return Standing(claims)

    @cached_property
    def whole_sample_claims(self) -> list[Claim]:
        """Of this sample as a whole, whatever its groups show."""
        intercept = self.coding.formula.intercept
        return list(model_claims(self.enter, self.influence, self.robustness, self.alpha, intercept=intercept))

    @cached_property
    def _term_of_column(self) -> dict[str, str]:
        return {column.name: column.term.name for column in self.coding.columns if column.term}

    def _term_of(self, claim: Claim) -> str | None:
        return self._term_of_column.get(claim.name or "", claim.name)

    @property
    def sample_size(self) -> sample.SampleSize:
        described = self.description
        clustering = self.diagnosis.tests.clustering
        return sample.sample_size(self.enter, described.accounts, clustering, described.weighting_effect)

    @property
    def judged_vifs(self) -> dict[str, float]:
        return predictors.judged_vifs(self.diagnosis.tests.collinearity, self.enter, self.coding.formula)

    @cached_property
    def notable_pairs(self) -> list[predictors.Pair]:
        return predictors.notable_pairs(self.description.correlations, self.coding.formula)

    @cached_property
    def suppressed(self) -> dict[str, str]:
        return predictors.suppressed(self.enter, self.coding.formula, self.alpha)

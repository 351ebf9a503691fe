"""The stages of one model in memory, each computed on first use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from regpipe import limits
from regpipe.analysis import new_cases
from regpipe.analysis.results import Groups, Results
from regpipe.data.cleaning.clean import clean_second_file
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.labels import with_labels
from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.score import Scored, score
from regpipe.data.table import RawTable
from regpipe.diagnostics.influence import CaseDiagnostics, Influence, case_diagnostics, influence
from regpipe.errors import Problem, Problems, StudyError, refusal
from regpipe.inference.records import Unavailable
from regpipe.models.fit import Fit, Step, enter, hierarchical
from regpipe.models.groups import Group, group_differences
from regpipe.models.model import Model, build_model
from regpipe.models.prediction import Predicted, design_for, predict
from regpipe.names import listing, quote
from regpipe.probes.comparisons import slope_positions
from regpipe.resampling.bootstrap import Bootstrap, bootstrap
from regpipe.resampling.validation import check_folds, validate_on
from regpipe.selection.selected import Selection, select
from regpipe.selection.stability import Stability, stability
from regpipe.stages import description, diagnosis, probes
from regpipe.stages.description import Description
from regpipe.stages.diagnosis import Diagnosis
from regpipe.stages.probes import Probes
from regpipe.study.schema import Analysis, SecondFile
from regpipe.study.terms import Part

ReadFile = Callable[[str], RawTable]


class Pipeline:
    """The workflow hands it the stages that are already stored, and asks it for one more."""

    def __init__(
        self,
        study: Analysis,
        name: str,
        outcome: str,
        cleaned: Cleaned,
        read_file: ReadFile,
        *,
        plots: bool = False,
        centers: dict[Part, float] | None = None,
    ) -> None:
        self.study, self.name, self.outcome, self.spec = study, name, outcome, study.models[name]
        self.cleaned, self._read_file, self.plots, self._centers = cleaned, read_file, plots, centers

    @cached_property
    def scored(self) -> Scored:
        return score(self.cleaned)

    @property
    def sample(self) -> Sample:
        return self.scored.sample

    @cached_property
    def model(self) -> Model:
        formula = self.cleaned.recipe.formulas[self.outcome]
        if len(self.scored.eligible) and (empty := [name for name, gap in self.scored.gaps.items() if gap.all()]):
            raise refusal(
                f"No case has a value for {listing([quote(name) for name in empty])}. "
                "Check for an empty column or item, and for missing codes that cover every answer."
            )
        if len(self.scored.eligible) and not len(self.sample):
            gaps = sorted(((int(gap.sum()), name) for name, gap in self.scored.gaps.items() if gap.any()), reverse=True)
            raise refusal(
                "No cases are left, as every row lacks some variable of the model. The most gaps are in "
                f"{listing([f'{quote(name)} ({count:,})' for count, name in gaps[:3]])}. Remove one of those, or "
                "check its missing codes."
            )
        alpha, corrects = self.study.alpha, self.spec.corrects_few_clusters
        return build_model(formula, self.sample, alpha, self.spec.errors, self._centers, corrects_few_clusters=corrects)

    @cached_property
    def description(self) -> Description:
        described = description.run(self.cleaned, self.scored, self.model, plots=self.plots)
        return replace(described, measures=with_labels(described.measures, self.study.labels))

    @cached_property
    def enter(self) -> Fit:
        return enter(self.model)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnosis.run(self.model, self.scored, self.enter, plots=self.plots)

    @cached_property
    def case_diagnostics(self) -> CaseDiagnostics:
        return case_diagnostics(self.model)

    @cached_property
    def influence(self) -> Influence | Unavailable:
        return influence(self.model, self.sample.cases)

    @cached_property
    def hierarchical(self) -> list[Step] | None:
        return hierarchical(self.model, self.enter) if len(self.spec.blocks) > 1 else None

    @cached_property
    def selection(self) -> dict[str, Selection] | None:
        return select(self.model, self.spec.selection) if self.spec.selection else None

    @cached_property
    def stability(self) -> dict[str, Stability | Unavailable] | None:
        rule = self.spec.selection
        return stability(self.model, rule, self.study.seed) if rule and rule.resamples else None

    @cached_property
    def probes(self) -> Probes:
        return probes.run(self.model, self.scored, compare=self.spec.compare, power=self.spec.power)

    @cached_property
    def bootstrap(self) -> Bootstrap | Unavailable | None:
        resamples = self.spec.bootstrap
        return bootstrap(self.model, self.sample, self.enter, resamples, self.study.seed) if resamples else None

    @cached_property
    def validation(self) -> new_cases.Validation | None:
        rule = self.spec.validation
        return new_cases.validate(self.model, rule, self.study.seed, self._second_sample) if rule else None

    @cached_property
    def cases_to_predict(self) -> Sample:
        if isinstance(self.spec.predict, list):
            return new_cases.listed_cases(self.model, self.study, self.spec.predict)
        assert self._file_to_predict is not None
        if not len(self._file_to_predict.sample):
            raise refusal(f"No row of {quote(self.spec.predict)} has every predictor, so none can be predicted.")
        return self._file_to_predict.sample

    @cached_property
    def predicted(self) -> Predicted:
        return predict(self.model, self.sample, self.cases_to_predict)

    @cached_property
    def predictions(self) -> new_cases.Predictions | None:
        if not self.spec.predict:
            return None
        return new_cases.summarise(self.model, self.cases_to_predict, self.predicted, self._file_to_predict)

    @cached_property
    def groups(self) -> Groups | None:
        if not (by := self.cleaned.recipe.by):
            return None
        within = self._within_levels(by)
        variable = self.sample.categorical(by)
        assert variable is not None
        members = [
            Group(group.model, np.flatnonzero(variable.codes == code), group._most_influential)
            for code, group in enumerate(within.values())
        ]
        differences = group_differences(self.model, by, members)
        return Groups(differences, {level: group._results_of_this_sample() for level, group in within.items()})

    @cached_property
    def results(self) -> Results:
        others = {"validation": self.validation, "predictions": self.predictions, "groups": self.groups}
        return self._results_of_this_sample(**others)

    def check(self) -> None:
        """Raises every refusal that a full run would meet, without the costly statistics."""
        problems, where = Problems(), ("models", self.name)
        with problems.gather(*where):
            model = self.model
        problems.raise_any()
        for position, pair in enumerate(self.spec.compare):
            with problems.gather(*where, "compare", position):
                slope_positions(model, pair)
        with problems.gather(*where, "predict"):
            if self.spec.predict:
                design_for(model, self.cases_to_predict)
        with problems.gather(*where, "validation"):
            if self.spec.validation and self.spec.validation.folds:
                check_folds(model, self.spec.validation.folds)
            if self._second_sample:
                validate_on(model, self._second_sample.sample)
        with problems.gather(*where, "by"):
            if self.cleaned.recipe.by:
                self._within_levels(self.cleaned.recipe.by)
        problems.raise_any()

    @property
    def _most_influential(self) -> list[int]:
        return self.influence.removed if isinstance(self.influence, Influence) else []

    def _results_of_this_sample(self, **others: Any) -> Results:
        return Results(
            *(self.spec, self.study.alpha, self.model.coding, self.description, self.enter, self.diagnosis),
            *(self.influence, self.probes, self.hierarchical, self.selection, self.stability, self.bootstrap),
            **others,
        )

    @cached_property
    def _second_sample(self) -> Scored | None:
        return self._second_file("validation")

    @cached_property
    def _file_to_predict(self) -> Scored | None:
        return self._second_file("predict")

    def _second_file(self, key: SecondFile) -> Scored | None:
        if (path := self.spec.other_files.get(key)) is None:
            return None
        with _prefixed(f"In {quote(path)}: "):
            table = self._read_file(path)
            return score(clean_second_file(table, self.study, self.name, self.cleaned, key))

    def _within_levels(self, by: str) -> dict[str, "Pipeline"]:
        """Every group is centred as the whole sample is, so that their slopes mean the same."""
        analysed, eligible = self.sample.categorical(by), self.scored.eligible.categorical(by)
        assert analysed is not None and eligible is not None
        count, problems, groups = len(analysed.levels), Problems(), {}
        if not 1 < count <= limits.GROUPS:
            raise refusal(f"by needs 2 to {limits.GROUPS} groups, and {quote(by)} has {count} in the analysed cases.")
        if len(self.sample) * (len(self.model.coding.columns) + 1) * count > limits.DESIGN_CELLS:
            raise refusal(f"Cases times coefficients times groups passes the limit of {limits.DESIGN_CELLS:,}.")
        for level in analysed.levels:
            cleaned = self.cleaned.take(np.flatnonzero(eligible.codes == eligible.levels.index(level)))
            centers = self.model.coding.centers
            groups[level] = Pipeline(self.study, self.name, self.outcome, cleaned, self._read_file, centers=centers)
            with problems.gather(), _prefixed(f"Where {quote(by)} is {quote(level)}: "):
                groups[level].model  # noqa: B018
        problems.raise_any()
        return groups


@contextmanager
def _prefixed(context: str) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(*(Problem(context + problem.message) for problem in error.problems)) from None

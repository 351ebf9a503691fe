"""Applying exclusion rules, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.computing.computer import Computer, standards_of
from regpipe.data.cleaning.computing.inputs import Dataset, Log
from regpipe.data.cleaning.conditions import evaluate
from regpipe.data.cleaning.criteria import as_far_as_it_applies, read_rule
from regpipe.data.cleaning.public_rules import public_reason, public_rule
from regpipe.data.entries.cells import identifiers
from regpipe.data.entries.survey_tools import Marked, marked_as_tests
from regpipe.data.records import Computation, Exclusion
from regpipe.data.sample.cases import Cases
from regpipe.errors import Problems, Where, refusal
from regpipe.names import fold, listing, quote
from regpipe.study.rules import Criterion
from regpipe.study.schema import SecondFile

_TEST_RESPONSES = "Preview, test or spam"
_TEST_RESPONSES_KEY = ("data", "test_responses")


@dataclass(frozen=True)
class Applied:
    rule: Criterion | None  # None for a survey tool's test responses
    where: Where
    rows: np.ndarray  # those that this rule removed
    record: Exclusion
    computations: dict[str, Computation] = field(default_factory=dict)  # that it needed, in the rows before it


def _all_cases(catalogue: Catalogue, problems: Problems) -> Cases:
    ids = None
    if catalogue.study.data.id:
        with problems.gather("data", "id"):
            ids = identifiers(catalogue.column(catalogue.require(catalogue.study.data.id)))
    return Cases(catalogue.table.case_rows, ids)


class Screening:
    """The cases that are left, as the rules are applied.

    `second_file` is the key that names one. It takes the rules as they were read and applied in the `first`, and there
    a rule on row numbers, or on a column that it lacks, is idle.
    """

    def __init__(
        self,
        dataset: Dataset,
        model: str,
        problems: Problems,
        *,
        counts: str | None,
        second_file: SecondFile | None = None,
        first: Sequence[Applied] = (),
    ) -> None:
        self.dataset = dataset
        self.model = model
        self.problems = problems
        self.counts = counts
        self.cases = _all_cases(dataset.catalogue, problems)
        self.read = len(self.cases)
        self.applied: list[Applied] = []
        study = dataset.catalogue.study
        spec = study.models[model]
        self._first = {done.where: done for done in first}
        self._is_other_file = second_file is not None and spec.other_files[second_file] != study.data.path
        if second_file is not None and second_file in spec.skip_rows:
            self.cases = self.cases.take(~np.isin(self.cases.rows + 1, spec.skip_rows[second_file]))

    def apply_the_studys(self) -> None:
        catalogue = self.dataset.catalogue
        study = catalogue.study
        keeps_tests = study.data.test_responses == "keep" or not catalogue.table.reading.is_guarded
        marks = [] if keeps_tests else list(marked_as_tests(catalogue.table))
        # Tests go first, so that no other reason counts them, unless the study has a rule for them.
        marking_columns = tuple(fold(marked.column.name) for marked in marks)
        has_rule_for_tests = any(fold(text).startswith(marking_columns) for text in study.exclude.values())
        if has_rule_for_tests:
            self._apply_each(study.exclude, "exclude")
        with self.problems.gather(*_TEST_RESPONSES_KEY):
            self._remove(_test_responses(catalogue, self.cases, marks))
        if not has_rule_for_tests:
            self._apply_each(study.exclude, "exclude")

    def apply_the_models(self) -> None:
        self._apply_each(self.dataset.catalogue.study.models[self.model].exclude, "models", self.model, "exclude")

    def _apply_each(self, rules: dict[str, str], *owner: str) -> None:
        for reason, text in rules.items():
            with self.problems.gather(*owner, reason):
                self._remove(self._applied((*owner, reason), text))

    def _remove(self, done: Applied | None) -> None:
        if done:
            self.applied.append(done)
            self.cases = self.cases.take(~np.isin(self.cases.rows, done.rows, kind="table"))

    def _applied(self, where: Where, text: str) -> Applied | None:
        first = self._first.get(where)
        rule = first.rule if first else read_rule(self.dataset, text)
        if rule and self._is_other_file:
            rule = as_far_as_it_applies(self.dataset, rule)
        if rule is None:
            return None
        standards = standards_of(first.computations) if first else None
        computer = Computer(
            self.dataset, self.cases, log=Log(is_for_a_rule=True), standards=standards, counts=self.counts
        )
        match = evaluate(computer, rule, self._is_other_file)
        catalogue = self.dataset.catalogue
        reason = str(where[-1])
        withheld = [value for computation in computer.computations.values() for value in computation.withheld]
        record = Exclusion(
            reason=reason,
            rule=text,
            count=int(match.is_met.sum()),
            unmatched=match.unmatched
            + tuple(value for made in computer.computations.values() for value in made.unmatched),
            public_reason=public_reason(catalogue, rule, reason, withheld),
            public_rule=public_rule(catalogue, rule, text, computer.computations, match.harmless),
        )
        return Applied(rule, where, self.cases.rows[match.is_met], record, computer.computations)


def _test_responses(catalogue: Catalogue, cases: Cases, marks: list[Marked]) -> Applied | None:
    if not marks:
        return None
    rows = cases.rows[np.any([marked.rows[cases.rows] for marked in marks], axis=0)]
    if not len(rows):
        return None
    if catalogue.study.data.test_responses is None and len(rows) > len(cases) / 2:
        raise refusal(
            f"The column {quote(marks[0].column.name)} marks {len(rows):,} of the {len(cases):,} rows as previews, "
            "tests or spam. Under data, set test_responses: exclude if that is right, or test_responses: keep to "
            "analyze them."
        )
    text = f"As marked in {listing([marked.column.name for marked in marks])}"
    record = Exclusion(
        reason=_TEST_RESPONSES, rule=text, count=len(rows), public_reason=_TEST_RESPONSES, public_rule=text
    )
    return Applied(None, _TEST_RESPONSES_KEY, rows, record)

"""Applying exclusion rules, in order."""

from dataclasses import dataclass

import numpy as np

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.conditions import evaluate
from regpipe.data.cleaning.public_rules import public_reason, public_rule
from regpipe.data.entries.cells import identifiers
from regpipe.data.entries.survey_tools import Marked, marked_as_tests
from regpipe.data.records import Exclusion
from regpipe.data.sample.cases import Cases
from regpipe.errors import Problems, Where, refusal
from regpipe.names import fold, listing, quote
from regpipe.study.rules import Rule, parse_rule
from regpipe.study.schema import SecondFile

_TEST_RESPONSES = "Preview, test or spam"
_TEST_RESPONSES_KEY = ("data", "test_responses")


@dataclass(frozen=True)
class Applied:
    rule: Rule | None  # None for a survey tool's test responses
    where: Where
    rows: np.ndarray  # those that this rule removed
    record: Exclusion


def all_cases(catalogue: Catalogue, problems: Problems) -> Cases:
    ids = None
    if catalogue.study.data.id:
        with problems.gather("data", "id"):
            ids = identifiers(catalogue.column(catalogue.require(catalogue.study.data.id)))
    return Cases(catalogue.table.case_rows, ids)


def apply_rules(
    catalogue: Catalogue, model: str, cases: Cases, problems: Problems, second_file: SecondFile | None
) -> tuple[Cases, list[Applied]]:
    """`second_file` is the key that names one. There, a rule on row numbers or a column that it lacks is idle."""
    study = catalogue.study
    spec = study.models[model]
    is_other_file = second_file is not None and spec.other_files[second_file] != study.data.path
    if second_file is not None and second_file in spec.skip_rows:
        cases = cases.take(~np.isin(cases.rows + 1, spec.skip_rows[second_file]))
    rules: dict[Where, str] = {("exclude", reason): text for reason, text in study.exclude.items()}
    rules |= {("models", model, "exclude", reason): text for reason, text in spec.exclude.items()}
    keeps_tests = study.data.test_responses == "keep" or not catalogue.table.reading.is_guarded
    marks = [] if keeps_tests else list(marked_as_tests(catalogue.table))
    # Tests go first, so that no other reason counts them, unless the study has a rule for them.
    marking_columns = tuple(fold(marked.column.name) for marked in marks)
    has_rule_for_tests = any(fold(text).startswith(marking_columns) for text in study.exclude.values())
    order = list(rules)
    order.insert(len(study.exclude) if has_rule_for_tests else 0, _TEST_RESPONSES_KEY)
    applied = []
    for where in order:
        with problems.gather(*where):
            if where == _TEST_RESPONSES_KEY:
                done = _test_responses(catalogue, cases, marks)
            else:
                done = _apply(catalogue, where, rules[where], cases, is_other_file)
            if done:
                applied.append(done)
                cases = cases.take(~np.isin(cases.rows, done.rows, kind="table"))
    return cases, applied


def _apply(catalogue: Catalogue, where: Where, text: str, cases: Cases, is_other_file: bool) -> Applied | None:
    rule = parse_rule(text, lambda name: bool(catalogue.lookup(name)))
    if is_other_file and not catalogue.has_column(rule.column):
        return None
    is_met, unmatched = evaluate(catalogue, rule, cases, is_other_file)
    reason = str(where[-1])
    record = Exclusion(
        reason=reason,
        rule=text,
        count=int(is_met.sum()),
        unmatched=unmatched,
        public_reason=public_reason(catalogue, rule, reason),
        public_rule=public_rule(catalogue, rule, text),
    )
    return Applied(rule, where, cases.rows[is_met], record)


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

"""A row of totals or averages among the data, which would otherwise count as a person."""

from collections.abc import Collection

import numpy as np

from regpipe.data import arrays
from regpipe.data.cleaning.guards.summary_rows import EDGE, FEWEST, Summary, find_summary
from regpipe.data.entries.cells import identifiers
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Answers, Categorical, Numeric, Variable
from regpipe.data.table import RawColumn, RawTable
from regpipe.errors import StudyError, refusal
from regpipe.names import quote

_LABEL = r"^\s*(grand |sub-?)?(totals?|sum|summe|gesamt|mean|average|median|sd|count):?\s*$"
_OF = {"above": "the rows above", "below": "the rows below", "other": "the other rows"}
_MOST_SUBTOTALS = 100


def refuse_labelled_totals(table: RawTable, cases: Cases, real_rows: Collection[int], second_file: str | None) -> None:
    for position, column in enumerate(table.columns[:3]):
        for row in _labelled_rows(column, cases):
            is_first_cell = not any(before.take(np.array([row])).filled[0] for before in table.columns[:position])
            if is_first_cell and row + 1 not in real_rows and column.texts is not None:
                raise _refusal([row + 1], f"it starts with {quote(column.texts[row].as_py())}", second_file)


def _labelled_rows(column: RawColumn, cases: Cases) -> list[int]:
    """Among answers, Average or SD may be one. There it counts only once, in one of the last rows."""
    if column.texts is None:
        return []
    codes, texts = arrays.entries(column.texts)
    is_label = arrays.matching(texts, _LABEL, ignore_case=True)
    if not is_label.any():
        return []
    with_blank = np.append(is_label, False)
    rows = cases.rows[with_blank[codes[cases.rows]]].tolist()
    has_other_words = (arrays.matching(texts, r"^\D+$") & ~is_label).any()
    if not has_other_words:
        return rows
    if len(texts) > len(cases) / 2:  # IDs, of which SD could still be someone's initials
        return [row for row in rows if texts[codes[row]].as_py().strip().upper() != "SD"]
    last_rows = cases.rows[1:][-EDGE:]
    return [row for row in rows if row in last_rows and codes[row] not in codes[:row]]


def refuse_unlabelled_totals(
    table: RawTable,
    variables: list[Variable | Answers],
    cases: Cases,
    real_rows: Collection[int],
    second_file: str | None,
) -> None:
    columns = [variable for variable in variables if not isinstance(variable, Categorical)]
    if len(columns) < 2 or len(cases) <= FEWEST:
        return
    values = [column.values for column in columns]
    is_real = np.isin(cases.rows + 1, list(real_rows))
    found = find_summary(values, is_real)
    if found:
        rows = [cases.row(case) for case in _with_later_subtotals(found, values, is_real)]
        raise _refusal(rows, _sign_of(found), second_file)
    for case in range(max(FEWEST, len(cases) - EDGE), len(cases)):
        sign = None if is_real[case] else _unlike_the_rows_above(table, columns, cases, case)
        if sign:
            raise _refusal([cases.row(case)], sign, second_file)


def _sign_of(summary: Summary) -> str:
    if summary.is_exact:
        return f"it is the {summary.kind} of {_OF[summary.of]}"
    return "its values are nearly as large as those of all the other rows together, or larger"


def _with_later_subtotals(first: Summary, values: list[np.ndarray], is_real: np.ndarray) -> list[int]:
    found = [first.case]
    while first.of == "above" and len(found) < _MOST_SUBTOTALS:
        start = found[-1] + 1
        if start >= len(is_real) - FEWEST:
            break
        following = find_summary([column[start:] for column in values], is_real[start:])
        if following is None:
            break
        found.append(start + following.case)
    return found


def _unlike_the_rows_above(table: RawTable, columns: list[Numeric | Answers], cases: Cases, case: int) -> str | None:
    cells = [float(column.take(np.array([case])).values[0]) for column in columns]
    if np.count_nonzero(~np.isnan(cells)) < 2:
        return None
    if _stands_apart(table, int(cases.rows[case])):
        return "it follows an empty row, and lacks the ID of those above"
    fractions = sum(_is_first_fraction(column, cell, case) for column, cell in zip(columns, cells, strict=True))
    return "it has fractions where the rows above have whole numbers" if fractions > 2 else None


def _stands_apart(table: RawTable, row: int) -> bool:
    before = np.arange(max(0, row - EDGE), row + 1)
    if table.columns[0].take(before).filled[-1]:
        return False
    empty = before[~np.any([column.take(before).filled for column in table.columns], axis=0)]
    if not len(empty) or empty[0] == 0:
        return False
    ids_above = identifiers(table.columns[0])[: empty[0]]
    return arrays.count_distinct(ids_above) == len(ids_above)


def _is_first_fraction(column: Numeric | Answers, cell: float, case: int) -> bool:
    if case < 20 or not cell % 1 > 0 or (column.take(np.arange(20)).values % 1 > 0).any():
        return False
    return not (column.values[:case] % 1 > 0).any()


def _refusal(rows: list[int], sign: str, second_file: str | None) -> StudyError:
    if second_file:
        fix = f"add this line to the model: skip_rows: {{{second_file}: {rows}}}"
    else:
        fix = f"add this line under exclude: Totals: row number in {rows}"
    return refusal(
        f"Data row {rows[0]} looks like a row of totals or averages, not a case: {sign}. If it is a case, add "
        f"real_rows: [{rows[0]}] under data. Otherwise delete it and any like it, or {fix}",
        "data",
        "path",
    )

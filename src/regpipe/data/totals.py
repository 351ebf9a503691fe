"""A row of totals or averages under the data, which would otherwise count as a person."""

import re
from collections.abc import Callable

import numpy as np

from regpipe.data import arrays
from regpipe.data.cases import Cases
from regpipe.data.cells import identifiers
from regpipe.data.table import RawTable
from regpipe.data.variables import Answers, Categorical, Numeric, Variable
from regpipe.errors import StudyError, refusal
from regpipe.names import quote

_LAST_ROWS = 8
_FEWEST_ABOVE = 5
_LABEL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average|median|sd|count):?", re.IGNORECASE)
_SUMMARIES: dict[str, Callable[[np.ndarray], float]] = {
    "sum": np.nansum,
    "mean": np.nanmean,
    "standard deviation": lambda values: float(np.nanstd(values, ddof=1)),
}
_CHANCE = 1e-5  # that a real case matches a summary as closely


def refuse_labelled_totals(table: RawTable, cases: Cases, second_file: str | None) -> None:
    for row in cases.rows[1:][-_LAST_ROWS:].tolist():
        first = next((column for column in table.columns if column.take(np.array([row])).filled[0]), None)
        if first is not None and first.texts is not None:
            word = (first.texts[row].as_py() or "").strip()
            if _LABEL.fullmatch(word) and word not in first.texts[:row].unique().to_pylist():
                raise _refusal(row + 1, f"it starts with {quote(word)}", second_file)


def refuse_unlabelled_totals(
    table: RawTable, variables: list[Variable | Answers], cases: Cases, second_file: str | None
) -> None:
    columns = [variable for variable in variables if not isinstance(variable, Categorical)]
    if len(columns) > 1 and len(cases) > _FEWEST_ABOVE and all(_ends_in_its_total(own.values) for own in columns):
        raise _refusal(cases.row(-1), "it is the sum of the rows above", second_file)
    last = np.arange(max(_FEWEST_ABOVE, len(cases) - _LAST_ROWS), len(cases))
    ends = np.array([column.take(last).values for column in columns]).reshape(len(columns), len(last))
    first_rows = [column.take(np.arange(min(len(cases), 1000))).values for column in columns]
    for case, cells in zip(last.tolist(), ends.T, strict=True):
        given = np.flatnonzero(~np.isnan(cells)).tolist()
        if len(given) < 2:
            continue
        own, samples = [columns[i] for i in given], [first_rows[i][:case] for i in given]
        if summary := _summary_matched(own, samples, cells[given], case):
            raise _refusal(cases.row(case), f"it is the {summary} of the rows above", second_file)
        if _stands_apart(table, int(cases.rows[case])):
            raise _refusal(cases.row(case), "it follows an empty row, and lacks the ID of those above", second_file)
        if sum(_is_first_fraction(*column, case) for column in zip(own, samples, cells[given], strict=True)) > 2:
            raise _refusal(cases.row(case), "it has fractions where the rows above have whole numbers", second_file)


def _ends_in_its_total(values: np.ndarray) -> bool:
    """Also where the total is rounded to hundreds, or is no larger than an answer, as with change scores."""
    return bool(values[-1] != 0 and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4, atol=0))


def _summary_matched(
    columns: list[Numeric | Answers], samples: list[np.ndarray], cells: np.ndarray, case: int
) -> str | None:
    """To the decimals that the cells show. The first rows spare most cases a pass over a whole column."""
    margins = np.array([0.51 * 10.0 ** -len(np.format_float_positional(v, 8).partition(".")[2]) for v in cells])
    spans = np.array([np.nan_to_num(np.fmax.reduce(own) - np.fmin.reduce(own)) for own in samples])
    repeats_answers = all(cell in own for cell, own in zip(cells, samples, strict=True))
    if repeats_answers or not spans.all() or any((~np.isnan(own)).sum() < 2 for own in samples):
        return None
    is_telling = np.prod(np.minimum(1, 4 * margins / spans)) < _CHANCE
    is_past_all = all(abs(cell) > 2 * np.nanmax(np.abs(own)) for cell, own in zip(cells, samples, strict=True))
    for name, summary in _SUMMARIES.items():
        matches = (
            abs(summary(column.values[:case]) - cell) <= margin
            for column, cell, margin in zip(columns, cells, margins, strict=True)
        )
        if (is_telling or (name == "sum" and is_past_all)) and all(matches):
            return name
    return None


def _stands_apart(table: RawTable, row: int) -> bool:
    before = np.arange(max(0, row - _LAST_ROWS), row + 1)
    if table.columns[0].take(before).filled[-1]:
        return False
    empty = before[~np.any([column.take(before).filled for column in table.columns], axis=0)]
    return bool(len(empty) and len(arrays.encode(identifiers(table.columns[0])[: empty[0]])[1]) == empty[0] > 0)


def _is_first_fraction(column: Numeric | Answers, sample: np.ndarray, cell: float, case: int) -> bool:
    return bool(cell % 1 and case >= 20 and not (sample % 1 > 0).any() and not (column.values[:case] % 1 > 0).any())


def _refusal(row: int, sign: str, second_file: str | None) -> StudyError:
    if second_file:
        fix = f"add this line to the model: skip_rows: {{{second_file}: {row}}}"
    else:
        fix = f"add this line under exclude: Totals: row number == {row}"
    return refusal(
        f"Data row {row} looks like a row of totals or averages, not a case: {sign}. If it is a case, move it further "
        f"up. Otherwise delete it and any like it below, or {fix}",
        *("data", "path"),
    )

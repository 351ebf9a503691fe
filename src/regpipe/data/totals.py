"""A row of totals or averages under the data, which would otherwise count as a person."""

import re

import numpy as np

from regpipe.data.cases import Cases
from regpipe.data.table import RawTable
from regpipe.data.variables import Answers, Categorical, Variable
from regpipe.errors import StudyError, refusal
from regpipe.names import quote

_LAST_ROWS = 4
_LABEL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average|median|sd|count):?", re.IGNORECASE)


def refuse_labelled_totals(table: RawTable, cases: Cases, second_file: str | None) -> None:
    for row in cases.rows[1:][-_LAST_ROWS:].tolist():
        first = next((column for column in table.columns if column.take(np.array([row])).filled[0]), None)
        if first is not None and first.texts is not None:
            word = (first.texts[row].as_py() or "").strip()
            if _LABEL.fullmatch(word) and word not in first.texts[:row].unique().to_pylist():
                raise _refusal(row + 1, f"it starts with {quote(word)}", second_file)


def refuse_unlabelled_totals(variables: list[Variable | Answers], cases: Cases, second_file: str | None) -> None:
    columns = [variable for variable in variables if not isinstance(variable, Categorical)]
    if len(columns) > 1 and len(cases) > 5 and all(_ends_in_its_total(column.values) for column in columns):
        raise _refusal(cases.row(-1), "it is the sum of the rows above", second_file)


def _ends_in_its_total(values: np.ndarray) -> bool:
    return bool(values[-1] != 0 and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4, atol=0))


def _refusal(row: int, sign: str, second_file: str | None) -> StudyError:
    if second_file:
        fix = f"add this line to the model: skip_rows: {{{second_file}: {row}}}"
    else:
        fix = f"add this line under exclude: Totals: row number == {row}"
    return refusal(
        f"Data row {row} looks like a row of totals or averages, not a case: {sign}. Delete it, or {fix}",
        "data",
        "path",
    )

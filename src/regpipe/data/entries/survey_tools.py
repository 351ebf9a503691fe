"""What survey tools put among the answers: rows that are no participants, and words that are no answers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regpipe.data.entries.cells import Cells, read_cells
from regpipe.data.table import RawColumn, RawTable
from regpipe.names import fold

# Prolific's, for demographics that have expired or been withdrawn.
PLACEHOLDERS = ("DATA_EXPIRED", "DATA EXPIRED", "CONSENT_REVOKED", "CONSENT REVOKED")

# Qualtrics adds 1 to a response's status for a preview, 2 for a test and 8 for spam.
_REAL_CODES = (0, 4, 16, 32, 48, 132, 256)
_TEST_CODES = (1, 2, 8, 9, 12, 17, 40)
_TEST_STATUSES = ("survey preview", "survey test", "survey preview spam", "preview spam", "offline survey preview")
_SPAM_STATUSES = ("spam", "imported spam", "ex spam")
_QUALTRICS_COLUMNS = {"startdate", "enddate", "ipaddress", "responseid", "recordeddate", "progress", "finished"}
_SOSCI_TESTS = ("debug", "admin", "pretest", "orgtest")
_SOSCI_COLUMNS = {"questnnr", "serial", "started", "lastdata", "case"}


@dataclass(frozen=True)
class Marked:
    column: RawColumn
    rows: np.ndarray  # a mask over the whole table


def marked_as_tests(table: RawTable) -> Iterator[Marked]:
    """Previews, tests and spam, by each column that marks them. Those of a joined file were never joined."""
    columns = table.own_columns
    names = list(map(_names, columns))
    present = set().union(*names)
    is_qualtrics = table.reading.export == "Qualtrics" or len(present & _QUALTRICS_COLUMNS) > 1
    for position, (column, called) in enumerate(zip(columns, names, strict=True)):
        if not called & {"status", "response type", "distributionchannel", "mode"} or column.metadata.fault:
            continue
        cells = read_cells(column, table.reading)
        if "distributionchannel" in called:
            marked = _saying(cells, ("preview", "test"))
        elif "mode" in called:
            marked = _sosci_tests(cells, present)
        else:
            neighbours = set().union(*names[max(0, position - 1) : position + 2])
            is_among_qualtrics_columns = is_qualtrics and bool(neighbours & _QUALTRICS_COLUMNS)
            has_qualtrics_label = fold(column.metadata.label) == "response type"
            marked = _qualtrics_tests(cells, is_tools_column=is_among_qualtrics_columns or has_qualtrics_label)
        if marked.any():
            yield Marked(column, marked[cells.codes])


def _names(column: RawColumn) -> set[str]:
    """Not the code at the start of a header, which is a question's and no survey tool's."""
    label_aliases = [alias for alias in column.metadata.aliases if alias == column.metadata.label]
    return set(map(fold, (column.name, *label_aliases)))


def _saying(cells: Cells, words: tuple[str, ...]) -> np.ndarray:
    return np.any([cells.find(word) for word in words], axis=0)


def _qualtrics_tests(cells: Cells, *, is_tools_column: bool) -> np.ndarray:
    """A question may be called Status too, so codes and the word Spam count only in Qualtrics's own column."""
    marked = _saying(cells, _TEST_STATUSES)
    if is_tools_column or marked.any() or cells.find("IP Address").any():
        marked |= _saying(cells, _SPAM_STATUSES)
    numbers = cells.numbers[~np.isnan(cells.numbers)]
    if is_tools_column and not cells.labels and np.isin(numbers, [*_REAL_CODES, *_TEST_CODES]).all():
        marked |= np.isin(cells.numbers, _TEST_CODES)
    return marked


def _sosci_tests(cells: Cells, present: set[str]) -> np.ndarray:
    marked = _saying(cells, _SOSCI_TESTS)
    interviews = cells.find("interview")
    holds_only_modes = (marked | interviews | cells.blank).all()
    is_tools_column = holds_only_modes and (interviews.any() or "questnnr" in present)
    is_tools_file = present & _SOSCI_COLUMNS or cells.find("debug").any()
    return marked if is_tools_column and is_tools_file else np.zeros_like(marked)

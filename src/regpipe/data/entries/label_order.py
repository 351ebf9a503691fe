"""Codes whose own labels show that they are no scores, as where Neutral was added last and became 6."""

from itertools import pairwise

import numpy as np

from regpipe.data.entries.cells import Cells
from regpipe.data.entries.ladders import closest_ladders, stated_numbers
from regpipe.data.entries.rungs import Ladder
from regpipe.names import number_text

_MOST_CODES = 20


def given_labels(cells: Cells) -> dict[float, str]:
    """Of the codes that some row has, from the lowest code up."""
    if not cells.labels:
        return {}
    codes = np.unique(cells.numbers[~np.isnan(cells.numbers) & (cells.counts > 0)])
    return {float(code): cells.labels[number_text(code)] for code in codes if number_text(code) in cells.labels}


def are_out_of_order(labels: dict[float, str]) -> bool:
    if not 2 < len(labels) <= _MOST_CODES:
        return False
    stated = stated_numbers(labels.values())
    if all(label in stated for label in labels.values()):
        return not _is_monotonic([stated[label] for label in labels.values()])
    return all(_contradict(labels, ladder) for ladder in closest_ladders(labels.values()))


def _contradict(labels: dict[float, str], ladder: Ladder) -> bool:
    firm = {code: label for code, label in labels.items() if label in ladder.rungs and not ladder.is_loose(label)}
    rungs = {code: ladder.rungs[label] for code, label in firm.items()}
    if not _is_monotonic(list(rungs.values())):
        return True
    # Answers that mirror each other must have codes that do, unlike 1, 2, 3, 4 and 8.
    is_mirrored = ladder.two_sided and sorted(rungs.values()) == sorted(-rung for rung in rungs.values())
    gaps = np.diff(list(rungs))
    return is_mirrored and len(rungs) == len(labels) and not np.allclose(gaps, gaps[::-1], rtol=0.05)


def _is_monotonic(places: list[int]) -> bool:
    steps = [after - before for before, after in pairwise(places)]
    return all(step >= 0 for step in steps) or all(step <= 0 for step in steps)

"""The cases that have the same value as an earlier one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.categories import group_codes
from regpipe.data.cleaning.computing.inputs import Inputs
from regpipe.data.entries.cells import GAP_MARKS, identifiers
from regpipe.errors import refusal
from regpipe.names import quote


def are_repeats(inputs: Inputs, names: list[str]) -> np.ndarray:
    """Alike in every one of the variables. A gap repeats nothing."""
    key = _codes(inputs, names[0])
    for name in names[1:]:
        codes = _codes(inputs, name)
        _, pairs = np.unique(key * (codes.max(initial=0) + 1) + codes, return_inverse=True)
        key = np.where((key < 0) | (codes < 0), -1, pairs)
    return (key >= 0) & (_first_with(key) < np.arange(len(key)))


def _first_with(codes: np.ndarray) -> np.ndarray:
    """For each case, the first that has its code."""
    firsts = np.full(codes.max(initial=0) + 2, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    return firsts[codes]


def _codes(inputs: Inputs, name: str) -> np.ndarray:
    """Equal for equal values, whatever their letter case. It is -1 for a gap, and may be for a value that is alone."""
    spec = inputs.catalogue.spec(name)
    is_id = inputs.catalogue.is_id(name)
    if (spec.replace or spec.recode) and not is_id:
        return group_codes(inputs.recoded(name), ignore_case=True).astype(np.int64)
    texts = identifiers(inputs.raw(name))
    codes, distinct = arrays.encode(pc.utf8_lower(texts))
    # Nearly all of a column of addresses are alone, and need no cleaning.
    shared = np.flatnonzero((np.bincount(codes)[codes] > 1) & (codes < len(distinct)))
    if is_id:
        shared = _with_an_id(inputs, texts, shared, codes)
    else:
        cells = inputs.uncoded(name, chosen=shared).cells
        shared = shared[~(cells.blank | cells.gap_marks())[cells.codes]]
    known = np.full(len(codes), -1, np.int64)
    known[shared] = codes[shared]
    return known


def _with_an_id(inputs: Inputs, texts: pa.Array, shared: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """IDs are exact, so two that differ only in case may be one person or two."""
    is_gap = arrays.is_among(pc.utf8_lower(arrays.take(texts, shared)), sorted(GAP_MARKS))
    shared = shared[~is_gap & arrays.matching(arrays.take(texts, shared), ".")]
    earlier = _first_with(codes)[shared]
    differs = arrays.to_mask(pc.not_equal(arrays.take(texts, shared), arrays.take(texts, earlier)))
    if differs.any():
        first, later = (int(cases[differs.argmax()]) for cases in (earlier, shared))
        rows = [inputs.cases.row(first), inputs.cases.row(later)]
        raise refusal(
            f"The IDs {quote(texts[first].as_py())} and {quote(texts[later].as_py())}, in data rows {rows[0]} and "
            f"{rows[1]}, differ only in letter case. If they are one person, correct the data, or put the rule row "
            f"number in [{rows[1]}] above this one. If they are two, list the repeated rows by number instead."
        )
    return shared

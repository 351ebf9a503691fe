"""Finding, for each row of the main file, its row in the other."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.joining.keys import Keys, loosened
from regpipe.errors import refusal
from regpipe.names import listing, quote

NO_ROW = -1


@dataclass(frozen=True)
class Matches:
    rows: np.ndarray  # of the other file, for each row of the main file
    loose: int  # rows of the main file whose key is spelt another way in the other
    passed_over: int  # rows of the other file whose key is taken from an earlier or a later row


def match_rows(main: Keys, other: Keys, repeated: str, other_name: str) -> Matches:
    # One table of hashes numbers the keys of both files. The rest is arithmetic.
    codes, distinct = arrays.encode(pa.concat_arrays([other.texts, main.texts]))
    no_key = len(distinct)
    other_codes = np.where(other.is_usable, codes[: len(other.texts)], no_key)
    main_codes = np.where(main.is_usable, codes[len(other.texts) :], no_key)
    uses_in_other = np.bincount(other_codes, minlength=no_key + 1)[:no_key]
    uses_in_main = np.bincount(main_codes, minlength=no_key + 1)[:no_key]
    if repeated == "refuse" and (uses_in_other > 1).any():
        raise refusal(_repeats(other, other_codes, np.flatnonzero(uses_in_other > 1), other_name))
    row_of_key = _row_of_each_key(other_codes, no_key, takes_last=repeated == "last")
    respelt, counterparts = _loose_pairs(distinct, in_main=uses_in_main > 0, in_other=uses_in_other > 0)
    row_of_key[respelt] = row_of_key[counterparts]
    return Matches(
        rows=row_of_key[main_codes],
        loose=int(uses_in_main[respelt].sum()),
        passed_over=int(uses_in_other.sum() - np.count_nonzero(uses_in_other)),
    )


def _row_of_each_key(codes: np.ndarray, no_key: int, *, takes_last: bool) -> np.ndarray:
    rows = np.arange(len(codes), dtype=np.int32)
    chosen = np.full(no_key + 1, NO_ROW, np.int32)
    np.maximum.at(chosen, codes, rows)
    if not takes_last:
        np.minimum.at(chosen, codes, rows)
    chosen[no_key] = NO_ROW
    return chosen


def _loose_pairs(keys: pa.Array, *, in_main: np.ndarray, in_other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keys of the main file alone and of the other alone that are alike, and like no third key of either file."""
    of_main = np.flatnonzero(in_main & ~in_other)
    of_other = np.flatnonzero(in_other & ~in_main)
    if not (len(of_main) and len(of_other)):
        return of_main[:0], of_other[:0]
    codes, forms = arrays.encode(loosened(arrays.take(keys, np.concatenate([of_main, of_other]))))
    main_forms, other_forms = np.split(codes, [len(of_main)])
    is_pair = np.bincount(main_forms, minlength=len(forms)) == 1
    is_pair &= np.bincount(other_forms, minlength=len(forms)) == 1
    paired = np.flatnonzero(is_pair)
    if len(paired):
        matched_forms = loosened(arrays.take(keys, np.flatnonzero(in_main & in_other)))
        taken = pc.index_in(matched_forms, arrays.take(forms, paired)).drop_null()
        is_pair[paired[arrays.to_numbers(taken)]] = False
    counterpart_of_form = np.zeros(len(forms), int)
    counterpart_of_form[other_forms] = of_other
    is_paired = is_pair[main_forms]
    return of_main[is_paired], counterpart_of_form[main_forms[is_paired]]


def _repeats(keys: Keys, codes: np.ndarray, repeated: np.ndarray, name: str) -> str:
    examples = []
    for code in repeated[:3]:
        rows = np.flatnonzero(codes == code).tolist()
        examples.append(f"{keys.quoted(rows[0])} in data rows {listing([str(row + 1) for row in rows], 4)}")
    in_all = f" ({len(repeated):,} keys in all)" if len(repeated) > len(examples) else ""
    return (
        f"{quote(name)} has the same key in several rows: {'; '.join(examples)}{in_all}. A join takes one row for "
        "each key. Add repeated: first or repeated: last to the join, or list more columns under on and key."
    )

"""Between Arrow and numpy. pyarrow's own converters import pandas, which would add a tenth to a small run.

So arrays are built and read as buffers, through pyarrow's public `Array.from_buffers` and `Array.buffers`, in the
layout that the Arrow columnar format specifies: a bitmap of the valid cells, offsets for text, and then the values.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Values hardly repeat if so many of the first cells are distinct.
_CELLS_EXAMINED = 2000
_MOST_DISTINCT = 1500


def _validity(present: np.ndarray) -> pa.Buffer | None:
    return None if present.all() else pa.py_buffer(np.packbits(present, bitorder="little"))


def _bits(buffer: pa.Buffer, array: pa.Array) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), count=array.offset + len(array), bitorder="little")
    return bits[array.offset :].view(bool)


def from_numbers(values: np.ndarray) -> pa.Array:
    """NaN becomes null."""
    values = np.ascontiguousarray(values)
    buffers = [_validity(~np.isnan(values)), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_texts(texts: Sequence[str | None]) -> pa.Array:
    """None and the empty string become null."""
    encoded = [text.encode(errors="replace") if text else b"" for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [_validity(np.diff(offsets) > 0), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def is_present(array: pa.Array) -> np.ndarray:
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count == 0)
    return _bits(array.buffers()[0], array)


def to_numbers(array: pa.Array, null: float = np.nan) -> np.ndarray:
    """For integers and doubles, whose types have the same names in numpy."""
    start = array.offset * array.type.byte_width
    values = np.frombuffer(array.buffers()[1] or b"", dtype=str(array.type), count=len(array), offset=start)
    return np.where(is_present(array), values, null) if array.null_count else values


def to_mask(array: pa.Array) -> np.ndarray:
    """Null is false."""
    return _bits(array.buffers()[1] or b"", array) & is_present(array)


def matching(texts: pa.Array, pattern: str, *, ignore_case: bool = False) -> np.ndarray:
    """Whether each text holds a regular expression."""
    return to_mask(pc.match_substring_regex(texts, pattern, ignore_case=ignore_case))


def is_among(texts: pa.Array, values: Sequence[str]) -> np.ndarray:
    """Null is among nothing."""
    return to_mask(pc.is_in(texts, from_texts(values), skip_nulls=True))


def take(array: pa.Array, positions: np.ndarray) -> pa.Array:
    return array.take(from_numbers(positions))


def take_where(array: pa.Array, is_kept: np.ndarray) -> pa.Array:
    """The other cells become null."""
    buffers = [_validity(is_kept), pa.py_buffer(np.arange(len(array)))]
    return array.take(pa.Array.from_buffers(pa.int64(), len(array), buffers))


def spread(texts: pa.Array, is_given: np.ndarray) -> pa.Array:
    """Over more rows, of which the others stay empty."""
    positions = np.where(is_given, np.cumsum(is_given) - 1, len(texts))
    return take(pa.concat_arrays([texts, from_texts([None])]), positions)


def encode(array: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """The distinct values in order of first appearance, and each row's position among them. Null is one past them."""
    encoded = array.dictionary_encode()
    return to_numbers(encoded.indices, len(encoded.dictionary)), encoded.dictionary


def count_distinct(array: pa.Array) -> int:
    """Null is no value."""
    return len(array.dictionary_encode().dictionary)


def packed(array: pa.Array) -> pa.Array:
    """With each distinct value stored once, unless values hardly repeat and that would cost more than it saves."""
    if pa.types.is_dictionary(array.type) or len(array[:_CELLS_EXAMINED].unique()) > _MOST_DISTINCT:
        return array
    encoded = array.dictionary_encode()
    if len(encoded.dictionary) >= np.iinfo(np.int8).max:
        return encoded
    return pa.DictionaryArray.from_arrays(encoded.indices.cast(pa.int8()), encoded.dictionary, safe=False)


def unpacked(array: pa.Array) -> pa.Array:
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def entries(array: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """As `encode`, except that values which hardly repeat are each an entry of their own."""
    array = packed(array)
    if not pa.types.is_dictionary(array.type):
        return np.where(is_present(array), np.arange(len(array)), len(array)), array
    codes = to_numbers(array.indices, len(array.dictionary))
    is_used = np.bincount(codes, minlength=len(array.dictionary) + 1) > 0
    is_used[-1] = True
    if is_used.all():
        return codes, array.dictionary
    renumbered = (np.cumsum(is_used) - 1).astype(codes.dtype)
    return renumbered[codes], take(array.dictionary, np.flatnonzero(is_used[:-1]))

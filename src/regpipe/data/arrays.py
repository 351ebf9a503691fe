"""Between Arrow and numpy. pyarrow's own converters import pandas, which would add a tenth to a small run."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def _validity(present: np.ndarray) -> pa.Buffer | None:
    return None if present.all() else pa.py_buffer(np.packbits(present, bitorder="little"))


def _bits(buffer: pa.Buffer, array: pa.Array) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), count=array.offset + len(array), bitorder="little")
    return bits[array.offset :].view(bool)


def from_numbers(values: np.ndarray) -> pa.Array:
    """NaN becomes null."""
    values = np.ascontiguousarray(values)
    buffers = [_validity(values == values), pa.py_buffer(values)]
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
    values = np.frombuffer(array.buffers()[1] or b"", str(array.type), len(array), array.offset * array.type.byte_width)
    return np.where(is_present(array), values, null) if array.null_count else values


def to_mask(array: pa.Array) -> np.ndarray:
    """Null is false."""
    return _bits(array.buffers()[1] or b"", array) & is_present(array)


def take(array: pa.Array, positions: np.ndarray) -> pa.Array:
    return array.take(from_numbers(positions))


def encode(array: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """The distinct values in order of first appearance, and each row's position among them. Null is one past them."""
    encoded = array.dictionary_encode()
    return to_numbers(encoded.indices, len(encoded.dictionary)), encoded.dictionary


def packed(array: pa.Array) -> pa.Array:
    """With each distinct value stored once, unless values hardly repeat and that would cost more than it saves."""
    if pa.types.is_dictionary(array.type) or len(array[:2000].unique()) > 1500:
        return array
    encoded = array.dictionary_encode()
    if len(encoded.dictionary) >= 127:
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
    return (np.cumsum(is_used) - 1).astype(codes.dtype)[codes], take(array.dictionary, np.flatnonzero(is_used[:-1]))

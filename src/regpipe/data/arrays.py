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

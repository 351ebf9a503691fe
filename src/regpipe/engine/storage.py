"""The format of stored results: a pickle whose arrays are mapped from the file, not copied.

numpy and pyarrow are imported only where a result holds their arrays, so that a new title loads neither.
"""

import dataclasses
import io
import mmap
import pickle
import struct
from enum import Enum
from pathlib import Path
from typing import Any

from pydantic import BaseModel

_ALIGNMENT = 64


def save(value: Any, path: Path) -> None:
    buffers: list[pickle.PickleBuffer] = []
    pickled = io.BytesIO()
    _Pickler(pickled, protocol=5, buffer_callback=buffers.append).dump(value)
    sizes = [buffer.raw().nbytes for buffer in buffers]
    with path.open("wb") as file:
        file.write(struct.pack(f"<{len(sizes) + 2}Q", len(sizes), pickled.tell(), *sizes))
        file.write(pickled.getbuffer())
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(buffer.raw())


def load(path: Path) -> Any:
    with path.open("rb") as file:
        count, pickled_size = struct.unpack("<2Q", file.read(16))
        sizes = struct.unpack(f"<{count}Q", file.read(8 * count))
        mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        position = file.tell() + pickled_size
        buffers = []
        for size in sizes:
            position += -position % _ALIGNMENT
            buffers.append(mapped[position : position + size])
            position += size
        return _Unpickler(file, buffers=buffers).load()


class _Pickler(pickle.Pickler):
    """Stores arrays as calls of the builders below, which use only the libraries' public names."""

    def reducer_override(self, value: Any) -> Any:
        library = type(value).__module__.partition(".")[0]
        if library == "numpy":
            return _reduce_numpy(value)
        if library == "pyarrow":
            return _reduce_arrow(value)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    """Builds records and arrays only, so that the cache in someone else's study folder cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("regpipe.") and "." not in name and "__" not in module:
            found = super().find_class(module, name)
            if found in _BUILDERS or _is_record_class(found):
                return found
        raise pickle.UnpicklingError(f"a stored result may not hold {module}.{name}")


def _is_record_class(found: Any) -> bool:
    return isinstance(found, type) and (dataclasses.is_dataclass(found) or issubclass(found, Enum | BaseModel | tuple))


def _reduce_numpy(value: Any) -> tuple[Any, ...]:
    import numpy as np

    if isinstance(value, np.generic):
        return _numpy_scalar, (value.dtype.str, value.item())
    order = "F" if value.flags.f_contiguous else "C"
    content = pickle.PickleBuffer(value.ravel(order).view(np.uint8))
    return _numpy_array, (content, value.dtype.str, value.shape, order)


def _reduce_arrow(array: Any) -> tuple[Any, ...]:
    import pyarrow as pa

    if pa.types.is_dictionary(array.type):
        return _arrow_dictionary, (array.indices, array.dictionary)
    buffers = [None if buffer is None else pickle.PickleBuffer(buffer) for buffer in array.buffers()]
    return _arrow_array, (str(array.type), len(array), buffers, array.null_count, array.offset)


def _numpy_scalar(dtype: str, value: Any) -> Any:
    import numpy as np

    return np.dtype(dtype).type(value)


def _numpy_array(content: memoryview, dtype: str, shape: tuple[int, ...], order: Any) -> Any:
    import numpy as np

    return np.frombuffer(content, dtype).reshape(shape, order=order)


def _arrow_array(kind: str, length: int, buffers: list[memoryview | None], null_count: int, offset: int) -> Any:
    import pyarrow as pa

    contents = [None if buffer is None else pa.py_buffer(buffer) for buffer in buffers]
    return pa.Array.from_buffers(pa.type_for_alias(kind), length, contents, null_count, offset)


def _arrow_dictionary(indices: Any, dictionary: Any) -> Any:
    import pyarrow as pa

    return pa.DictionaryArray.from_arrays(indices, dictionary, safe=False)


_BUILDERS = (_numpy_scalar, _numpy_array, _arrow_array, _arrow_dictionary)

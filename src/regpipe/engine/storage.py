"""The format of stored results: a pickle whose arrays are mapped from the file, not copied."""

import dataclasses
import mmap
import pickle
import struct
from enum import Enum
from pathlib import Path
from typing import Any

from pydantic import BaseModel

_ALIGNMENT = 64
_HARMLESS = {
    "numpy": {"dtype", "ndarray"},
    "numpy._core.numeric": {"_frombuffer"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "pyarrow.lib": {"_restore_array", "type_for_alias", "py_buffer", "dictionary"},
}


class _Unpickler(pickle.Unpickler):
    """Builds records and arrays only, so that the cache in someone else's study folder cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if name in _HARMLESS.get(module, ()):
            return super().find_class(module, name)
        if module.startswith("regpipe.") and "." not in name and "__" not in module:
            found = super().find_class(module, name)
            if isinstance(found, type) and (
                dataclasses.is_dataclass(found) or issubclass(found, Enum | BaseModel | tuple)
            ):
                return found
        raise pickle.UnpicklingError(f"a stored result may not hold {module}.{name}")


def save(value: Any, path: Path) -> None:
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    sizes = [buffer.raw().nbytes for buffer in buffers]
    with path.open("wb") as file:
        file.write(struct.pack(f"<{len(sizes) + 2}Q", len(sizes), len(pickled), *sizes) + pickled)
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(buffer.raw())


def load(path: Path) -> Any:
    with path.open("rb") as file:
        count, length = struct.unpack("<2Q", file.read(16))
        sizes, position, buffers = struct.unpack(f"<{count}Q", file.read(8 * count)), file.tell() + length, []
        mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        for size in sizes:
            position += -position % _ALIGNMENT
            buffers.append(mapped[position : position + size])
            position += size
        return _Unpickler(file, buffers=buffers).load()

"""ZIP files whose bytes depend on their contents alone."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

_ALREADY_PACKED = (".png", ".pdf", ".docx", ".xlsx", ".parquet")
_UNIX = 3
_READABLE_FILE = 0o100644 << 16  # a Unix mode stands in the upper two bytes


def write_zip(path: Path, members: Mapping[str, bytes | Path]) -> None:
    with zipfile.ZipFile(path, "w") as packed:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)  # dated 1980, the format's own zero
            member.create_system = _UNIX
            member.external_attr = _READABLE_FILE
            member.compress_type = zipfile.ZIP_STORED if name.endswith(_ALREADY_PACKED) else zipfile.ZIP_DEFLATED
            data = content if isinstance(content, bytes) else content.read_bytes()
            packed.writestr(member, data, compresslevel=3)

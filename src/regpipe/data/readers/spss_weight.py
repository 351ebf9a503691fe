"""The variable that an SPSS file was saved as weighted by. pyreadstat does not pass it on."""

import re
import struct
from pathlib import Path

_LAYOUT_CODE, _WEIGHT_INDEX, _FIRST_VARIABLE = 64, 76, 176  # byte offsets
_PORTABLE_DATE = re.compile(r"SPSSPORT.8/.{8}6/.{6}")
# A tag, then a number in base 30. Tags 4 and 5 hold that number alone, and the others a text of that length.
_PORTABLE_RECORD = re.compile(r"([1-6])([0-9A-T]+)/")
_PORTABLE_WEIGHT_TAG = "6"


def weight_variable(file: Path, numeric_variables: list[str]) -> str | None:
    if file.suffix.lower() == ".por":
        return _in_portable_file(file, numeric_variables)
    with file.open("rb") as opened:
        header = opened.read(_FIRST_VARIABLE)
        order = "<" if struct.unpack_from("<i", header, _LAYOUT_CODE)[0] in (2, 3) else ">"
        # The index counts records, from 1. A number has one record, and text has one for every eight bytes.
        numeric, width = 0, -1
        for _ in range(struct.unpack_from(f"{order}i", header, _WEIGHT_INDEX)[0]):
            kind, width, has_label, missing_values = struct.unpack_from(f"{order}4i", opened.read(32).ljust(32))
            if kind != 2:
                return None
            label_length = struct.unpack(f"{order}i", opened.read(4))[0] if has_label else 0
            opened.seek(-(-label_length // 4) * 4 + 8 * abs(missing_values), 1)
            numeric += width == 0
    return numeric_variables[numeric - 1] if width == 0 else None


def _in_portable_file(file: Path, numeric_variables: list[str]) -> str | None:
    """Programs write the records before the first variable in different orders."""
    with file.open("rb") as opened:
        header = b"".join(line.ljust(80) for line in opened.read(2000).splitlines()).decode("latin-1")
    position = date.end() if (date := _PORTABLE_DATE.search(header)) else 0
    while record := _PORTABLE_RECORD.match(header, position):
        position = record.end() + (0 if record[1] in "45" else int(record[2], 30))
        if record[1] == _PORTABLE_WEIGHT_TAG and (name := header[record.end() : position]) in numeric_variables:
            return name
    return None

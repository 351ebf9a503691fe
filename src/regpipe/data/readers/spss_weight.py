"""The variable that an SPSS file was saved as weighted by. pyreadstat does not pass it on."""

import math
import os
import re
import struct
from pathlib import Path

# Byte offsets in the header.
_LAYOUT_CODE = 64
_WEIGHT_INDEX = 76
_FIRST_VARIABLE = 176
_VARIABLE_RECORD = 2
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
        numeric_records = 0
        is_numeric = False
        for _ in range(struct.unpack_from(f"{order}i", header, _WEIGHT_INDEX)[0]):
            kind, width, has_label, missing_values = struct.unpack_from(f"{order}4i", opened.read(32).ljust(32))
            if kind != _VARIABLE_RECORD:
                return None
            label_length = struct.unpack(f"{order}i", opened.read(4))[0] if has_label else 0
            padded_length = 4 * math.ceil(label_length / 4)
            opened.seek(padded_length + 8 * abs(missing_values), os.SEEK_CUR)
            is_numeric = width == 0
            if is_numeric:
                numeric_records += 1
    return numeric_variables[numeric_records - 1] if is_numeric else None


def _in_portable_file(file: Path, numeric_variables: list[str]) -> str | None:
    """Programs write the records before the first variable in different orders."""
    with file.open("rb") as opened:
        header = b"".join(line.ljust(80) for line in opened.read(2000).splitlines()).decode("latin-1")
    date = _PORTABLE_DATE.search(header)
    position = date.end() if date else 0
    while record := _PORTABLE_RECORD.match(header, position):
        tag, number = record.groups()
        text_length = 0 if tag in "45" else int(number, 30)
        position = record.end() + text_length
        text = header[record.end() : position]
        if tag == _PORTABLE_WEIGHT_TAG and text in numeric_variables:
            return text
    return None

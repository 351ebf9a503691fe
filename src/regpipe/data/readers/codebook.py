"""The JSON codebook that gives an archive's CSV the labels, missing codes and decimal marks of the original file."""

import re
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.table import Metadata, RawColumn, RawTable
from regpipe.errors import refusal
from regpipe.names import quote

Codebook = dict[str, dict[str, Metadata]]  # by the name of the file, then of the column
_INERT = r"^'([=+\-@])"  # the apostrophe that keeps a spreadsheet from running the text


def encode_codebook(codebook: Codebook) -> bytes:
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(Codebook, config=ConfigDict(ser_json_inf_nan="strings")).dump_json(codebook, indent=1)


def with_codebook(table: RawTable, name: str, file: Path) -> RawTable:
    from pydantic import TypeAdapter, ValidationError

    try:
        entries = TypeAdapter(Codebook).validate_json(file.read_bytes()).get(name, {})
    except ValidationError:
        raise refusal(
            f"{quote(file.name)} is neither an archive's codebook.json nor a SAS catalogue.", "data", "codebook"
        ) from None

    def described(column: RawColumn) -> RawColumn:
        header = re.sub(_INERT, r"\1", column.name)
        if header not in entries or column.texts is None:
            return column
        texts = pc.replace_substring_regex(arrays.unpacked(column.texts), _INERT, r"\1")
        return RawColumn(header, texts=texts, metadata=entries[header])

    return replace(table, columns=list(map(described, table.columns)))

"""Putting the drawn figures in the place of the layout's stand-ins."""

import io
import struct
from collections.abc import Sequence
from pathlib import Path

import pikepdf


def write_pdf(path: Path, layout: bytes, figures: Sequence[bytes]) -> None:
    """Takes the figures as greyscale PNGs, in the document's order."""
    with pikepdf.open(io.BytesIO(layout)) as pdf:
        for item in pdf.objects:
            if isinstance(item, pikepdf.Stream) and item.get("/Subtype") == "/Image" and item.Height == 1:
                _fill(item, figures[int(item.Width) - 1])
        pdf.save(path, deterministic_id=True, stream_decode_level=pikepdf.StreamDecodeLevel.none)


def _fill(image: pikepdf.Stream, png: bytes) -> None:
    """A PDF can hold a PNG's compressed pixels as they are."""
    pixels, position = [], 8
    while position < len(png):
        length, kind = struct.unpack_from(">I4s", png, position)
        if kind == b"IDAT":
            pixels.append(png[position + 8 : position + 8 + length])
        position += length + 12
    image.Width, image.Height = struct.unpack_from(">II", png, 16)
    predictor = pikepdf.Dictionary(Predictor=15, Columns=image.Width)
    image.write(b"".join(pixels), filter=pikepdf.Name.FlateDecode, decode_parms=predictor)

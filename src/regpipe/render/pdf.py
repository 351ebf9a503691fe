"""Putting the drawn figures on the laid-out pages."""

import io
import zlib
from collections.abc import Mapping
from pathlib import Path

import pikepdf
from PIL import Image

from regpipe.render.gaps import Gap, PagesWithGaps


def write_pdf(path: Path, pages: PagesWithGaps, images: Mapping[str, bytes]) -> None:
    """`images` holds each figure's greyscale PNG under its key."""
    with pikepdf.open(io.BytesIO(pages.pdf)) as pdf:
        for number, (key, gap) in enumerate(pages.gaps.items(), 1):
            _place(pdf.pages[gap.page], _image(pdf, images[key]), pikepdf.Name(f"/Figure{number}"), gap)
        pdf.save(path, deterministic_id=True, stream_decode_level=pikepdf.StreamDecodeLevel.none)


def _image(pdf: pikepdf.Pdf, png: bytes) -> pikepdf.Stream:
    picture = Image.open(io.BytesIO(png))
    return pdf.make_stream(
        zlib.compress(picture.tobytes(), level=1),
        Type=pikepdf.Name.XObject,
        Subtype=pikepdf.Name.Image,
        Width=picture.width,
        Height=picture.height,
        ColorSpace=pikepdf.Name.DeviceGray,
        BitsPerComponent=8,
        Filter=pikepdf.Name.FlateDecode,
    )


def _place(page: pikepdf.Page, image: pikepdf.Stream, name: pikepdf.Name, gap: Gap) -> None:
    """The page's own drawing is bracketed, as it leaves its coordinates transformed."""
    page.add_resource(image, pikepdf.Name.XObject, name)
    page.contents_add(b"q\n", prepend=True)
    page.contents_add(f"\nQ q {gap.width:f} 0 0 {gap.height:f} {gap.left:f} {gap.bottom:f} cm {name} Do Q".encode())

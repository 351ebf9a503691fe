"""Receipts. Each job leaves one under its fingerprint, with the checksum of every file that it wrote."""

import hashlib
import json
import re
from pathlib import Path

import xxhash

from regpipe.resources import CACHE, RESULTS

RECEIPTS = CACHE / "receipts"
_RECEIPT_NAME = re.compile(r"(.+\.)?[0-9a-f]{20}\.json")

Listed = dict[Path, str]  # checksums, by the path from the study folder


def receipt_path(fingerprint: str) -> Path:
    return RECEIPTS / f"{fingerprint}.json"


def all_receipts(folder: Path) -> list[Path]:
    """In any folder of the cache, as the files that an earlier release wrote are regpipe's own too."""
    return sorted(path for path in (folder / CACHE).glob("*/*.json") if _RECEIPT_NAME.fullmatch(path.name))


def read_receipt(receipt: Path) -> Listed:
    """Nothing for a damaged receipt, and never a path outside the results folder."""
    try:
        listed = {Path(name): checksum for name, checksum in json.loads(receipt.read_bytes()).items()}
    except (FileNotFoundError, ValueError, AttributeError):
        return {}
    return {path: checksum for path, checksum in listed.items() if RESULTS in path.parents and ".." not in path.parts}


def write_receipt(receipt: Path, listed: Listed) -> None:
    receipt.write_text(json.dumps({path.as_posix(): checksum for path, checksum in listed.items()}))


def digest(file: Path) -> str:
    """Empty where there is no such file."""
    try:
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, xxhash.xxh3_128).hexdigest()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""

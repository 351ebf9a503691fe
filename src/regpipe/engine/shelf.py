"""Where the files of outdated jobs wait until a run succeeds, so that a slip that is mended costs no work.

The reports wait in results/outdated, where they can still be read.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

from regpipe.engine.places import HEADLINE_FILES, OUTDATED, is_stored, keep, move, remove_empty_parents
from regpipe.engine.receipts import digest, read_receipt, receipt_path, write_receipt
from regpipe.resources import CACHE

_SHELF = CACHE / "shelf"
_OUTDATED_RECEIPT = CACHE / "outdated.json"


def shelve(folder: Path, receipt: Path) -> None:
    """Takes a job's files out of the way. One that someone has changed is kept, and not shelved."""
    shelf = _SHELF / receipt.stem
    for number, (path, checksum) in enumerate(read_receipt(receipt).items()):
        if not (folder / path).is_file():
            continue
        if not is_stored(path) and digest(folder / path) != checksum:
            keep(folder, path)
        elif path in HEADLINE_FILES:
            _withdraw(folder, path, checksum)
        else:
            move(folder, path, shelf / str(number))
        remove_empty_parents(folder, path)
    move(folder, receipt.relative_to(folder), shelf / "receipt")


def restore(folder: Path, fingerprint: str) -> None:
    """Puts back what is shelved under this fingerprint, if anything. It is still to be checked against its receipt."""
    shelf = _SHELF / fingerprint
    if not (folder / shelf / "receipt").exists():
        return
    move(folder, shelf / "receipt", receipt_path(fingerprint))
    for number, (path, checksum) in enumerate(read_receipt(folder / receipt_path(fingerprint)).items()):
        source = OUTDATED / path.name if path in HEADLINE_FILES else shelf / str(number)
        is_intact = (folder / source).is_file() if is_stored(path) else digest(folder / source) == checksum
        if is_intact and not (folder / path).exists():
            move(folder, source, path)
            remove_empty_parents(folder, source)


def clear_shelf(folder: Path, formats: Sequence[str]) -> None:
    """An old report goes once its successor is there or none is wanted. An old archive waits for a new archive."""
    shutil.rmtree(folder / _SHELF, ignore_errors=True)
    for path in HEADLINE_FILES:
        is_dropped = path.stem == "report" and path.suffix[1:] not in formats
        if is_dropped or (folder / path).exists():
            _discard_outdated(folder, OUTDATED / path.name)


def _withdraw(folder: Path, path: Path, checksum: str) -> None:
    outdated = OUTDATED / path.name
    _discard_outdated(folder, outdated)
    write_receipt(folder / _OUTDATED_RECEIPT, read_receipt(folder / _OUTDATED_RECEIPT) | {outdated: checksum})
    move(folder, path, outdated)


def _discard_outdated(folder: Path, path: Path) -> None:
    """Someone may have gone on editing a report after it was withdrawn."""
    checksum = digest(folder / path)
    if not checksum:
        return
    if checksum == read_receipt(folder / _OUTDATED_RECEIPT).get(path):
        (folder / path).unlink()
    else:
        keep(folder, path)
    remove_empty_parents(folder, path)

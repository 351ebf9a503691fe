"""A job's files, which appear whole or not at all, and replace nothing that someone else wrote."""

import os
from collections.abc import Iterable
from pathlib import Path

from regpipe.engine.places import PARTIAL, is_stored, keep, move
from regpipe.engine.receipts import digest, read_receipt, receipt_path, write_receipt


class Outputs:
    """They stay under other names until `commit`."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._folder = folder
        self._fingerprint = fingerprint
        self._partial: dict[Path, Path] = {}
        (folder / PARTIAL).mkdir(parents=True, exist_ok=True)

    def path_for(self, final: Path) -> Path:
        name = f"{self._fingerprint}-{os.getpid()}-{len(self._partial)}.part"
        return self._folder / self._partial.setdefault(final, PARTIAL / name)

    def commit(self) -> None:
        """The receipt goes first, so that no file is ever there without one."""
        written = {final: digest(self._folder / partial) for final, partial in self._partial.items()}
        receipt = receipt_path(self._fingerprint)
        before = read_receipt(self._folder / receipt)  # of a job that is forced to run again
        write_receipt(self.path_for(receipt), written)
        move(self._folder, self._partial[receipt], receipt)
        for final, checksum in written.items():
            if not is_stored(final) and digest(self._folder / final) not in ("", checksum, before.get(final)):
                keep(self._folder, final)
            move(self._folder, self._partial[final], final)

    def discard(self) -> None:
        for partial in self._partial.values():
            (self._folder / partial).unlink(missing_ok=True)


def rescue(folder: Path, fingerprint: str, published: Iterable[Path]) -> None:
    """Snakemake deletes the outputs of a job that fails, and someone may have saved a file there meanwhile."""
    listed = read_receipt(folder / receipt_path(fingerprint))
    for path in published:
        if digest(folder / path) not in ("", listed.get(path)):
            keep(folder, path)

"""The results folder: files appear whole or not at all, and only what regpipe made is ever deleted.

Each job leaves a receipt with the checksum of every file that it wrote.
"""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

import xxhash

from regpipe.resources import RESULTS
from regpipe.workflow.plan import CACHE, Job, Plan

PARTIAL = CACHE / "partial"
OUTDATED = RESULTS / "outdated"
KEPT = RESULTS / "kept"
HEADLINE_FILES = [
    RESULTS / name for name in ("report.pdf", "report.html", "report.docx", "results.json", "archive.zip")
]
_CACHE_SUFFIXES = (".pkl", ".json", ".log", ".part")


def _digest(file: Path) -> str | None:
    try:
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, xxhash.xxh3_128).hexdigest()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


class Outputs:
    """The files of one job, which stay under other names until `commit`."""

    def __init__(self, folder: Path, job: Job) -> None:
        self._folder, self._job = folder, job
        self._partial: dict[Path, Path] = {}
        (folder / PARTIAL).mkdir(parents=True, exist_ok=True)

    def path_for(self, final: Path) -> Path:
        name = f"{self._job.key}-{os.getpid()}-{len(self._partial)}.part"
        return self._partial.setdefault(final, self._folder / PARTIAL / name)

    def commit(self) -> None:
        """The receipt goes first, so that no file is ever there without one."""
        digests = {final: _digest(partial) for final, partial in self._partial.items()}
        receipt = self._job.path.with_suffix(".json")
        self.path_for(receipt).write_text(json.dumps({final.as_posix(): own for final, own in digests.items()}))
        for final in (receipt, *digests):
            target = self._folder / final
            if CACHE not in final.parents and _digest(target) not in (None, digests[final]):
                _keep(self._folder, final)
            target.parent.mkdir(parents=True, exist_ok=True)
            self._partial[final].replace(target)

    def discard(self) -> None:
        for partial in self._partial.values():
            partial.unlink(missing_ok=True)


def _keep(folder: Path, file: Path) -> Path:
    """Moves aside a file that someone else made or changed, such as a report.docx with a coauthor's edits."""
    inside = KEPT / file.relative_to(RESULTS)
    kept = next(path for n in count(1) if not (folder / (path := inside.with_stem(f"{inside.stem}-{n}"))).exists())
    (folder / kept).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).rename(folder / kept)
    return kept


def _listed(receipt: Path) -> dict[Path, str]:
    """Nothing for a damaged receipt, and never a path outside the results folder."""
    try:
        listed = {Path(name): digest for name, digest in json.loads(receipt.read_bytes()).items()}
    except (ValueError, AttributeError):
        return {}
    return {path: digest for path, digest in listed.items() if RESULTS in path.parents and ".." not in path.parts}


def sweep(folder: Path, plan: Plan | None) -> list[Path]:
    """Clears away whatever is out of date or damaged, so that Snakemake makes it again. Gives what it moved aside.

    Without a plan, as when the study file has a fault, only the reports are withdrawn.
    """
    current, kept = set[Path](), []
    for receipt in sorted((folder / CACHE).glob("*/*.json")):
        listed, stored = _listed(receipt), receipt.relative_to(folder).with_suffix(".pkl")
        if plan is None and not listed.keys() & set(HEADLINE_FILES):
            continue
        is_wanted = plan is not None and stored.as_posix() in plan.jobs and stored in listed
        found = {path: _digest(folder / path) for path in listed if is_wanted or path != stored}
        if is_wanted and found == listed:
            current |= {*listed, *(stored.with_suffix(suffix) for suffix in _CACHE_SUFFIXES)}
            continue
        for path, digest in found.items():
            if digest == listed[path]:
                _withdraw(folder, path)
            elif digest and path != stored:
                kept.append(_keep(folder, path))
        (folder / stored).unlink(missing_ok=True)
        receipt.unlink()
    kept += [_keep(folder, path) for path in HEADLINE_FILES if path not in current and (folder / path).is_file()]
    for file in (folder / CACHE).glob("*/*") if plan else ():
        if file.suffix in _CACHE_SUFFIXES and file.relative_to(folder) not in current:
            shutil.rmtree(file) if file.is_dir() else file.unlink()
    return kept


def _withdraw(folder: Path, path: Path) -> None:
    if path in HEADLINE_FILES:
        (folder / OUTDATED).mkdir(exist_ok=True)
        (folder / path).replace(folder / OUTDATED / path.name)
        return
    (folder / path).unlink()
    with suppress(OSError):  # stops at the first folder that still holds something
        for parent in takewhile(lambda parent: parent != RESULTS, path.parents):
            (folder / parent).rmdir()


def clear_outdated(folder: Path, plan: Plan) -> None:
    """An old report goes once its successor is there or none is wanted. An old archive waits for a new archive."""
    dropped = {f"report.{kind}" for kind in ("pdf", "html", "docx") if kind not in plan.study.formats}
    for path in HEADLINE_FILES:
        if (folder / path).exists() or path.name in dropped:
            (folder / OUTDATED / path.name).unlink(missing_ok=True)
    with suppress(OSError):
        (folder / OUTDATED).rmdir()

"""The results folder: files appear whole or not at all, and only what regpipe made is ever deleted.

Each job leaves a receipt with the checksum of every file that it wrote.
"""

import hashlib
import json
import os
import re
import shutil
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

import xxhash

from regpipe.engine.plan import CACHE, Job, Plan
from regpipe.resources import RESULTS, files_under

PARTIAL = CACHE / "partial"
OUTDATED = RESULTS / "outdated"
KEPT = RESULTS / "kept"
_HEADLINE_OF_RULE = {kind: RESULTS / f"report.{kind}" for kind in ("pdf", "html", "docx")}
_HEADLINE_OF_RULE |= {"results": RESULTS / "results.json", "archive": RESULTS / "archive.zip"}
HEADLINE_FILES = list(_HEADLINE_OF_RULE.values())
_OUTDATED_RECEIPT = CACHE / "outdated.json"
_CACHE_SUFFIXES = (".pkl", ".json", ".log", ".part")
_CACHED_NAME = re.compile(r"(.+\.)?[0-9a-f]{20}\.(pkl|json|log)|.+\.part")
# Under the results folder.
_OWN_PLACE = re.compile(
    r"(outdated/)?(report\.(pdf|html|docx)|results\.json|archive\.zip)|summary\.txt|archive-contents\.txt"
    r"|models/.+/((cases|scored|predictions)\.csv|tables/[^/]+\.csv|figures/[^/]+\.(png|svg|pdf))"
)


def is_own_place(folder: Path, file: Path) -> bool:
    """Whether regpipe may itself write there."""
    results, file = (folder / RESULTS).resolve(), file.resolve()
    if not file.is_relative_to(results):
        return False
    inside = file.relative_to(results)
    return inside.parts[0] == CACHE.name or bool(_OWN_PLACE.fullmatch(inside.as_posix()))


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
        before = _listed(self._folder / receipt)  # of a job that is forced to run again
        self.path_for(receipt).write_text(json.dumps({final.as_posix(): own for final, own in digests.items()}))
        for final in (receipt, *digests):
            target = self._folder / final
            if CACHE not in final.parents and _digest(target) not in (None, digests[final], before.get(final)):
                _keep(self._folder, final)
            target.parent.mkdir(parents=True, exist_ok=True)
            self._partial[final].replace(target)

    def discard(self) -> None:
        for partial in self._partial.values():
            partial.unlink(missing_ok=True)


def _keep(folder: Path, file: Path) -> None:
    """Moves aside a file that someone else made or changed, such as a report.docx with a coauthor's edits."""
    inside = KEPT / file.relative_to(RESULTS)
    kept = next(path for n in count(1) if not (folder / (path := inside.with_stem(f"{inside.stem}-{n}"))).exists())
    (folder / kept).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).rename(folder / kept)


def _listed(receipt: Path) -> dict[Path, str]:
    """Nothing for a damaged receipt, and never a path outside the results folder."""
    try:
        listed = {Path(name): digest for name, digest in json.loads(receipt.read_bytes()).items()}
    except (FileNotFoundError, ValueError, AttributeError):
        return {}
    return {path: digest for path, digest in listed.items() if RESULTS in path.parents and ".." not in path.parts}


def kept_files(folder: Path) -> set[Path]:
    return {file.relative_to(folder) for file in files_under(folder / KEPT)}


def sweep(folder: Path, plan: Plan | None) -> None:
    """Clears away whatever is out of date or damaged, so that Snakemake makes it again.

    Without a plan, as when the study file has a fault, only the reports are withdrawn.
    """
    current = set[Path]()
    for receipt in sorted(filter(_is_cached, (folder / CACHE).glob("*/*.json"))):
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
                _withdraw(folder, path, listed[path])
            elif digest and path != stored:
                _keep(folder, path)
        (folder / stored).unlink(missing_ok=True)
        receipt.unlink()
    for path in HEADLINE_FILES:
        if path not in current and (folder / path).is_file():
            _keep(folder, path)
    for file in filter(_is_cached, (folder / CACHE).glob("*/*")) if plan else ():
        if file.relative_to(folder) not in current:
            shutil.rmtree(file) if file.is_dir() else file.unlink()


def _is_cached(file: Path) -> bool:
    return bool(_CACHED_NAME.fullmatch(file.name))


def _withdraw(folder: Path, path: Path, digest: str) -> None:
    if path not in HEADLINE_FILES:
        (folder / path).unlink()
        _remove_empty_parents(folder, path)
        return
    outdated = OUTDATED / path.name
    _discard_outdated(folder, outdated)
    listed = _listed(folder / _OUTDATED_RECEIPT) | {outdated: digest}
    (folder / _OUTDATED_RECEIPT).write_text(json.dumps({own.as_posix(): value for own, value in listed.items()}))
    (folder / OUTDATED).mkdir(exist_ok=True)
    (folder / path).replace(folder / outdated)


def _discard_outdated(folder: Path, path: Path) -> None:
    """Someone may have gone on editing a report after it was withdrawn."""
    if (digest := _digest(folder / path)) is None:
        return
    if digest == _listed(folder / _OUTDATED_RECEIPT).get(path):
        (folder / path).unlink()
    else:
        _keep(folder, path)
    _remove_empty_parents(folder, path)


def _remove_empty_parents(folder: Path, path: Path) -> None:
    with suppress(OSError):  # stops at the first folder that still holds something
        for parent in takewhile(lambda parent: parent != RESULTS, path.parents):
            (folder / parent).rmdir()


def rescue(folder: Path, job: Job) -> None:
    """Snakemake deletes the outputs of a job that fails, and someone may have saved a report there meanwhile."""
    path = _HEADLINE_OF_RULE.get(job.rule)
    if path and _digest(folder / path) not in (None, _listed(folder / job.path.with_suffix(".json")).get(path)):
        _keep(folder, path)


def clear_outdated(folder: Path, plan: Plan) -> None:
    """An old report goes once its successor is there or none is wanted. An old archive waits for a new archive."""
    dropped = {f"report.{kind}" for kind in ("pdf", "html", "docx") if kind not in plan.study.formats}
    for path in HEADLINE_FILES:
        if (folder / path).exists() or path.name in dropped:
            _discard_outdated(folder, OUTDATED / path.name)


def set_aside_strays(folder: Path) -> None:
    """Files where regpipe writes, but that no receipt lists: left from a cache that was deleted, or someone's own."""
    listed = {path for receipt in (folder / CACHE).glob("*/*.json") for path in _listed(receipt)}
    for file in [*files_under(folder / RESULTS / "models"), *(folder / RESULTS).glob("*.txt")]:
        path = file.relative_to(folder)
        if path not in listed and _OWN_PLACE.fullmatch(path.relative_to(RESULTS).as_posix()):
            _keep(folder, path)
            _remove_empty_parents(folder, path)

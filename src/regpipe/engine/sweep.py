"""Making the results folder agree with a plan, so that Snakemake makes just what is missing."""

import shutil
from pathlib import Path

from regpipe.engine.places import HEADLINE_FILES, PARTIAL, is_publishing_place, is_stored, keep, remove_empty_parents
from regpipe.engine.plan import Job, Plan
from regpipe.engine.receipts import all_receipts, digest, read_receipt, receipt_path
from regpipe.engine.shelf import restore, shelve
from regpipe.resources import CACHE, RESULTS, files_under


def sweep(folder: Path, plan: Plan) -> set[Job]:
    """Afterwards a job's files are all there, whole and current, or none is. Gives the jobs whose files are."""
    _remove_partial_files(folder)
    wanted = {folder / receipt_path(job.fingerprint) for job in plan.jobs}
    for receipt in all_receipts(folder):
        if receipt not in wanted:
            shelve(folder, receipt)
    done = set()
    for job in plan.jobs:
        if not (folder / receipt_path(job.fingerprint)).exists():
            restore(folder, job.fingerprint)
        if is_done(folder, job):
            done.add(job)
        else:
            _clear_the_way(folder, job)
    return done


def is_done(folder: Path, job: Job) -> bool:
    listed = read_receipt(folder / receipt_path(job.fingerprint))
    if not listed.keys() >= set(job.outputs.values()):
        return False
    return all(digest(folder / path) == checksum for path, checksum in listed.items())


def withdraw_reports(folder: Path) -> None:
    """For a study that cannot be planned, whose last reports must not pass for current."""
    for receipt in all_receipts(folder):
        if read_receipt(receipt).keys() & set(HEADLINE_FILES):
            shelve(folder, receipt)
    for path in HEADLINE_FILES:
        if (folder / path).is_file():
            keep(folder, path)


def remove_leftovers(folder: Path, plan: Plan) -> None:
    """Of jobs that the study no longer has."""
    current = {path for job in plan.jobs for path in (job.log, *job.outputs.values())}
    for file in files_under(folder / CACHE):
        path = file.relative_to(folder)
        if path.suffix in (".pkl", ".log") and path not in current:
            file.unlink()
            remove_empty_parents(folder, path)


def set_aside_strays(folder: Path) -> None:
    """Files where regpipe writes, but that no receipt lists: left from a cache that was deleted, or someone's own."""
    listed = {path for receipt in all_receipts(folder) for path in read_receipt(receipt)}
    for file in files_under(folder / RESULTS / "models"):
        path = file.relative_to(folder)
        if path not in listed and is_publishing_place(path):
            keep(folder, path)
            remove_empty_parents(folder, path)


def _clear_the_way(folder: Path, job: Job) -> None:
    """Snakemake would take any file in an output's place for that output."""
    receipt = folder / receipt_path(job.fingerprint)
    if receipt.exists():
        shelve(folder, receipt)
    for path in job.outputs.values():
        if is_stored(path):
            (folder / path).unlink(missing_ok=True)
        elif (folder / path).is_file():
            keep(folder, path)


def _remove_partial_files(folder: Path) -> None:
    for partial in (folder / PARTIAL).glob("*.part"):
        if partial.is_dir():
            shutil.rmtree(partial)
        else:
            partial.unlink()

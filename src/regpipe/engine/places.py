"""Where regpipe writes in the results folder, and moving aside what someone else put there."""

import re
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

from regpipe.resources import CACHE, RESULTS, files_under

PARTIAL = CACHE / "partial"
KEPT = RESULTS / "kept"
OUTDATED = RESULTS / "outdated"
HEADLINE_FILES = [
    RESULTS / name for name in ("report.pdf", "report.html", "report.docx", "results.json", "archive.zip")
]
# Under the results folder.
_PUBLISHED = re.compile(
    r"(outdated/)?(report\.(pdf|html|docx)|results\.json|archive\.zip)|summary\.txt|archive-contents\.txt"
    r"|models/.+/((cases|scored|predictions)\.csv|tables/[^/]+\.csv|figures/[^/]+\.(png|svg|pdf))"
)


def is_stored(path: Path) -> bool:
    return CACHE in path.parents


def is_publishing_place(path: Path) -> bool:
    return bool(_PUBLISHED.fullmatch(path.relative_to(RESULTS).as_posix()))


def regpipe_writes_to(folder: Path, file: Path) -> bool:
    results = (folder / RESULTS).resolve()
    file = file.resolve()
    if not file.is_relative_to(results):
        return False
    path = RESULTS / file.relative_to(results)
    return is_stored(path) or is_publishing_place(path)


def move(folder: Path, source: Path, target: Path) -> None:
    (folder / target).parent.mkdir(parents=True, exist_ok=True)
    (folder / source).replace(folder / target)


def keep(folder: Path, path: Path) -> None:
    """Moves aside a file that someone else made or changed, such as a report.docx with a coauthor's edits."""
    inside = KEPT / path.relative_to(RESULTS)
    numbered = (inside.with_stem(f"{inside.stem}-{number}") for number in count(1))
    move(folder, path, next(kept for kept in numbered if not (folder / kept).exists()))


def kept_files(folder: Path) -> set[Path]:
    return {file.relative_to(folder) for file in files_under(folder / KEPT)}


def remove_empty_parents(folder: Path, path: Path) -> None:
    with suppress(OSError):  # stops at the first folder that still holds something
        for parent in takewhile(lambda parent: parent != RESULTS, path.parents):
            (folder / parent).rmdir()

"""Verifying an archive. Only its study file and data are unpacked; its code and templates are never run."""

import hashlib
import json
import platform
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from regpipe import limits
from regpipe.archive.compare import P_TOLERANCE, TOLERANCE, Comparison
from regpipe.archive.layout import CHECKSUMS, FORMAT, MANIFEST, RESULTS_FILE, is_inside, is_place_for_data
from regpipe.archive.rerun import rerun
from regpipe.archive.software import installed_versions
from regpipe.errors import RegpipeError, StudyError
from regpipe.names import quote
from regpipe.resources import STUDY_FILE
from regpipe.study.files import checksum, named_files
from regpipe.study.load import load_study

_MOST_LISTED = 200


class VerificationError(RegpipeError):
    def __init__(self, finding: str, details: Iterable[str] = ()) -> None:
        lines = list(details)
        more = [f"and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []
        super().__init__("\n  ".join([f"NOT VERIFIED: {finding}", *lines[:_MOST_LISTED], *more]))


def verify_archive(path: Path, data: Iterable[Path] = ()) -> str:
    """Gives the finding if the archive verifies, and raises it otherwise."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        try:
            with zipfile.ZipFile(path) as archive:
                files = _check_checksums(archive)
                manifest, archived = (json.loads(archive.read(member)) for member in (MANIFEST, RESULTS_FILE))
                if manifest["format"] > FORMAT:
                    raise VerificationError("the archive is of a later format. Install a later regpipe.")
                _unpack_study(archive, scratch, manifest, {checksum(file): file for file in data})
                versions, archived_version = dict(manifest["versions"]), archived.pop("software")["regpipe"]
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
            raise VerificationError(f"the archive is damaged or is no ZIP file ({error}).") from None
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise VerificationError(f"this is not a whole regpipe archive ({error}).") from None
        rerun(scratch, RESULTS_FILE)
        fresh = json.loads((scratch / RESULTS_FILE).read_bytes())
    comparison = Comparison(strict=archived_version == fresh.pop("software")["regpipe"])
    differences = list(comparison.differences(archived, fresh))
    here = {"python": platform.python_version()} | installed_versions()
    changed = [
        f"Version differs: {name} was {version} and is {here.get(name, 'not installed')}"
        for name, version in versions.items()
        if here.get(name) != version
    ]
    if differences:
        raise VerificationError(f"the rerun differs in {len(differences):,} places.", changed + differences)
    return "\n".join(
        [
            *changed,
            f"Verified: {files:,} files match their checksums, and a rerun gives the same {comparison.numbers:,} "
            f"numbers, to a relative tolerance of {TOLERANCE:g} ({P_TOLERANCE:g} for p values).",
        ]
    )


def _check_checksums(archive: zipfile.ZipFile) -> int:
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > limits.ARCHIVE_FILES or sum(m.file_size for m in members) > limits.ARCHIVE_UNPACKED_BYTES:
        raise VerificationError("the archive unpacks to more files or bytes than regpipe's limits allow.")
    listed = {line[66:]: line[:64] for line in archive.read(CHECKSUMS).decode().splitlines()}
    names = Counter(member.filename for member in members)
    faults = [f"{quote(name)} is missing" for name in listed if name not in names]
    for member in members:
        name = member.filename
        if not is_inside(name) or names[name] > 1:
            faults.append(f"{quote(name)} is not a safe name, or occurs twice")
        elif name not in listed:
            faults += [] if name == CHECKSUMS else [f"{quote(name)} has no checksum"]
        else:
            with archive.open(member) as content:
                if hashlib.file_digest(content, "sha256").hexdigest() != listed[name]:  # type: ignore[call-overload]
                    faults.append(f"{quote(name)} does not match its checksum")
    if faults:
        raise VerificationError("the files are not those that were archived.", faults)
    return len(listed)


def _unpack_study(archive: zipfile.ZipFile, scratch: Path, manifest: dict[str, Any], given: dict[str, Path]) -> None:
    archive.extract(STUDY_FILE.as_posix(), scratch)
    try:
        paths = set(named_files(load_study(scratch).study).values())
    except StudyError as error:
        raise VerificationError("the archive's study file cannot be read.", str(error).splitlines()) from None
    if strangers := [file.name for digest, file in given.items() if digest not in manifest["originals"].values()]:
        raise VerificationError(f"{quote(strangers[0])} does not match the checksum of the original data.")
    for path in sorted(paths):
        if not is_place_for_data(path):
            raise VerificationError(f"its study file points to {quote(path)}, which is no place for data.")
        if manifest["data"] != "none":
            archive.extract(path, scratch)
        elif original := given.get(manifest["originals"][path]):
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, scratch / path)
        else:
            digest = manifest["originals"][path]
            raise VerificationError(f"the archive holds no data. Add --data FILE, for the file with SHA-256 {digest}.")

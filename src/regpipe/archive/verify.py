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
from contextlib import ExitStack
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from regpipe import __version__, limits
from regpipe.analysis.checking import check_study
from regpipe.archive.compare import P_TOLERANCE, TOLERANCE, Comparison
from regpipe.archive.documents import Documents
from regpipe.archive.paths import CHECKSUMS, FORMAT, MANIFEST, RESULTS_FILE, is_inside, is_place_for_data
from regpipe.archive.releases import EARLIER_RELEASES, Release, is_verdict
from regpipe.archive.rerun import rerun
from regpipe.archive.software import installed_versions
from regpipe.errors import RegpipeError, StudyError
from regpipe.names import quote, tidy
from regpipe.resources import RESULTS, STUDY_FILE, TEMPLATES, code_files, files_under
from regpipe.study.files import checksum, named_files, write_study_file
from regpipe.study.load import load_study

_MOST_LISTED = 200
_DRAWING = ("matplotlib", "pillow", "numpy", "scipy")


class VerificationError(RegpipeError):
    def __init__(self, finding: str, details: Iterable[str] = ()) -> None:
        lines = list(details)
        listed = lines[:_MOST_LISTED]
        if len(lines) > _MOST_LISTED:
            listed.append(f"and {len(lines) - _MOST_LISTED:,} more")
        super().__init__("\n  ".join([f"NOT VERIFIED: {finding}", *listed]))


def verify_archive(path: Path, data: Iterable[Path] = ()) -> str:
    """Gives the finding if the archive verifies, and raises it otherwise."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as opened:
        scratch = Path(name)
        try:
            archive = opened.enter_context(zipfile.ZipFile(path))
            checksums = _check_checksums(archive)
            manifest = json.loads(archive.read(MANIFEST))
            archived = json.loads(archive.read(RESULTS_FILE))
            if manifest["format"] > FORMAT:
                raise VerificationError("the archive is of a later format. Install a later regpipe.")
            _unpack_study(archive, scratch, manifest, {checksum(file): file for file in data})
            versions = dict(manifest["versions"])
            software = archived.pop("software")
            earlier = EARLIER_RELEASES.get(software["regpipe"])
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
            raise VerificationError(f"the archive is damaged or is no ZIP file ({error}).") from None
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise VerificationError(f"this is not a whole regpipe archive ({error}).") from None
        remarks = _changed_versions(versions)
        if earlier:
            remarks += _as_it_would_be_today(scratch, archived)
        unmade = _rerun_all(scratch, earlier)
        numbers = _compare_results(archived, _results(scratch), earlier, remarks)
        made = [name for name in checksums if name.startswith("results/") and name not in (RESULTS_FILE, *unmade)]
        documents = Documents(
            archived={name: partial(archive.read, name) for name in made},
            fresh=_files_made(scratch),
            results=archived,
            versions={*map(str, versions.values()), *_versions_here().values()},
            has_same_libraries=all(_versions_here().get(name) == versions.get(name) for name in _DRAWING),
        )
        finding = _compare_documents(documents, checksums, remarks)
    remarks += [f"Not compared: {name}, as this computer lacks the Pango library." for name in unmade]
    return "\n".join(
        [
            *remarks,
            f"Verified: {len(checksums):,} files match their checksums, and a rerun gives the same {numbers:,} "
            f"numbers, to a relative tolerance of {TOLERANCE:g} ({P_TOLERANCE:g} for p values). {finding}",
        ]
    )


@cache
def _versions_here() -> dict[str, str]:
    return {"python": platform.python_version()} | installed_versions()


def _changed_versions(versions: dict[str, str]) -> list[str]:
    here = _versions_here()
    return [
        f"Version differs: {name} was {version} and is {here.get(name, 'not installed')}"
        for name, version in versions.items()
        if here.get(name) != version
    ]


def _results(scratch: Path) -> dict[str, Any]:
    results = json.loads((scratch / RESULTS_FILE).read_bytes())
    return {key: value for key, value in results.items() if key != "software"}


def _files_made(scratch: Path) -> dict[str, Path]:
    files = {file.relative_to(scratch).as_posix(): file for file in files_under(scratch / RESULTS)}
    return {name: file for name, file in files.items() if "/.cache/" not in name and name != RESULTS_FILE}


def _rerun_all(scratch: Path, earlier: Release | None) -> list[str]:
    """Gives the reports that this computer cannot make."""
    study = load_study(scratch).study
    keys = earlier.migrate(study) if earlier else study.model_dump(mode="json", exclude_unset=True)
    lacks_pango = "pdf" in study.formats and not _can_make_pdfs()
    if lacks_pango:
        keys["formats"] = [kind for kind in study.formats if kind != "pdf"]
    if earlier or lacks_pango:
        write_study_file(scratch, keys)
    rerun(scratch)
    return ["results/report.pdf"] if lacks_pango else []


def _can_make_pdfs() -> bool:
    try:
        import_module("regpipe.render.pages")
    except RegpipeError:
        return False
    return True


def _as_it_would_be_today(scratch: Path, archived: dict[str, Any]) -> list[str]:
    """An old archive can be true to its release, and still hold a fault that this one mends."""
    try:
        rerun(scratch, RESULTS_FILE)
    except RegpipeError:
        return [f"Corrected since: regpipe {__version__} would stop at this study, at {at}" for at in _stops(scratch)]
    found = Comparison(numbers_only=True).differences(archived.get("models"), _results(scratch)["models"], ("models",))
    changed = [difference for difference in found if not (is_verdict(difference.path) or difference.is_new)]
    if not changed:
        return []
    return [f"Corrected since: regpipe {__version__} would change {len(changed):,} results. For one, {changed[0]}"]


def _stops(scratch: Path) -> list[str]:
    """Each problem of a study, on one line."""
    try:
        check_study(scratch)
    except StudyError as error:
        return [tidy(f"line {stop.line}: {stop.message}" if stop.line else stop.message) for stop in error.problems]
    return []


def _compare_results(archived: Any, fresh: Any, earlier: Release | None, remarks: list[str]) -> int:
    """Gives the count of numbers compared, and adds the verdicts that have since been corrected to the remarks."""
    comparison = Comparison()
    differences = list(comparison.differences(archived, fresh))
    if earlier:
        corrected = [found for found in differences if is_verdict(found.path) and not found.is_new]
        remarks += [f"Verdict corrected since: {verdict}" for verdict in corrected[:_MOST_LISTED]]
        differences = [found for found in differences if not is_verdict(found.path)]
        differences = [found for found in differences if not (found.is_new and earlier.lacks(found.path))]
    if differences:
        details = [*remarks, *map(str, differences)]
        raise VerificationError(f"the rerun differs in {len(differences):,} places.", details)
    return comparison.numbers


def _compare_documents(documents: Documents, checksums: dict[str, str], remarks: list[str]) -> str:
    is_same_code = all(checksums.get(f"software/{name}") == checksum(file) for name, file in code_files().items())
    has_templates = any(name.startswith(f"{TEMPLATES.as_posix()}/") for name in checksums)
    if is_same_code and not has_templates:
        findings = documents.word_for_word()
        finding = "Its reports, tables and figures are those of the rerun."
    else:
        findings = documents.number_by_number(has_templates=has_templates)
        why = "has templates of its own, which were not run" if has_templates else "is of another regpipe"
        finding = f"The archive {why}, so of its reports the numbers were checked, but not the words or figures."
    if findings.faults:
        raise VerificationError("its reports, tables or figures are not those of a rerun.", remarks + findings.faults)
    remarks += [f"Not confirmed: {doubt}" for doubt in findings.doubts[:_MOST_LISTED]]
    return finding


def _check_checksums(archive: zipfile.ZipFile) -> dict[str, str]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    unpacked_bytes = sum(member.file_size for member in members)
    if len(members) > limits.ARCHIVE_FILES or unpacked_bytes > limits.ARCHIVE_UNPACKED_BYTES:
        raise VerificationError("the archive unpacks to more files or bytes than regpipe's limits allow.")
    listed = {line[66:]: line[:64] for line in archive.read(CHECKSUMS).decode().splitlines()}
    names = Counter(member.filename for member in members)
    faults = [f"{quote(name)} is missing" for name in listed if name not in names]
    for member in members:
        name = member.filename
        if not is_inside(name) or names[name] > 1:
            faults.append(f"{quote(name)} is not a safe name, or occurs twice")
        elif name in listed:
            with archive.open(member) as content:
                digest = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
            if digest != listed[name]:
                faults.append(f"{quote(name)} does not match its checksum")
        elif name != CHECKSUMS:
            faults.append(f"{quote(name)} has no checksum")
    if faults:
        raise VerificationError("the files are not those that were archived.", faults)
    return listed


def _unpack_study(archive: zipfile.ZipFile, scratch: Path, manifest: dict[str, Any], given: dict[str, Path]) -> None:
    archive.extract(STUDY_FILE.as_posix(), scratch)
    try:
        paths = set(named_files(load_study(scratch).study).values())
    except StudyError as error:
        raise VerificationError("the archive's study file cannot be read.", str(error).splitlines()) from None
    strangers = [file.name for digest, file in given.items() if digest not in manifest["originals"].values()]
    if strangers:
        raise VerificationError(f"{quote(strangers[0])} does not match the checksum of the original data.")
    for path in sorted(paths):
        if not is_place_for_data(path):
            raise VerificationError(f"its study file points to {quote(path)}, which is no place for data.")
        if manifest["data"] != "none":
            archive.extract(path, scratch)
            continue
        digest = manifest["originals"][path]
        if digest not in given:
            raise VerificationError(f"the archive holds no data. Add --data FILE, for the file with SHA-256 {digest}.")
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(given[digest], scratch / path)

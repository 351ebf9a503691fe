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
from regpipe.archive.compare import P_TOLERANCE, TOLERANCE, Comparison
from regpipe.archive.documents import Documents
from regpipe.archive.paths import CHECKSUMS, FORMAT, MANIFEST, RESULTS_FILE, is_inside, is_place_for_data
from regpipe.archive.releases import EARLIER_RELEASES, Release, is_verdict
from regpipe.archive.rerun import rerun
from regpipe.archive.software import installed_versions
from regpipe.errors import RegpipeError, StudyError
from regpipe.names import quote
from regpipe.resources import RESULTS, STUDY_FILE, TEMPLATES, code_files, files_under
from regpipe.study.files import checksum, named_files, write_study_file
from regpipe.study.load import load_study

_MOST_LISTED = 200
_DRAWING = ("matplotlib", "pillow", "numpy", "scipy")


class VerificationError(RegpipeError):
    def __init__(self, finding: str, details: Iterable[str] = ()) -> None:
        lines = list(details)
        more = [f"and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []
        super().__init__("\n  ".join([f"NOT VERIFIED: {finding}", *lines[:_MOST_LISTED], *more]))


def verify_archive(path: Path, data: Iterable[Path] = ()) -> str:
    """Gives the finding if the archive verifies, and raises it otherwise."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as opened:
        scratch = Path(name)
        try:
            archive = opened.enter_context(zipfile.ZipFile(path))
            checksums = _check_checksums(archive)
            manifest, archived = (json.loads(archive.read(member)) for member in (MANIFEST, RESULTS_FILE))
            if manifest["format"] > FORMAT:
                raise VerificationError("the archive is of a later format. Install a later regpipe.")
            _unpack_study(archive, scratch, manifest, {checksum(file): file for file in data})
            versions, release = dict(manifest["versions"]), archived.pop("software")["regpipe"]
            earlier = EARLIER_RELEASES.get(release)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
            raise VerificationError(f"the archive is damaged or is no ZIP file ({error}).") from None
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise VerificationError(f"this is not a whole regpipe archive ({error}).") from None
        remarks = _changed_versions(versions)
        remarks += _as_it_would_be_today(scratch, archived) if earlier else []
        unmade = _rerun_all(scratch, earlier)
        numbers = _compare_results(archived, _results(scratch), earlier, remarks)
        made = [name for name in checksums if name.startswith("results/") and name not in (RESULTS_FILE, *unmade)]
        documents = Documents(
            {name: partial(archive.read, name) for name in made},
            _files_made(scratch),
            archived,
            {*map(str, versions.values()), *_versions_here().values()},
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
    return ["results/report.pdf"] * lacks_pango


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
    except RegpipeError as error:
        problems = str(error).partition("to mend.")[2].split("\n\n")
        said = [" ".join(problem.split()[1:]) for problem in problems if problem.strip()]
        return [f"Corrected since: regpipe {__version__} would stop at this study, at {problem}" for problem in said]
    found = Comparison(numbers_only=True).differences(archived.get("models"), _results(scratch)["models"], ("models",))
    changed = [own for own in found if not (is_verdict(own.path) or own.is_new)]
    if not changed:
        return []
    return [f"Corrected since: regpipe {__version__} would change {len(changed):,} results. For one, {changed[0]}"]


def _compare_results(archived: Any, fresh: Any, earlier: Release | None, remarks: list[str]) -> int:
    """Gives the count of numbers compared, and adds the verdicts that have since been corrected to the remarks."""
    comparison = Comparison()
    differences = list(comparison.differences(archived, fresh))
    if earlier:
        corrected = [own for own in differences if is_verdict(own.path) and not own.is_new]
        remarks += [f"Verdict corrected since: {own}" for own in corrected[:_MOST_LISTED]]
        differences = [own for own in differences if not is_verdict(own.path)]
        differences = [own for own in differences if not (own.is_new and earlier.lacks(own.path))]
    if differences:
        details = [*remarks, *map(str, differences)]
        raise VerificationError(f"the rerun differs in {len(differences):,} places.", details)
    return comparison.numbers


def _compare_documents(documents: Documents, checksums: dict[str, str], remarks: list[str]) -> str:
    is_same_code = all(checksums.get(f"software/{name}") == checksum(file) for name, file in code_files().items())
    has_own_wording = any(name.startswith(f"{TEMPLATES.as_posix()}/") for name in checksums)
    if is_same_code and not has_own_wording:
        findings, finding = documents.word_for_word(), "Its reports, tables and figures are those of the rerun."
    else:
        findings = documents.number_by_number(has_own_wording=has_own_wording)
        why = "has templates of its own, which were not run" if has_own_wording else "is of another regpipe"
        finding = f"The archive {why}, so of its reports the numbers were checked, but not the words or figures."
    if findings.faults:
        raise VerificationError("its reports, tables or figures are not those of a rerun.", remarks + findings.faults)
    remarks += [f"Not confirmed: {doubt}" for doubt in findings.doubts[:_MOST_LISTED]]
    return finding


def _check_checksums(archive: zipfile.ZipFile) -> dict[str, str]:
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
    return listed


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

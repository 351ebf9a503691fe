"""Making an archive. The published study is run afresh, and must give the same numbers as the original."""

import hashlib
import json
import platform
import shutil
import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

from regpipe.archive import describe
from regpipe.archive.compare import Comparison
from regpipe.archive.derive import publish
from regpipe.archive.paths import CHECKSUMS, FORMAT, MANIFEST, RESULTS_FILE
from regpipe.archive.rerun import rerun
from regpipe.archive.software import installed_versions, software_files
from regpipe.data.table import RawTable
from regpipe.engine import storage
from regpipe.engine.graph import stored_path
from regpipe.engine.places import PARTIAL
from regpipe.engine.subjects import folder_names
from regpipe.errors import RegpipeError
from regpipe.report.discretion import public_changes
from regpipe.report.templates import used_templates
from regpipe.resources import files_under
from regpipe.stages.analyses.description import Description
from regpipe.study.files import checksum, named_files
from regpipe.study.load import load_study
from regpipe.study.schema import Study
from regpipe.zips import write_zip


def build_archive(
    path: Path, folder: Path, study: Study, tables: dict[str, RawTable], checksums: dict[str, str], results_json: Path
) -> str:
    """Gives a note of what went in."""
    with tempfile.TemporaryDirectory(suffix=".part", dir=folder / PARTIAL) as name:
        scratch = Path(name)
        published = publish(folder, study, tables, scratch)
        for template in used_templates(folder):
            copy = scratch / template.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(template, copy)
        rerun(scratch)
        _check_same_numbers(results_json, scratch / RESULTS_FILE, study.archive.data)
        archived = load_study(scratch).study
        withheld = set(named_files(archived).values()) if study.archive.data == "none" else set()
        files = _published_files(scratch, withheld)
        originals = {published.paths[name]: digest for name, digest in checksums.items() if name in published.paths}
        document = storage.load(scratch / stored_path("write_up"))
        descriptions = _descriptions(scratch, archived)
        versions = installed_versions()
        manifest = {"format": FORMAT, "data": study.archive.data, "originals": originals}
        manifest |= {"versions": {"python": platform.python_version()} | versions}
        files |= software_files(versions) | {
            "README.md": describe.readme(study, document, published, checksums).encode(),
            "codebook.csv": describe.codebook(archived, descriptions, public_changes(published.changes)).encode(),
            MANIFEST: json.dumps(manifest, indent=1).encode(),
        }
        digests = {name: _digest(files[name]) for name in sorted(files)}
        files["ro-crate-metadata.json"] = describe.crate(study, document.title, digests).encode()
        digests["ro-crate-metadata.json"] = _digest(files["ro-crate-metadata.json"])
        files[CHECKSUMS] = "".join(f"{digest}  {name}\n" for name, digest in digests.items()).encode()
        write_zip(path, dict(sorted(files.items())))
    return describe.contents_note(study, published)


def _published_files(folder: Path, withheld: set[str]) -> dict[str, bytes | Path]:
    files: dict[str, bytes | Path] = {}
    for file in files_under(folder):
        name = file.relative_to(folder).as_posix()
        if name not in withheld and not name.startswith((".snakemake/", "results/.cache/")):
            files[name] = file
    return files


def _digest(content: bytes | Path) -> str:
    return checksum(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()


def _descriptions(folder: Path, study: Study) -> list[Description]:
    paths = [stored_path("describe", model) for model in folder_names(list(study.models)).values()]
    return [storage.load(folder / path).labelled(study.labels) for path in paths]


def _check_same_numbers(original_json: Path, published_json: Path, kind: str) -> None:
    original = json.loads(original_json.read_bytes())["models"]
    published = json.loads(published_json.read_bytes())["models"]
    for name, model in published.items():
        if not model.get("predictions") and "predictions" in original[name]:  # per-case, so `none` leaves them out
            original[name]["predictions"] = []
    for model in (*original.values(), *published.values()):
        for described in model.get("participants", {}).values():
            _drop_level_names(described, are_pooled=kind == "none")
    if differences := list(islice(Comparison(numbers_only=True).differences(published, original), 5)):
        raise RegpipeError(
            "No archive was made, as the study gives other numbers without its IDs and unused columns:\n  "
            + "\n  ".join(map(str, differences))
            + "\nIf the data may be published as they are, set archive: {data: raw}"
        )


def _drop_level_names(described: dict[str, Any], *, are_pooled: bool) -> None:
    """A published study gives rare answers other names, or pools them."""
    for key in described.keys() & {"counts", "shares"}:
        amounts = sorted(described[key].values())
        described[key] = sum(amounts) if are_pooled else amounts
    if "per_person" in described:
        _drop_level_names(described["per_person"], are_pooled=are_pooled)

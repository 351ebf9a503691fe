"""Making an archive. The published study is run afresh, and must give the same numbers as the original."""

import hashlib
import json
import platform
import shutil
import tempfile
from itertools import islice
from pathlib import Path

from regpipe.archive import describe
from regpipe.archive.compare import Comparison
from regpipe.archive.derive import Publisher
from regpipe.archive.paths import CHECKSUMS, FORMAT, MANIFEST, RESULTS_FILE
from regpipe.archive.rerun import rerun
from regpipe.archive.software import installed_versions, software_files
from regpipe.data.table import RawTable
from regpipe.engine import storage
from regpipe.engine.outputs import PARTIAL
from regpipe.engine.plan import Plan
from regpipe.errors import RegpipeError
from regpipe.report.discretion import public_changes
from regpipe.report.templates import own_templates
from regpipe.resources import files_under
from regpipe.study.files import checksum, named_files
from regpipe.study.load import load_study
from regpipe.study.schema import Study
from regpipe.zips import write_zip


def build_archive(
    path: Path, folder: Path, study: Study, tables: dict[str, RawTable], checksums: dict[str, str]
) -> str:
    """Gives a note of what went in."""
    with tempfile.TemporaryDirectory(suffix=".part", dir=folder / PARTIAL) as name:
        scratch = Path(name)
        published = Publisher(folder, study, tables, scratch).publish()
        for template in own_templates(folder):
            (copy := scratch / template.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(template, copy)
        rerun(scratch)
        _check_same_numbers(folder, scratch)
        plan = Plan(scratch, load_study(scratch).study)
        withheld = set(named_files(plan.study).values()) if study.archive.data == "none" else set()
        files: dict[str, bytes | Path] = {
            inside: file
            for file in files_under(scratch)
            if (inside := file.relative_to(scratch).as_posix()) not in withheld
            and not inside.startswith((".snakemake/", "results/.cache/"))
        }
        originals = {published.paths[own]: digest for own, digest in checksums.items() if own in published.paths}
        document = storage.load(scratch / plan.of_rule("write_up")[0].path)["document"]
        descriptions = [storage.load(scratch / job.path)["description"] for job in plan.of_rule("describe")]
        versions = installed_versions()
        manifest = {"format": FORMAT, "data": study.archive.data, "originals": originals}
        manifest |= {"versions": {"python": platform.python_version()} | versions}
        files |= software_files(versions) | {
            "README.md": describe.readme(study, document, published, originals).encode(),
            "codebook.csv": describe.codebook(plan.study, descriptions, public_changes(published.changes)).encode(),
            MANIFEST: json.dumps(manifest, indent=1).encode(),
        }
        digests = {name: _digest(files[name]) for name in sorted(files)}
        files["ro-crate-metadata.json"] = describe.crate(study, document.title, digests).encode()
        digests["ro-crate-metadata.json"] = _digest(files["ro-crate-metadata.json"])
        files[CHECKSUMS] = "".join(f"{digest}  {name}\n" for name, digest in digests.items()).encode()
        write_zip(path, dict(sorted(files.items())))
    return describe.contents_note(study, published)


def _digest(content: bytes | Path) -> str:
    return checksum(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()


def _check_same_numbers(folder: Path, scratch: Path) -> None:
    original, published = (json.loads((own / RESULTS_FILE).read_bytes())["models"] for own in (folder, scratch))
    for name, model in published.items():
        if not model.get("predictions") and "predictions" in original[name]:  # per-case, so `none` leaves them out
            original[name]["predictions"] = []
    if differences := list(islice(Comparison(numbers_only=True).differences(published, original), 5)):
        raise RegpipeError(
            "No archive was made, as the study gives other numbers without its IDs and unused columns:\n  "
            + "\n  ".join(map(str, differences))
            + "\nIf the data may be published as they are, set archive: {data: raw}"
        )

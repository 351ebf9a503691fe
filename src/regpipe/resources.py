"""Where the workflow, templates and example are: in the wheel, or else in the checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent

# Relative to ROOT and to a study folder alike.
STUDY_FILE = Path("config/config.yaml")
SCHEMA_FILE = Path("config/study.schema.json")
TEMPLATES = Path("reports/templates")
RESULTS = Path("results")
CACHE = RESULTS / ".cache"


def files_under(folder: Path) -> list[Path]:
    """Sorted, without bytecode and hidden files."""
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return sorted(path for path in found if path.is_file() and not path.name.startswith("."))


def code_files() -> dict[str, Path]:
    """Everything that makes up regpipe, by its path in a checkout."""
    files = {"Snakefile": ROOT / "Snakefile", "LICENSE": ROOT / "LICENSE"}
    for folder in ("workflow", "profiles", TEMPLATES):
        files |= {path.relative_to(ROOT).as_posix(): path for path in files_under(ROOT / folder)}
    for path in files_under(PACKAGE):
        if (inside := path.relative_to(PACKAGE)).parts[0] != "bundled":
            files[f"src/regpipe/{inside.as_posix()}"] = path
    return files

"""regpipe's own code, and the exact version of every library under it."""

import re
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from regpipe import __version__
from regpipe.resources import code_files

_BUNDLED = ("Snakefile", "LICENSE", "workflow", "profiles", "reports")
_PROJECT = f"""[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "regpipe"
version = "{__version__}"
scripts = {{regpipe = "regpipe.commands.cli:main"}}

[tool.hatch.build.targets.wheel]
packages = ["src/regpipe"]

[tool.hatch.build.targets.wheel.force-include]
""" + "".join(f'"{name}" = "regpipe/bundled/{name}"\n' for name in _BUNDLED)


def installed_versions() -> dict[str, str]:
    """Of everything that regpipe needs, directly or not."""
    from packaging.requirements import Requirement

    versions: dict[str, str] = {}
    waiting = [("regpipe", "")]  # each package with one of its extras
    seen = set()
    while waiting:
        package, extra = waiting.pop()
        if (package, extra) in seen:
            continue
        seen.add((package, extra))
        try:
            found: Distribution = distribution(package)
        except PackageNotFoundError:
            continue
        versions[re.sub(r"[_.]", "-", found.name.lower())] = found.version
        for needed in map(Requirement, found.requires or []):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                waiting += [(needed.name, its_extra) for its_extra in ("", *needed.extras)]
    return dict(sorted(versions.items()))


def software_files(versions: dict[str, str]) -> dict[str, bytes | Path]:
    pins = "".join(f"{name}=={version}\n" for name, version in versions.items() if name != "regpipe")
    files: dict[str, bytes | Path] = {"requirements.txt": pins.encode(), "pyproject.toml": _PROJECT.encode()}
    return {f"software/{name}": content for name, content in (files | code_files()).items()}

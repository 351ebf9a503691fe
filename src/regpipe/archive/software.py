"""regpipe's own code, and the exact version of every library under it."""

import re
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from regpipe import __version__
from regpipe.resources import code_files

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
""" + "".join(
    f'"{name}" = "regpipe/bundled/{name}"\n' for name in ("Snakefile", "LICENSE", "workflow", "profiles", "reports")
)


def installed_versions() -> dict[str, str]:
    """Of everything that regpipe needs, directly or not."""
    from packaging.requirements import Requirement

    versions: dict[str, str] = {}
    waiting, seen = [("regpipe", "")], set()
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        try:
            found: Distribution = distribution(wanted[0])
        except PackageNotFoundError:
            continue
        versions[re.sub(r"[_.]", "-", found.name.lower())] = found.version
        for needed in map(Requirement, found.requires or []):
            if not needed.marker or needed.marker.evaluate({"extra": wanted[1]}):
                waiting += [(needed.name, extra) for extra in ("", *needed.extras)]
    return dict(sorted(versions.items()))


def software_files(versions: dict[str, str]) -> dict[str, bytes | Path]:
    pins = "".join(f"{name}=={version}\n" for name, version in versions.items() if name != "regpipe")
    files: dict[str, bytes | Path] = {"requirements.txt": pins.encode(), "pyproject.toml": _PROJECT.encode()}
    return {f"software/{name}": content for name, content in (files | code_files()).items()}

"""Running a study in a scratch folder, with the installed regpipe."""

import subprocess
import sys
from pathlib import Path

from regpipe.errors import RegpipeError


def rerun(folder: Path, *targets: str) -> None:
    # -P keeps the current folder off the import path, so that no code is taken from an unpacked archive.
    command = [sys.executable, "-P", "-m", "regpipe", "run", str(folder), *(["--", *targets] if targets else [])]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    if done.returncode:
        raise RegpipeError(f"The archived study does not run:\n{done.stderr[-3000:]}")

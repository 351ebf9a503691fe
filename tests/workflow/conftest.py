import shutil
from pathlib import Path

import pytest


@pytest.fixture
def study(finished, tmp_path):
    """A copy of the folder that the module's `finished` has run."""
    return Path(shutil.copytree(finished, tmp_path / "study"))

"""Multiple regression from raw survey data to an APA 7 report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regpipe.errors import RegpipeError, StudyError

if TYPE_CHECKING:
    from regpipe.analysis.library import Regression, regress

__version__ = "0.4.0"
RELEASE_DATE = "2027-01-04"
__all__ = ["RegpipeError", "Regression", "StudyError", "regress"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without numpy and pandas.
    if name in ("Regression", "regress"):
        return getattr(import_module("regpipe.analysis.library"), name)
    raise AttributeError(f"module 'regpipe' has no attribute {name!r}")

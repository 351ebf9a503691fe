"""The names by which an archive is read back."""

import re

FORMAT = 1
MANIFEST = "regpipe-archive.json"
CHECKSUMS = "SHA256SUMS"
RESULTS_FILE = "results/results.json"
_RESERVED = ("results", "software", "reports", "profiles", ".snakemake")


def is_inside(path: str) -> bool:
    """Whether it stays within the folder that it is relative to, on any system."""
    return not re.search(r"^[/~]|[\\:\n]|(^|/)\.{0,2}(/|$)", path)


def is_place_for_data(path: str) -> bool:
    return is_inside(path) and not re.search(r"(^|/)\.", path) and path.partition("/")[0].lower() not in _RESERVED

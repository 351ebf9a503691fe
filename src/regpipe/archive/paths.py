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
    is_hidden = any(name.startswith(".") for name in path.split("/"))
    is_reserved = path.partition("/")[0].lower() in _RESERVED
    return is_inside(path) and not is_hidden and not is_reserved

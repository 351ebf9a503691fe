"""Opening archives, and packing them again as a forger would."""

import hashlib
import zipfile


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def repacked(path, files, *, new_checksums):
    if new_checksums:
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items() if name != "SHA256SUMS"}
        sums = [f"{digest}  {name}\n" for name, digest in digests.items()]
        files = files | {"SHA256SUMS": "".join(sums).encode()}
    with zipfile.ZipFile(path, "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return path

"""Opening archives, and packing them again as a forger would."""

import hashlib
import zipfile


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def repacked(path, files, *, new_checksums):
    if new_checksums:
        sums = (
            f"{hashlib.sha256(content).hexdigest()}  {name}\n"
            for name, content in files.items()
            if name != "SHA256SUMS"
        )
        files = files | {"SHA256SUMS": "".join(sums).encode()}
    with zipfile.ZipFile(path, "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return path

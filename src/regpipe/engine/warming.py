"""Guessing which workers a run will need, so that they import their libraries while Snakemake loads its own.

The plan would say for certain, but it comes from the rules. A wrong guess costs only time.
"""

import json
from contextlib import suppress

from regpipe.engine.fingerprints import fingerprint
from regpipe.engine.launch import cores
from regpipe.engine.session import Session
from regpipe.engine.workers import Workers
from regpipe.resources import CACHE
from regpipe.study.schema import Analysis

_LAST_STUDY = CACHE / "last-study.json"
_LARGE_DATA_BYTES = 30_000_000


def warm_workers(workers: Workers, session: Session) -> None:
    last = {}
    with suppress(OSError, ValueError):
        last = dict(json.loads((session.folder / _LAST_STUDY).read_bytes()))
    kinds = [kind for kind, state in _state(session).items() if state != last.get(kind)]
    if "numbers" not in kinds:
        workers.start(kinds)
        return
    further = min(cores(), len(session.subject.related("fit")) + 1) - len(kinds)
    workers.start([*kinds, *["numbers"] * further], versatile=session.data_bytes > _LARGE_DATA_BYTES)


def remember_study(session: Session) -> None:
    (session.folder / _LAST_STUDY).write_text(json.dumps(_state(session)))


def _state(session: Session) -> dict[str, str]:
    """What the jobs of each kind of worker roughly depend on."""
    settings = session.subject.settings
    analysis = session.study.model_dump(mode="json", include=set(Analysis.model_fields))
    numbers = fingerprint(analysis, settings["checksums"], settings["software"])
    return {"numbers": numbers, "pages": fingerprint(numbers, session.study, settings["templates"])}

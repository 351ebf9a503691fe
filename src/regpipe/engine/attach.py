"""How the Snakefile finds its session: that of the `run` which started Snakemake, or else one of its own."""

import atexit
import sys
import threading
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from regpipe.engine.events import Event, MovedAside, Waiting
from regpipe.engine.launch import is_only_looking
from regpipe.engine.method import Method
from regpipe.engine.session import Session
from regpipe.engine.workers import Workers
from regpipe.errors import RegpipeError, StudyError
from regpipe.study.load import describe_problems
from regpipe.study.overrides import Overrides

# Set only in the thread in which `run` starts Snakemake, which passes no objects to a Snakefile.
STARTED_BY: ContextVar[Session] = ContextVar("session")


def attach(workflow: Any) -> Method:
    overrides = Overrides(tuple(workflow.overwrite_configfiles), tuple(workflow.config_settings.config_args))
    session = STARTED_BY.get(None)
    if session is None:
        session = _under_plain_snakemake(workflow, overrides)
    else:
        try:
            session.load(overrides)
        except (RegpipeError, OSError) as error:
            session.failures.append(error)
            raise
    return Method(session, is_looking=workflow.is_main_process and not session.is_writing)


def _under_plain_snakemake(workflow: Any, overrides: Overrides) -> Session:
    from snakemake.logging import logger

    def log(event: Event) -> None:
        if isinstance(event, Waiting | MovedAside):
            logger.warning(str(event))

    workers = Workers()
    is_writing = workflow.is_main_process and not is_only_looking(sys.argv[1:])
    session = Session(Path.cwd(), workers, log, threading.Event(), is_writing=is_writing)
    atexit.register(session.close)
    atexit.register(workers.close)
    try:
        session.load(overrides)
    except StudyError as error:
        logger.error(describe_problems(error))
        sys.exit(2)
    return session

from regpipe.stages.diagnosis import run  # noqa: F401

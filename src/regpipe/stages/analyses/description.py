from regpipe.stages.description import run  # noqa: F401

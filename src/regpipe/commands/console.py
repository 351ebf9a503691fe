"""Errors and remarks in the terminal."""

import errno
import sys
import traceback

from regpipe.errors import RegpipeError, StudyError


def say(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)


def report_error(error: Exception) -> int:
    """Prints it, and gives the exit status. Only a fault of regpipe's own shows a traceback."""
    if isinstance(error, StudyError):
        from regpipe.study.load import describe_problems

        print(describe_problems(error), file=sys.stderr)
        return 2
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        print("The disk is full. Free some space and run again.", file=sys.stderr)
    elif isinstance(error, PermissionError):
        print(f"{error}. Close the file if it is open elsewhere, and check its permissions.", file=sys.stderr)
    elif isinstance(error, RegpipeError | OSError):
        print(error, file=sys.stderr)
    else:
        traceback.print_exception(error)
    return 1

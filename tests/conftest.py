import os
from contextlib import closing

import pytest

from regpipe.engine.workers import Workers

# The tests already run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def workers():
    """Warm, for the tests that call `run` themselves."""
    with closing(Workers()) as warm:
        yield warm

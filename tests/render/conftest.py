import pytest
from render import showcase


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    return showcase.publish(tmp_path_factory.mktemp("full"), showcase.FULL)


@pytest.fixture(scope="session")
def brief(tmp_path_factory):
    return showcase.publish(tmp_path_factory.mktemp("brief"), showcase.BRIEF)

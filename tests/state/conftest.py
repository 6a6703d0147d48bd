import pytest

from tests.support import backends
from tests.support.tools import need_offline


@pytest.fixture(scope="session")
def new_remote():
    need_offline()
    with backends.servers() as remote:
        yield remote


@pytest.fixture(params=backends.KINDS)
def remote(request, new_remote):
    return new_remote(request.param)


@pytest.fixture(autouse=True)
def short_lease(monkeypatch):
    monkeypatch.setenv("ENGINE_LOCK_LEASE", "3")

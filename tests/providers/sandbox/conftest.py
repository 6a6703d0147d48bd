import time

import pytest

from providers.sandbox import Sandbox
from tests.support.sandbox import client_of

DELAY = 100


@pytest.fixture
def sandbox(tmp_path):
    with Sandbox(tmp_path / "cloud", delay=DELAY) as found:
        yield found


@pytest.fixture
def client(sandbox):
    return client_of(sandbox)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on, by the sandbox's delay unless a share of it is given."""
    offset, real = [0.0], time.time
    monkeypatch.setattr(time, "time", lambda: real() + offset[0])

    def move(share=1.0):
        offset[0] += DELAY * share

    return move

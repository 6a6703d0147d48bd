import pytest

from tests.support.sandbox import Rehearsal


@pytest.fixture
def rehearsal(tmp_path, monkeypatch):
    found = Rehearsal(tmp_path, monkeypatch)
    yield found
    found.close()

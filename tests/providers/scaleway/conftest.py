import pytest

from tests.support.stack import Stack, example


@pytest.fixture
def stack(folder, monkeypatch):
    return Stack(folder.path, monkeypatch)


@pytest.fixture
def kapsule(stack):
    """The Kapsule example, applied."""
    stack.write(example("kapsule")).apply()
    return stack

from contextlib import closing

import pytest

from tests.support.stack import Stack, example


@pytest.fixture
def stack(folder, monkeypatch):
    with closing(Stack(folder.path, monkeypatch)) as found:
        yield found


@pytest.fixture
def kapsule(stack):
    """The Kapsule example, applied."""
    stack.write(example("kapsule")).converge()
    return stack

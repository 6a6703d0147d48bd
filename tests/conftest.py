import pytest
from hypothesis import settings

from tests.support.folder import Folder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "root"
    path.mkdir()
    return Folder(path)

import pytest

from tests.support.tools import need_offline

QUIET = {
    "BC_SKIP_MAPPING": "true",
    "CKV_SKIP_PACKAGE_UPDATE_CHECK": "true",
    "TG_TELEMETRY_METRIC_EXPORTER": "none",
    "TG_TELEMETRY_TRACE_EXPORTER": "none",
}


@pytest.fixture(scope="module", autouse=True)
def isolated(tmp_path_factory):
    """The tools get loopback alone, a home of their own, and no update check or telemetry."""
    need_offline()
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (QUIET | {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}).items():
            patch.setenv(name, value)
        yield

import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from language.addresses import ProviderSource
from language.diagnostics import EngineError
from language.values.model import Null, Object, Unknown
from language.values.types import NUMBER, STRING, list_of, object_of
from providers.changes import empty_object
from providers.contract import ApplyError, Call, OutcomeUnknown, Remote
from providers.plugin.host import Plugin
from providers.plugin.provider import PluginProvider
from tests.support import fake_plugin

SOURCE = ProviderSource("example.com", "test", "fake")


class Heard(Call):
    def __init__(self):
        self.warnings = []

    def warn(self, diagnostic):
        self.warnings.append(diagnostic)


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    plugins = []

    def launch(digest="", body=None):
        plugins.append(Plugin(SOURCE, str(fake_plugin.write_package(tmp_path, body)), digest, str(tmp_path)))
        return plugins[-1]

    yield launch
    for plugin in plugins:
        plugin.close()


def configured(plugin, region="eu"):
    provider = PluginProvider(plugin, "1.0.0")
    provider.configure(Object({"region": region, "proxy": Null(STRING)}), Call())
    return provider


def thing(provider, **arguments):
    return Object(empty_object(provider.schema().types["managed"]["fake_thing"].block).items | arguments)


def create(provider, **arguments):
    config = thing(provider, **arguments)
    absent = Remote(Null(config.type))
    planned = provider.plan("fake_thing", absent, config, config, Call())
    assert isinstance(planned.remote.value.items["id"], Unknown)
    return provider.apply("fake_thing", absent, planned.remote, config, Call()).remote


def methods(path):
    return [method for method, _, _ in fake_plugin.calls(path)]


def test_private_data_and_write_only_values_reach_the_plugin(launch, tmp_path):
    provider = configured(launch())
    made = create(provider, name="a", password="hunter2")
    assert (made.value.items["id"], made.private) == ("eu/a", b"applied")
    assert [detail for method, _, detail in fake_plugin.calls(tmp_path) if method == "applying"] == [
        ["hunter2", "planned", None]
    ]
    assert provider.read("fake_thing", made, Call()) == made
    block = provider.schema().types["managed"]["fake_thing"].block
    assert block.attributes["password"].write_only
    assert block.attributes["rules"].type is list_of(object_of({"port": NUMBER}))


def test_large_and_concurrent_calls(launch):
    provider = configured(launch())
    names = ["x" * size for size in (1, 16_379, 16_384, 65_535, 3_000_000, *range(2, 30))]
    with ThreadPoolExecutor(8) as pool:
        assert [each.value.items["name"] for each in pool.map(lambda n: create(provider, name=n), names)] == names


def test_a_plugin_that_prints_a_lot_is_not_blocked(launch):
    assert create(configured(launch()), name="a", behaviour="chatty").value.items["id"] == "eu/a"


def test_closing_a_plugin_at_once_leaves_nothing(launch, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        monkeypatch.setenv("TMPDIR", temporary)
        for _ in range(20):
            plugin = launch(body="exec sleep 60")
            plugin.start()
            plugin.close()
        assert os.listdir(temporary) == []


def test_diagnostics_keep_their_paths_and_only_clean_validations_are_remembered(launch, tmp_path):
    provider, call = PluginProvider(launch(), "1.0.0"), Heard()
    for _ in range(2):
        provider.validate("managed", "fake_thing", thing(provider), call)
        provider.validate("managed", "fake_thing", thing(provider, behaviour="warn"), call)
        with pytest.raises(EngineError, match="Bad port") as raised:
            provider.validate("managed", "fake_thing", thing(provider, behaviour="invalid"), call)
    assert raised.value.diagnostics[0].path == ("rules", 0, "port")
    assert [(each.summary, each.path) for each in call.warnings] == [("Careful", ("name",))] * 2
    assert methods(tmp_path).count("ValidateResourceConfig") == 5


def test_failed_applies_say_what_they_left(launch):
    provider = configured(launch())
    with pytest.raises(ApplyError, match="Half made") as half:
        create(provider, name="a", behaviour="half")
    assert half.value.remote.value.items["id"] == "eu/a"
    with pytest.raises(EngineError, match="Not made") as failed:
        create(provider, behaviour="fail")
    assert type(failed.value) is EngineError
    for behaviour, said in ("garbage", "doesn't fit the schema"), ("status", "100% wrong ✗"):
        with pytest.raises(OutcomeUnknown, match=said):
            create(provider, behaviour=behaviour)


def test_a_read_without_a_real_answer_never_looks_like_a_deletion(launch):
    provider = configured(launch())
    for behaviour, said in ("mute", "no object"), ("defer", "deferred"):
        with pytest.raises(EngineError, match=said):
            provider.read("fake_thing", create(provider, behaviour=behaviour), Call())


def test_a_crash_shows_the_panic_and_later_creates_are_known_not_to_have_happened(launch):
    provider = configured(launch())
    config = thing(provider, id="x")
    with pytest.raises(OutcomeUnknown, match="panic: out of cheese") as crash:
        create(provider, behaviour="crash")
    assert "hunter2" not in str(crash.value)
    assert str(crash.value).count("\n") < 40
    with pytest.raises(EngineError, match="was gone before") as later:
        provider.apply("fake_thing", Remote(Null(config.type)), Remote(config), config, Call())
    assert not isinstance(later.value, OutcomeUnknown)


def test_stop_ends_a_call_in_progress(launch, tmp_path):
    provider = configured(launch())
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(create, provider, behaviour="hang")
        while "applying" not in methods(tmp_path) and not pending.done():
            time.sleep(0.02)
        provider.stop()
        with pytest.raises(ApplyError, match="Stopped early"):
            pending.result(30)


def test_ephemeral_resources_are_renewed_and_closed(launch, tmp_path):
    provider = configured(launch())
    config = empty_object(provider.schema().types["ephemeral"]["fake_lease"].block)
    opened = provider.renew("fake_lease", provider.open("fake_lease", config, Call()), Call())
    assert opened.value.items["token"] == "s3cret"
    assert opened.renew_at % 1 == 0.5
    provider.release("fake_lease", opened, Call())
    assert fake_plugin.calls(tmp_path)[-1][::2] == ("closing", "11")


def test_one_process_for_each_configuration_and_none_is_left(launch, tmp_path):
    plugin = launch()
    plugin.start()
    PluginProvider(plugin, "1.0.0").validate_provider(empty_object(plugin.description().schema.provider), Call())
    first = configured(plugin, "eu")
    assert methods(tmp_path).count("start") == 1
    second = configured(plugin, "us")
    assert [create(each, name="a").value.items["id"] for each in (first, second)] == ["eu/a", "us/a"]
    plugin.close()
    assert (methods(tmp_path).count("start"), methods(tmp_path).count("Shutdown")) == (2, 2)
    for _, pid, _ in fake_plugin.calls(tmp_path):
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_the_schema_cache_only_saves_time(launch, tmp_path, monkeypatch):
    def asks(digest):
        before = methods(tmp_path).count("GetProviderSchema")
        assert "fake_thing" in launch(digest).description().schema.types["managed"]
        return methods(tmp_path).count("GetProviderSchema") - before

    assert [asks("a"), asks("a"), asks("b")] == [1, 0, 1]
    for entry in (tmp_path / "cache").rglob("a-*"):
        entry.write_bytes(entry.read_bytes().replace(b"fake_thing", b"fake_think"))
    assert [asks("a"), asks("a")] == [1, 0]
    monkeypatch.setenv("FAKE_BETA", "1")
    assert asks("a") == 1
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "calls"))
    assert asks("a") == 1


def test_a_version_1_cache_entry_is_read(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path / "cache")})
    (tmp_path / "cache/engine/schemas-v1").mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "schemas-v1.sample", tmp_path / "cache/engine/schemas-v1/sample-0d4cbb29")
    assert launch("sample", "exit 1").description().schema.types["managed"]["fake_thing"].version == 1


def test_a_plugin_that_needs_it_is_asked_for_its_schema_in_every_process(launch, tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_OLD", "1")
    launch("a").description()
    configured(launch("a"))
    assert methods(tmp_path)[-3:] == ["start", "GetProviderSchema", "ConfigureProvider"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("echo no libfoo >&2; exit 1", "no handshake(.|\n)*no libfoo"),
        ("echo hello", 'said "hello"'),
        ("echo '1|4|unix|/none|grpc|AAAA'", "protocol 4"),
        ("echo '1|5|unix|/none|grpc|'", "mutual TLS"),
        ("echo '1|5|unix|/none|grpc|AAAA'", "Connecting to it failed"),
    ],
)
def test_a_bad_handshake_is_explained(launch, body, said):
    with pytest.raises(EngineError, match=said):
        launch(body=body).description()


def test_a_server_with_another_certificate_is_refused(launch, monkeypatch, tmp_path):
    monkeypatch.setenv("FAKE_OTHER_CERTIFICATE", "1")
    with pytest.raises(EngineError, match="CERTIFICATE_VERIFY_FAILED"):
        launch().description()
    assert methods(tmp_path) == ["start"]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.install import hcl1
from engine.install.credentials import token_for
from engine.install.settings import Settings, load_settings
from language.address_parsing import parse_provider_source
from language.diagnostics import EngineError, Source

TEXT = """// Comments of all three kinds.
disable_checkpoint = true # ignored
/* across
   lines */
credentials "Example.com:443" { token = "a\\"b" }
provider_installation {
  dev_overrides {
    "acme/tool" = "/builds"
  }
  filesystem_mirror {
    path    = "/mirror"
    include = ["hashicorp/*", "example.com/*/*",]
    exclude = ["registry.opentofu.org/hashicorp/dns"]
  }
  direct {}
}"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "cli.tfrc"))

    def read(text):
        (tmp_path / "cli.tfrc").write_bytes(text.encode())
        return load_settings()

    return read


def test_a_whole_file(read):
    settings = read(TEXT)
    assert settings == read("\ufeff" + TEXT.replace("\n", "\r\n"))
    assert settings.tokens == {"example.com": 'a"b'}
    assert settings.dev_overrides == {parse_provider_source("acme/tool"): "/builds"}
    sources = ["aws", "registry.opentofu.org/hashicorp/aws", "example.com/a/b", "dns", "acme/aws", "x.io/hashicorp/aws"]
    assert [settings.methods[0].covers(parse_provider_source(each)) for each in sources] == [True] * 3 + [False] * 3


def test_the_usual_files_are_merged(tmp_path, monkeypatch):
    for name in "TF_CLI_CONFIG_FILE", "XDG_CONFIG_HOME", "TF_PLUGIN_CACHE_DIR":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".terraformrc").write_text('plugin_cache_dir = "$HOME/cache"')
    (tmp_path / ".terraform.d").mkdir()
    (tmp_path / ".terraform.d/credentials.tfrc.json").write_text('{"credentials": {"a.io": {"token": "t"}}}')
    assert load_settings() == Settings(cache_folder=f"{tmp_path}/cache", tokens={"a.io": "t"})


def test_token_variables_spell_dashes_and_punycode(monkeypatch):
    monkeypatch.setenv("TF_TOKEN_xn____caf__dma_fr", "t")
    assert (token_for("café.fr", Settings()), token_for("cafe.fr", Settings())) == ("t", "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("provider_installation {\n filesystem_miror {}\n}", ':2: .* Did you mean "filesystem_mirror"'),
        ("provider_installation { filesystem_mirror {} }", 'needs the argument "path"'),
        ("provider_installation { direct { exlude = [] } }", 'no argument "exlude"'),
        ('provider_installation { direct { exclude = ["aws"] } }', "is not like"),
        ('credentials "a" {\n token = "hunter2', ":2: a name or value was expected"),
        ("a = " + "[" * 99, "nested more than"),
        ('{"credentials": 1}', "must be a block"),
    ],
)
def test_mistakes_name_their_place(read, text, said):
    with pytest.raises(EngineError, match=said) as raised:
        read(text)
    assert "hunter2" not in str(raised.value)


@given(st.lists(st.sampled_from([*'{}[]=,"\\\n#', "a", '"b"', "/*", "*/", " "]), max_size=12))
def test_any_text_is_read_or_refused(parts):
    try:
        assert isinstance(hcl1.parse(Source("f", "".join(parts))), hcl1.Body)
    except EngineError as failure:
        assert "Invalid CLI configuration: f" in str(failure)

"""Sizes that are refused, and the few places where a result differs from Terraform's on purpose."""

import subprocess
import sys

import pytest

from language.diagnostics import EngineError
from language.values.model import Object, Tuple, is_known
from tests.support.console import shown, value_of

ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    "call",
    [
        "setproduct(range(1000), range(1000), range(1000))",
        'format("%999999999999s", 1)',
        'format("%.999999999f", 1)',
        'indent(1e12, "a")',
        'replace(brackets, "", brackets)',
        'join(brackets, split("", brackets))',
        "jsondecode(brackets)",
        "yamldecode(substr(brackets, 0, 500))",
        "yamldecode(aliases)",
        'parseint(replace(brackets, "[", "1"), 10)',
        "range(1e30)",
    ],
)
def test_absurd_sizes_are_refused(call):
    with pytest.raises(EngineError, match=r"limit|at most"):
        value_of(call, brackets="[" * 100_000, aliases=ALIASES)


def test_searching_in_a_loop_reads_the_map_once():
    class Counted(dict):
        reads = 0

        def __iter__(self):
            self.reads += 1
            return super().__iter__()

    items = Counted.fromkeys(map(str, range(30_000)), 1)
    names = Tuple([*items, "absent"])
    found = value_of("[for name in names : contains(keys(m), name)]", names=names, m=Object(items))
    assert found.items == [True] * 30_000 + [False]
    assert items.reads == 2


def test_everyday_functions_import_nothing_heavy():
    script = (
        "import sys; from language.functions import lookup\n"
        "for name in 'length merge format join toset max jsonencode file cidrsubnet concat'.split(): lookup(name)\n"
        "print(*sorted({'yaml', 're2', 'regex', 'cryptography', 'hashlib', 'ipaddress'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


@pytest.mark.parametrize("call", ['matchkeys(["a"], ["k"], [local.unknown])', "flatten([sensitive(local.unknown)])[0]"])
def test_nothing_is_promised_that_apply_could_contradict(call):
    assert not is_known(value_of(call))


def test_an_unknown_item_does_not_shift_the_later_rows_of_formatlist():
    assert value_of('formatlist("%s%s", [local.unknown, "x"], ["a", "b"])[1]') == "xb"


@pytest.mark.parametrize("call", ['cidrhost("::/64", 18446744073709551616)', 'cidrsubnet("10.1.0.0/16", -17, 0)'])
def test_an_address_outside_its_network_is_refused(call):
    assert shown(call) == "error"


def test_infinity_is_not_written_as_text_that_cannot_be_read():
    assert shown("provider::terraform::encode_expr([1 / 0])") == "error"

import pytest

from engine.config.inputs import root_values
from engine.config.loader import load_settings
from language.diagnostics import EngineError
from language.values.model import Tuple


def values(folder, *inputs, ask=None, warn=print, **options):
    return root_values(load_settings(folder.path), folder.path, inputs, ask, warn, **options)


def test_only_required_variables_are_asked_for_and_answers_are_parsed_by_type(folder):
    folder.write('variable "b" { type = list(number) }\nvariable "a" {}\nvariable "c" { default = 1 }')
    asked = []
    found = values(folder, ask=lambda variable: asked.append(variable.name) or "[1]")
    assert (asked, found) == (["a", "b"], {"a": "[1]", "b": Tuple([1])})


def test_values_given_by_a_program_win(folder):
    folder.write('variable "a" { type = list(any) }\nvariable "b" {}')
    assert values(folder, ("var", "a=[malformed"), given={"a": 1}, require=False) == {"a": 1}


def test_an_undeclared_name_in_a_file_warns_without_showing_its_value(folder):
    folder.write('variable "token" { default = 1 }').write('tokn = "hunter2"', "terraform.tfvars")
    warnings = []
    assert values(folder, warn=warnings.append) == {}
    assert [(each.span, "token" in each.detail, "hunter2" in str(each)) for each in warnings] == [(None, True, False)]


@pytest.mark.parametrize("given", [("var", "key=[hunter2"), ("var-file", "secret.tfvars")])
def test_a_faulty_secret_is_not_shown(folder, given):
    folder.write('variable "key" {\n  type = list(number)\n  sensitive = true\n}')
    folder.write('key = ["hunter2"]', "secret.tfvars")
    with pytest.raises(EngineError) as caught:
        values(folder, given)
    assert [str(each.span) for each in caught.value.diagnostics] == ["main.tf:1"]
    assert "hunter2" not in str(caught.value)


def test_a_missing_file_is_an_error(folder):
    with pytest.raises(EngineError, match=r"absent\.tfvars"):
        values(folder.write(""), ("var-file", "absent.tfvars"))

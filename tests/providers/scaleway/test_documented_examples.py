"""The examples in the real provider's documentation plan as they are.

They are not ours to keep, so point SCALEWAY_PROVIDER_GIT at a clone of github.com/scaleway/terraform-provider-scaleway.
"""

import os
import re
import subprocess

import pytest

from language.diagnostics import EngineError
from providers.scaleway.driver import DRIVER
from tests.support.sandbox import actions

CLONE = os.environ.get("SCALEWAY_PROVIDER_GIT")
COMMIT = "b2d45ed4bd720e127167f80f1e0b86c7833577e6"
SERVED = {("resource", each.name) for each in DRIVER.resources} | {("data", each.name) for each in DRIVER.data_sources}
# Examples that Terraform refuses too, by page and position, with what is wrong with each.
INVALID = {
    ("resources/k8s_cluster", 5): "default_pool",
    ("resources/k8s_cluster", 6): "jack|delete_additional_resources",
    ("resources/k8s_pool", 2): "delete_additional_resources",
    ("resources/k8s_pool", 3): "kubernetes_cluster|node_type",
}
# These look up a made-up name or id.
LOOK_UPS = ("data-sources/k8s_cluster", "data-sources/k8s_pool")


def documented():
    for kind, name in sorted(SERVED) if CLONE else ():
        page = f"{'resources' if kind == 'resource' else 'data-sources'}/{name.removeprefix('scaleway_')}"
        text = subprocess.check_output(["git", "-C", CLONE, "show", f"{COMMIT}:docs/{page}.md"], encoding="utf-8")
        for position, code in enumerate(
            re.findall(r"^```(?:terraform|hcl)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        ):
            used = set(re.findall(r'^(resource|data) "(\w+)"', code, re.MULTILINE))
            if used and used <= SERVED:
                yield pytest.param(page, position, code, id=f"{page}-{position}")


@pytest.mark.parametrize(("page", "position", "code"), list(documented()))
def test_a_documented_example_plans(stack, page, position, code):
    stack.write(code.replace('"1.26.0"', '"1.35.3"'))
    if refusal := INVALID.get((page, position), page in LOOK_UPS and "not found|No cluster has|There is no"):
        with pytest.raises(EngineError, match=refusal):
            stack.plan()
    else:
        assert len(actions(stack.converge())) == len(re.findall("^resource", code, re.MULTILINE))

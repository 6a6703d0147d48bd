"""The wheel, outside the checkout, where nothing can be written."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support.folder import Folder
from tests.support.tools import ROOT

EXAMPLES = sorted(each.name for each in (ROOT / "examples").iterdir() if each.is_dir())


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A command that sees the wheel's files and the dependencies, but not the checkout."""
    home = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home], cwd=ROOT, check=True)
    zipfile.ZipFile(next(home.glob("*.whl"))).extractall(home / "site")
    paths = [str(home / "site"), sysconfig.get_path("purelib")]
    command = home / "engine"
    command.write_text(
        f"#!{sys.executable} -S\nimport sys\nsys.path += {paths}\nfrom engine.cli.main import run\nrun()\n"
    )
    command.chmod(0o755)
    return command


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_example_applies_plans_no_change_and_is_destroyed(installed, example, tmp_path):
    folder = Folder(tmp_path / "a földer")
    shutil.copytree(ROOT / "examples" / example, folder.path, ignore=shutil.ignore_patterns(".terraform*"))
    # Not even root can make a folder inside a device.
    folder.environment |= {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
    assert " 0 added" not in folder.run("-sandbox", "apply", "-auto-approve", tool=installed).stdout
    folder.run("-sandbox", "plan", "-detailed-exitcode", tool=installed)
    assert folder.json("sandbox", "list", "-json", tool=installed)
    folder.run("-sandbox", "destroy", "-auto-approve", tool=installed)
    assert folder.json("sandbox", "list", "-json", tool=installed) == []

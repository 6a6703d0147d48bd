"""Finding a module's test files."""

from __future__ import annotations

import os
import posixpath

from language.diagnostics import error
from state.files import reporting

DEFAULT_TEST_FOLDER = "tests"
_TOFU_TWINS = {".tftest.hcl": ".tofutest.hcl", ".tftest.json": ".tofutest.json"}
_ENDINGS = (*_TOFU_TWINS, *_TOFU_TWINS.values())


def test_file_names(folder: str, test_folder: str) -> list[str]:
    """Those in the folder itself and in its test folder, in order. `x.tofutest.hcl` stands in for `x.tftest.hcl`."""
    test_folder = posixpath.normpath(test_folder)
    if posixpath.isabs(test_folder) or test_folder.partition("/")[0] == "..":
        raise error("Invalid test directory", f"{test_folder} must be a relative path inside the module's folder.")
    found = {name for place in (".", test_folder) for name in files_in(folder, place, _ENDINGS)}
    shadowed = {name.removesuffix(twin) + ending for name in found for ending, twin in _TOFU_TWINS.items()}
    return sorted(found - shadowed)


def files_in(folder: str, place: str, endings: tuple[str, ...]) -> list[str]:
    """Named relative to `folder`. A place that doesn't exist has none."""
    path = os.path.join(folder, place)
    if not os.path.isdir(path):
        return []
    with reporting("read", place), os.scandir(path) as entries:
        names = [each.name for each in entries if each.name.endswith(endings) and not each.is_dir()]
    return sorted(posixpath.normpath(f"{place}/{name}") for name in names if not name.startswith("."))

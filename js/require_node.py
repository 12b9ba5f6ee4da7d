"""A build hook that says what is missing, where no Node or an old one would otherwise end in a traceback."""

import shutil
import subprocess
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.version import Version

_NEEDS = "Building bnvar from source needs Node.js 20.19 or later (of Node 22, 22.12 or later), with npm"
_REMEDY = "Install Node.js and try again, or install a bnvar wheel, which needs no Node."


class RequireNode(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not ((node := shutil.which("node")) and shutil.which("npm")):
            raise SystemExit(f"{_NEEDS}, on the PATH. {_REMEDY}")
        found = subprocess.check_output([node, "--version"], text=True).strip()
        release = Version(found.partition("-")[0]).release
        if not (
            (20, 19) <= release < (21,) or release >= (22, 12)
        ):  # as Rspack, which JupyterLab builds with
            raise SystemExit(f"{_NEEDS}, and this is {found}. {_REMEDY}")

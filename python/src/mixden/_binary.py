"""Finds the program."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from ._errors import MixdenError


def binary() -> str:
    """Return the path in MIXDEN_BINARY, or else of the program that came with the package, or else of one on PATH."""
    if chosen := os.environ.get("MIXDEN_BINARY"):
        return os.path.abspath(chosen)
    # Whatever the scheme, an installer puts a wheel's programs near the top of the tree that holds its packages.
    name, scripts = ("mixden.exe", ["Scripts", "bin"]) if sys.platform == "win32" else ("mixden", ["bin"])
    beside = [parent / folder for parent in Path(__file__).parents[1:5] for folder in scripts]
    for folder in [*beside, Path(sysconfig.get_path("scripts"))]:
        if (folder / name).is_file():
            return str(folder / name)
    if found := shutil.which("mixden"):
        return os.path.abspath(found)
    raise MixdenError("the mixden program is missing; install the package again, or put its path in MIXDEN_BINARY")

"""Finds the program."""

import os
import shutil
import sys
from pathlib import Path

from ._errors import MixdenError


def binary() -> str:
    """Return the path in MIXDEN_BINARY, or else of the program that came with the package, or else of one on PATH."""
    if chosen := os.environ.get("MIXDEN_BINARY"):
        return chosen
    # An installer puts a wheel's programs in a folder near the top of the tree that holds its packages.
    names = ("Scripts/mixden.exe", "bin/mixden.exe") if sys.platform == "win32" else ("bin/mixden",)
    for folder in Path(__file__).parents:
        for name in names:
            if (folder / name).is_file():
                return str(folder / name)
    if found := shutil.which("mixden"):
        return os.path.abspath(found)
    raise MixdenError("the mixden program is missing; install the package again, or put its path in MIXDEN_BINARY")

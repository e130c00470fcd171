"""Runs the program, for an environment whose scripts are not on PATH: python -m mixden fit ..."""

import os
import subprocess
import sys

from ._binary import binary

if __name__ == "__main__":
    command = [binary(), *sys.argv[1:]]
    if sys.platform == "win32":  # where exec doesn't wait
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)

"""The manual's example runs."""

import contextlib
import io
import os
import re
from pathlib import Path

import matplotlib
from common import FOLDER, TestCase

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "python.md"


class Manual(TestCase):
    def test_the_example(self) -> None:
        (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
        matplotlib.use("Agg")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(FOLDER)
        names: dict = {}
        with contextlib.redirect_stderr(io.StringIO()):
            exec(compile(example, str(MANUAL), "exec"), names)
        covered = names["test"]["t"].between(names["low"], names["high"]).mean()
        self.assertAlmostEqual(covered, 0.9, delta=0.07)
        self.assertEqual(names["draws"].shape, (1000, 200))

"""The children survive threads, forks, crashes and Ctrl-C, and end with their parent."""

import contextlib
import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import joblib
from common import FOLDER, SMALL, TestCase, assert_same, houses, model, saved

import mixden
from mixden import _child
from mixden._progress import ProgressLine

ENDLESS = {"target": "price", "hidden": 8, "epochs": 10**6, "validation": 0, "threads": 1}


class Terminal(io.StringIO):
    """Standard error, at which the user presses Ctrl-C on seeing progress."""

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        super().write(text)
        if "loss" in text:
            signal.raise_signal(signal.SIGINT)
        return len(text)


def is_running(pid: int) -> bool:
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


class Processes(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.rows = houses(20)
        self.expected = model().predict(self.rows)

    def test_pickle_and_joblib(self) -> None:
        assert_same(pickle.loads(pickle.dumps(model())).predict(self.rows), self.expected)
        for got in joblib.Parallel(2)(joblib.delayed(model().predict)(self.rows) for _ in range(4)):
            assert_same(got, self.expected)

    def test_threads(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            for row, got in enumerate(pool.map(lambda row: model().predict(self.rows[row : row + 1]), range(20))):
                assert_same(got, self.expected[row : row + 1])

    @unittest.skipUnless(hasattr(os, "fork"), "needs fork")
    def test_a_fork_starts_its_own_child(self) -> None:
        with multiprocessing.get_context("fork").Pool(2) as pool:
            for got in pool.starmap(mixden.predict, [(model(), self.rows)] * 8):
                assert_same(got, self.expected)
        assert_same(model().predict(self.rows), self.expected)

    def test_more_models_than_a_child_keeps(self) -> None:
        models = [mixden.fit(houses(), target="price", seed=seed, **SMALL) for seed in range(4)]
        first = [each.predict(self.rows) for each in models]
        with mock.patch.object(_child, "_MODELS_KEPT", 2):
            for each, expected in 2 * list(zip(models, first, strict=True)):
                assert_same(each.predict(self.rows), expected)

    def test_ctrl_c_keeps_the_best_model_so_far(self) -> None:
        child = _child._idle[-1]
        with contextlib.redirect_stderr(Terminal()) as seen, self.assertRaises(mixden.Interrupted) as stopped:
            mixden.fit(houses(), **ENDLESS)
        self.assertRegex(seen.getvalue(), r"^\r +\d+% \|[# ]+\| \d+ s, network 1, training loss [-\d.]+")
        self.assertFalse(child.is_alive())
        self.assertEqual(len(stopped.exception.model.predict(self.rows)), 20)
        assert_same(model().predict(self.rows), self.expected)

    def test_a_crash_is_an_exception(self) -> None:
        child = _child._idle[-1]
        with (
            mock.patch.object(ProgressLine, "show", lambda *_: child._process.kill()),
            contextlib.redirect_stderr(Terminal()),
            self.assertRaisesRegex(mixden.MixdenError, "killed by signal|ended with status"),
        ):
            mixden.fit(houses(), **ENDLESS)
        assert_same(model().predict(self.rows), self.expected)

    def test_a_child_that_died_while_idle_is_replaced(self) -> None:
        process = _child._idle[-1]._process
        process.kill()
        process.wait()
        assert_same(model().predict(self.rows), self.expected)

    @unittest.skipIf(sys.platform == "win32", "needs ps")
    def test_a_busy_child_ends_when_its_parent_is_killed(self) -> None:
        script = f"""
import os, mixden
from mixden._progress import ProgressLine
def die(*_):
    print(next(iter(mixden._child._children))._process.pid, flush=True)
    os._exit(0)
ProgressLine.is_wanted, ProgressLine.show = staticmethod(lambda: True), die
mixden.fit({str(saved(houses(), "endless.parquet"))!r}, **{ENDLESS})
"""
        pid = int(subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(FOLDER)}))
        deadline = time.monotonic() + 60
        while is_running(pid):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_importing_starts_nothing_and_loads_no_optional_library(self) -> None:
        script = "import sys, mixden; print(len(mixden._child._children), *sys.modules)"
        children, *loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
        self.assertEqual(children, "0")
        self.assertFalse({"pandas", "polars", "sklearn", "scipy", "matplotlib", "pyspark"} & set(loaded))

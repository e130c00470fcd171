"""Data and a small model that the tests share."""

import atexit
import functools
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import mixden

SMALL = {"hidden": 8, "epochs": 20, "threads": 1}
SMALL_FLAGS = ("--hidden", 8, "--epochs", 20, "--threads", 1)

_folder = tempfile.TemporaryDirectory()
atexit.register(_folder.cleanup)
FOLDER = Path(_folder.name)


class TestCase(unittest.TestCase):
    """A note that a test doesn't expect fails it."""

    def setUp(self) -> None:
        catcher = warnings.catch_warnings()
        catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("error", mixden.MixdenWarning)


def houses(rows: int = 300, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    area, town = random.uniform(40, 200, rows), random.choice(["Ames", "Bath", "Cork"], rows)
    price = area * np.where(town == "Bath", 3, 2) + random.normal(0, 20, rows)
    return pd.DataFrame({"area": area, "town": town, "price": price})


def sales(times: pd.DatetimeIndex) -> pd.DataFrame:
    noise = np.random.default_rng(0).normal(size=2 * len(times))
    return pd.DataFrame({"unique_id": np.repeat([7, 8], len(times)), "ds": times.append(times), "y": 50 + noise})


@functools.cache
def model() -> mixden.Model:
    return mixden.fit(houses(), target="price", **SMALL)


def saved(value: pd.DataFrame | mixden.Model, name: str) -> Path:
    """Write a frame as Parquet, or a model."""
    if isinstance(value, mixden.Model):
        value.save(FOLDER / name)
    else:
        value.to_parquet(FOLDER / name)
    return FOLDER / name


def command(*arguments: object) -> bytes:
    line = [sys.executable, "-m", "mixden", *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True).stdout


def command_table(*arguments: object) -> pd.DataFrame:
    return pa.ipc.open_stream(command(*arguments, "--format", "arrow")).read_pandas()


def assert_same(got: pd.DataFrame, expected: pd.DataFrame) -> None:
    pd.testing.assert_frame_equal(got, expected, check_exact=True)

"""Time mixden's forecasts beside statsforecast's. Usage: series_speed.py MIXDEN_BINARY DATA_FOLDER [PEER_SERIES]

Both run on one core, and the times are CPU seconds. mixden's include starting, reading CSV and writing it.
statsforecast's are of point forecasts alone, after a first call. It fits each series apart, so it is timed on an even
sample of PEER_SERIES of them (100 by default), and that time is scaled to them all.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GOMAXPROCS="1")

import pathlib
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from statsforecast.models import AutoETS, AutoTheta

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))
from accuracy import run
from panels import TASKS, splits, write

Floats = NDArray[np.float64]
READING = ["--series", "id", "--time", "time", "--target", "y"]


def simulated(count: int, months: int) -> list[Floats]:
    """Return monthly series with a wandering level, a trend, a season and noise."""
    rng = np.random.default_rng(1)
    level = np.cumsum(rng.normal(rng.normal(0.003, 0.005, (count, 1)), 0.02, (count, months)), axis=1)
    season = np.tile(rng.normal(0, 0.15, (count, 12)), months // 12)
    return list(np.exp(rng.normal(6, 1, (count, 1)) + level + season + rng.normal(0, 0.05, (count, months))).round(2))


def command_seconds(*command: str) -> float:
    before = os.times()
    run(*command)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def peer_seconds(models: list[Callable[[int], Any]], series: list[Floats], horizon: int, most: int) -> float:
    def forecast(y: Floats) -> None:
        for model in models:
            model(12).forecast(y=y, h=horizon)

    sample = series[:: max(len(series) // most, 1)]
    forecast(sample[0])
    start = time.process_time()
    for y in sample:
        forecast(y)
    return (time.process_time() - start) * len(series) / len(sample)


def report(title: str, own: float, peer: float) -> None:
    print(f"{title}: mixden {own:.1f} s, statsforecast {peer:.0f} s, {peer / own:.1f} times as fast", flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    binary, data = sys.argv[1], pathlib.Path(sys.argv[2])
    most = int(sys.argv[3]) if len(sys.argv) > 3 else 100
    with tempfile.TemporaryDirectory() as folder:
        history, model, output = f"{folder}/history.csv", f"{folder}/m.mixden", f"{folder}/next.csv"

        series = simulated(10_000, 72)
        rows = [(key, f"{2019 + i // 12}-{1 + i % 12:02}", y) for key, values in enumerate(series) for i, y in enumerate(values.tolist())]
        write(history, ["id", "time", "y"], rows)
        own = command_seconds(binary, "forecast", history, *READING, "--horizon", "12", "-o", output)
        report("10,000 series of 72 months with no fit, against AutoETS", own, peer_seconds([AutoETS], series, 12, most))

        split = next(splits(data, TASKS["tcomp_monthly"]))
        write(history, ["id", "time", "y"], [(key, *row) for key, (past, _) in split.items() for row in past])
        own = command_seconds(binary, "fit", history, *READING, "--horizon", "24", "-o", model)
        own += command_seconds(binary, "forecast", model, history, "-o", output)
        series = [np.array([row[1] for row in past]) for past, _ in split.values()]
        report("Tourism months with a fit, against AutoETS and AutoTheta", own, peer_seconds([AutoETS, AutoTheta], series, 24, most))


if __name__ == "__main__":
    main()

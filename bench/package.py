"""Times the Python package beside the command: its import, one row, and a million rows.

    python bench/package.py [--rows N] [--model FILE]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import mixden
from mixden._binary import binary


def table(rows: int) -> pd.DataFrame:
    """Return six numeric inputs, two categorical ones, and a target whose spread depends on them."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 6))
    frame = pd.DataFrame(x, columns=[f"x{j}" for j in range(6)])
    frame["shop"] = random.choice(["north", "south", "east"], rows)
    frame["plan"] = pd.Categorical(random.choice(["basic", "full"], rows))
    frame["y"] = np.sin(2 * x[:, 0]) + x[:, 1] * (frame["shop"] == "north") + np.exp(x[:, 2] / 2) * random.normal(size=rows) / 4
    return frame


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def import_seconds() -> float:
    script = "import time; started = time.perf_counter(); import mixden; print(time.perf_counter() - started)"
    return statistics.median(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))


def one_row(model: mixden.Model) -> None:
    row = table(1).drop(columns="y")
    kinds = {"dict": row.iloc[0].to_dict(), "pyarrow": pa.table(row), "Polars": pl.from_pandas(row), "pandas": row}
    for name, data in kinds.items():
        times = [seconds(model.predict, data) for _ in range(2000)]
        print(f"one row, {name:8} median {1e3 * np.median(times):.2f} ms, 99th percentile {1e3 * np.quantile(times, 0.99):.2f} ms")


def many_rows(model: mixden.Model, rows: int, folder: Path) -> None:
    """The command reads and writes uncompressed Arrow files, its fastest format."""
    data = table(rows).drop(columns="y")
    arrow = pa.table(data)
    with pa.ipc.new_file(folder / "rows.arrow", arrow.schema) as file:
        file.write_table(arrow, max_chunksize=65536)
    model.save(folder / "model.mixden")
    command = [binary(), "predict", folder / "model.mixden", folder / "rows.arrow", "-o", folder / "out.arrow"]
    pairs = [(seconds(subprocess.check_call, command), seconds(model.predict, data)) for _ in range(3)]
    theirs, ours = np.min(pairs, axis=0)
    print(f"{rows:,} rows: the command {theirs:.2f} s, pandas {ours:.2f} s, which is {theirs / ours:.0%} of its speed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--model", type=Path, help="keep the model in this file between runs")
    options = parser.parse_args()
    print(f"import mixden: {import_seconds():.3f} s")
    is_kept = options.model and options.model.exists()
    model = mixden.load(options.model) if is_kept else mixden.fit(table(2000), target="y", output=options.model)
    one_row(model)
    with tempfile.TemporaryDirectory() as folder:
        many_rows(model, options.rows, Path(folder))


if __name__ == "__main__":
    main()

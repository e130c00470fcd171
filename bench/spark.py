"""Compares Spark's scoring throughput for each core with the command's.

    python bench/spark.py [--rows N] [--runs N] [--models default small]

It needs mixden on PATH, and the package in python/. Both read one Parquet folder of 20 inputs, ask the default
questions and write Parquet: the command on two cores, and Spark on two executors of one core each. Spark's driver
shares the machine. The first of Spark's runs, which starts its workers and compiles its code, is shown apart.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from mixden_spark import Mixden
from pyspark.sql import SparkSession

CORES = 2
MODELS = {"default": [], "small": ["--hidden", "64,64", "--epochs", "5"]}


def write_rows(path: Path, rows: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    x = random.normal(size=(20, rows))
    y = np.sin(2 * x[0]) + x[1] * x[2] + 0.2 * (1 + np.abs(x[3])) * random.normal(size=rows)
    pq.write_table(pa.table({f"x{i}": column for i, column in enumerate(x)} | {"y": y}), path, row_group_size=100_000)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def command(*arguments: object) -> None:
    subprocess.run(["mixden", *map(str, arguments)], check=True, env=os.environ | {"GOMAXPROCS": str(CORES)})


def compare(spark: SparkSession, name: str, folder: Path, rows: int, runs: int) -> None:
    model, data = folder / name, folder / "data"
    command("fit", folder / "train.parquet", "--target", "y", *MODELS[name], "-q", "-o", model)
    mixden = Mixden(spark)

    def on_spark() -> None:
        scored = mixden.predict(model, spark.read.parquet(str(data)).drop("y"))
        scored.select(scored.colRegex("`y_.*`")).write.mode("overwrite").parquet(str(folder / "spark"))

    def alone() -> None:
        command("predict", model, data, "-o", folder / "command.parquet")

    first = seconds(on_spark)
    pairs = [(seconds(alone), seconds(on_spark)) for _ in range(runs)]
    own, shared = (rows / CORES / statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{name:8} {own:10,.0f} {shared:10,.0f} {shared / own:6.2f} {rows / CORES / first:16,.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    options = parser.parse_args()

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, str | int | float | bool] = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    with tempfile.TemporaryDirectory() as name, SparkSession.builder.master(f"local-cluster[{CORES},1,1024]").config(map=settings).getOrCreate() as spark:
        folder = Path(name)
        write_rows(folder / "train.parquet", 2000, seed=CORES)
        (folder / "data").mkdir()
        for part in range(CORES):
            write_rows(folder / "data" / f"{part}.parquet", options.rows // CORES, seed=part)
        print("rows a second for each core\nmodel       command      Spark  ratio  Spark's first run")
        for model in options.models:
            compare(spark, model, folder, options.rows // CORES * CORES, options.runs)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Score mixden's default fit on real data, from its printed quantiles and CDF alone.

Usage: accuracy.py MIXDEN_BINARY DATA_FOLDER [--full] [--tasks FILE] [--flags "FIT FLAGS"] [TASK...]

nll    -ln of the probability given to the cell in which the target was recorded (y +- step/2), over the
       cell's width. It equals the usual NLL for a smooth density, and a spike on a tied value can't inflate it.
crps   twice the mean pinball loss at the 19 levels 0.05 ... 0.95.
cover  the share of cells that touch the central 90% interval.
fair50, fair90, fair99
       the share of rows in the central intervals. A cell that straddles an end counts by the part of its probability inside.

Without --full, sets under 2,000 rows run 5 splits and larger ones 1: the splits on which the peers were scored.
"""

import argparse
import csv
import io
import json
import math
import pathlib
import random
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
LEVELS = [round(0.05 * i, 2) for i in range(1, 20)]
SMALLEST_CELL = 1e-15

Row = list[str]
Cells = list[tuple[float, float]]
Answer = tuple[Any, Any, float]
System = Callable[[Row, list[Row], list[Row], str, Cells], Answer]


def splits(path: pathlib.Path, full: bool) -> Iterator[tuple[Row, list[Row], list[Row]]]:
    """Yield (header, training rows, test rows): the standard splits where there are any, else five seeded folds."""
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    listed = path.with_name("test_rows.txt")
    if listed.exists():
        tests = [set(map(int, line.split())) for line in listed.read_text().splitlines()]
    else:
        order = list(range(len(rows)))
        random.Random(0).shuffle(order)
        tests = [set(order[fold::5]) for fold in range(5)]
    for test in tests[: None if full else 5 if len(rows) < 2000 else 1]:
        yield header, [r for i, r in enumerate(rows) if i not in test], [rows[i] for i in sorted(test)]


def inside(low: float, high: float, level: float) -> float:
    """Return the share of the probability between two values of the CDF that lies in the central interval."""
    first, last = (1 - level) / 2, (1 + level) / 2
    if high <= low:
        return first <= low <= last
    return max(min(high, last) - max(low, first), 0) / (high - low)


def score(system: System, path: pathlib.Path, task: dict[str, Any], full: bool = False) -> dict[str, float]:
    """Average the scores over the splits.

    system(header, train, test, target, cells) returns each test row's quantiles at LEVELS,
    the CDF at both ends of each cell (or None), and the seconds that fitting took.
    """
    results, step = [], task["step"]
    for header, train, test in splits(path, full):
        column = header.index(task["target"])
        truth = [float(row[column]) for row in test]
        hidden = [[*row[:column], "", *row[column + 1 :]] for row in test]
        cells = [(y - step / 2, y + step / 2) for y in truth]
        quantiles, ends, seconds = system(header, train, hidden, task["target"], cells)
        results.append({
            "crps": 2 * statistics.fmean(max(p * (y - q), (p - 1) * (y - q))
                                         for y, row in zip(truth, quantiles, strict=True)
                                         for p, q in zip(LEVELS, row, strict=True)),
            "cover": statistics.fmean(row[0] <= high and low <= row[-1] for (low, high), row in zip(cells, quantiles, strict=True)),
            "seconds": seconds,
        })
        if ends is not None:
            results[-1]["nll"] = statistics.fmean(-math.log(max(high - low, SMALLEST_CELL) / step) for low, high in ends)
            for percent in 50, 90, 99:
                results[-1][f"fair{percent}"] = statistics.fmean(inside(low, high, percent / 100) for low, high in ends)
    return {key: float(f"{statistics.fmean(r[key] for r in results):.5g}") for key in results[0]}


def mixden(binary: str, flags: Sequence[str] = ()) -> System:
    def system(header: Row, train: list[Row], test: list[Row], target: str, cells: Cells) -> Answer:
        with tempfile.TemporaryDirectory() as folder:
            def write(name: str, rows: Iterable[Iterable[object]]) -> str:
                with open(f"{folder}/{name}", "w", newline="", encoding="utf-8") as file:
                    csv.writer(file).writerows(rows)
                return file.name

            model = f"{folder}/model.mixden"
            training = write("train.csv", [header, *train])
            start = time.perf_counter()
            run(binary, "fit", training, "--target", target, "-o", model, *flags)
            seconds = time.perf_counter() - start
            query = write("test.csv", [[*header, "low", "high"], *([*row, *cell] for row, cell in zip(test, cells, strict=True))])
            printed = run(binary, "predict", model, query, "--quantiles", ",".join(map(str, LEVELS)), "--cdf", "low,high")
        rows = list(csv.DictReader(io.StringIO(printed)))
        return ([[float(row[f"{target}_q{p}"]) for p in LEVELS] for row in rows],
                [(float(row[f"{target}_cdf_low"]), float(row[f"{target}_cdf_high"])) for row in rows], seconds)

    return system


def run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command[1]} exited {done.returncode}: {done.stderr.strip()[-300:]}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("data", type=pathlib.Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--flags", default="")
    parser.add_argument("--tasks", type=pathlib.Path, default=HERE / "tasks.json")
    args = parser.parse_intermixed_args()
    tasks = json.loads(args.tasks.read_text())
    for name in args.names or tasks:
        result = score(mixden(args.binary, shlex.split(args.flags)), args.data / tasks[name]["file"], tasks[name], args.full)
        if "peers" in tasks[name]:
            result["over_peer"] = round(result["crps"] / min(tasks[name]["peers"].values()), 3)
        print(json.dumps({"system": "mixden", "task": name, **result}), flush=True)


if __name__ == "__main__":
    main()

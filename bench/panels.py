#!/usr/bin/env python3
"""Score mixden's default forecast on public panels and single series, beside statsforecast's stored scores.

Usage: panels.py MIXDEN_BINARY DATA_FOLDER [--no-fit] [--flags "FLAGS"] [TASK...]

Each task holds out its last horizon; a single series does so from several origins, with a new fit at each.
crps is twice the mean pinball loss at 0.1 ... 0.9, over the history's seasonal naive error, averaged over the series.
peers/series_peers.py gives the scores that panels.json stores.
"""

import argparse
import collections
import csv
import io
import json
import pathlib
import shlex
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from accuracy import run

LEVELS = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
TASKS: dict[str, Any] = json.loads((pathlib.Path(__file__).resolve().parent / "panels.json").read_text())

Task = dict[str, Any]
Rows = list[tuple[Any, ...]]  # of (time, y, *known)
Split = dict[str, tuple[Rows, Rows]]  # each series' history and future
System = Callable[[Task, Split], dict[str, Any]]  # gives each series' quantiles at LEVELS, for each step


def splits(folder: pathlib.Path, task: Task) -> Iterator[Split]:
    series: dict[str, Rows] = collections.defaultdict(list)
    with open(folder / task["file"], newline="", encoding="utf-8") as file:
        for key, time, y, *known in list(csv.reader(file))[1:]:
            series[key].append((time, float(y), *known))
    for back in range(task["origins"]):
        drop = task["horizon"] + back * task["stride"]
        yield {key: (rows[:-drop], rows[-drop:][: task["horizon"]]) for key, rows in series.items()}


def score(system: System, folder: pathlib.Path, task: Task) -> tuple[float, float]:
    """Return the CRPS, and the share of values in the 90% interval."""
    losses, covered = [], []
    for split in splits(folder, task):
        answers = system(task, split)
        for key, (history, future) in split.items():
            past = [row[1] for row in history]
            scale = statistics.fmean(abs(a - b) for a, b in zip(past, past[task["season"] :], strict=False)) or 1
            steps = list(zip((row[1] for row in future), answers[key], strict=True))
            pinballs = [2 * (p - (y < x)) * (y - x) for y, q in steps for p, x in zip(LEVELS[1:-1], q[1:-1], strict=True)]
            losses.append(statistics.fmean(pinballs) / scale)
            covered += [q[0] <= y <= q[-1] for y, q in steps]
    return statistics.fmean(losses), statistics.fmean(covered)


def write(path: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def mixden(binary: str, flags: list[str], fit: bool) -> System:
    def system(task: Task, split: Split) -> dict[str, Any]:
        known = task["known"]
        reading = ["--series", "id", "--time", "time", "--target", "y", "--horizon", str(task["horizon"]), *flags]
        asking = ["--quantiles", ",".join(map(str, LEVELS))]
        with tempfile.TemporaryDirectory() as folder:
            history = write(f"{folder}/history.csv", ["id", "time", "y", *known], [(key, *row) for key, (past, _) in split.items() for row in past])
            if known:
                ahead = [(key, row[0], *row[2:]) for key, (_, future) in split.items() for row in future]
                reading += ["--known", ",".join(known)]
                asking += ["--future", write(f"{folder}/future.csv", ["id", "time", *known], ahead)]
            if fit:
                run(binary, "fit", history, *reading, "-o", f"{folder}/m.mixden")
                printed = run(binary, "forecast", f"{folder}/m.mixden", history, *asking)
            else:
                printed = run(binary, "forecast", history, *reading, *asking)
        answers = collections.defaultdict(list)
        for answer in csv.DictReader(io.StringIO(printed)):
            answers[answer["id"]].append([float(answer[f"y_q{p}"]) for p in LEVELS])
        return answers

    return system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("data", type=pathlib.Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--flags", default="")
    parser.add_argument("--no-fit", action="store_true", help="forecast with no model file")
    args = parser.parse_intermixed_args()
    system = mixden(args.binary, shlex.split(args.flags), not args.no_fit)
    ratios, covers = [], []
    for name in args.names or TASKS:
        crps, cover = score(system, args.data, TASKS[name])
        peers = TASKS[name]["peers"]
        best = min(peers, key=peers.get)
        ratios.append(crps / peers[best])
        covers.append(cover)
        print(f"{name:20} crps {crps:.3f}  cover {cover:.2f}  over {best} {ratios[-1]:.2f}", flush=True)
    print(f"over the best peer: {statistics.geometric_mean(ratios):.3f} in geometric mean, {max(ratios):.2f} at worst")
    print(f"mean cover: {statistics.fmean(covers):.3f}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Run mixden and its peers side by side, and print the tables of docs/performance.md.

Run it from the repository's root, on an idle machine. The default is every section.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterable
from typing import Any

Line = dict[str, Any]
Options = argparse.Namespace
PEERS = "bench/peers"


def run(*command: str, folder: str = ".", **environment: str) -> str:
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)


def lines(output: str) -> list[Line]:
    return [json.loads(line) for line in output.splitlines()]


def table(title: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    print(f"\n## {title}\n\n| {header} |\n" + "|---" * (header.count("|") + 1) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def rate(rows_s: float) -> str:
    return f"{rows_s / 1e6:.3g}M" if rows_s >= 1e6 else f"{rows_s / 1e3:.3g}k"


def fastest(results: Iterable[Line], key: str) -> Line:
    return max(results, key=lambda line: line[key])


def throughput(title: str, task: str, workloads: dict[str, list[Line]]) -> None:
    """Print mixden beside the fastest peer in float32, and then with bfloat16 beside the fastest of all."""
    key = f"{task}_rows_s"
    rows = []
    ratios: list[tuple[float, float]] = []
    for name, results in workloads.items():
        ours = [line for line in results if line["peer"].startswith("mixden")]  # float32, then any bfloat16
        peers = [line for line in results if line not in ours]
        exact = fastest((line for line in peers if not line["peer"].endswith("bf16")), key)
        best = fastest(peers, key)
        ratios.append((ours[0][key] / exact[key], ours[-1][key] / best[key]))
        share = ours[0][key] * ours[0][f"{task}_flop"] / ours[0]["peak_flop_s"]
        rows.append((name, rate(ours[0][key]), f"{share:.0%}", f"{ratios[-1][0]:.1f} ({exact['peer']})",
                     rate(ours[-1][key]), f"{ratios[-1][1]:.1f} ({best['peer']})"))
    means = [f"{statistics.geometric_mean(column):.1f}" for column in zip(*ratios, strict=True)]
    rows.append(("Geometric mean", "", "", means[0], "", means[1]))
    header = "Workload | Rows a second | Of the peak | Over float32 peers | With bfloat16 | Over all peers"
    table(title, header, rows)


def networks(options: Options) -> None:
    results = lines(run("go", "run", "./bench/speed", f"{PEERS}/workloads.json", *options.workloads))
    results += lines(run(options.jax, "speed_jax.py", *options.workloads, folder=PEERS))
    for mode in ["eager", "eager-bf16"] + ["compile", "compile-bf16"] * options.compile:
        results += lines(run(options.torch, "speed_torch.py", mode, *options.workloads, folder=PEERS))
    workloads: dict[str, list[Line]] = {}
    for line in results:
        workloads.setdefault(line["workload"], []).append(line)

    throughput("Training", "train", workloads)
    throughput("Batch prediction", "predict", workloads)
    rows = []
    for name, (ours, *others) in workloads.items():
        least = min(line["one_row_us"] for line in others if "one_row_us" in line)
        rows.append((name, f"{ours['one_row_us']:.3g}", least, f"{least / ours['one_row_us']:.1f}"))
    table("One row from the library", "Workload | µs | Fastest peer | Ratio", rows)
    print(f"\nThe peak is {results[0]['peak_flop_s'] / 1e9:.0f} GFLOP/s.")


def questions(options: Options) -> None:
    peers = lines(run(options.jax, "questions.py", folder=PEERS))
    rows = []
    for line in lines(run("go", "run", "./bench/questions")):
        asked = line["question"], line["components"]
        best = fastest((peer for peer in peers if (peer["question"], peer["components"]) == asked), "rows_s")
        rows.append((*asked, rate(line["rows_s"]), f"{line['rows_s'] / best['rows_s']:.1f} ({best['peer']})"))
    table("Questions about a mixture", "Question | Components | Rows a second | Over the faster peer", rows)


def posterior(options: Options) -> None:
    output = run("go", "test", "-run", "^$", "-bench", "Posterior", "./internal/bayes")
    peer = {str(line["weights"]): line for line in lines(run(options.torch, "posterior_torch.py", folder=PEERS))}
    rows = [(task, size, rate(float(speed)), f"{float(speed) / peer[size][f'{task}_rows_s']:.1f}")
            for task, size, speed in re.findall(r"Posterior/(\w+)/(\d+)\S*\s.*?([\d.]+) rows/s", output)]
    table("A full posterior", "Task | Weights | Rows a second | Over PyTorch", rows)


def reading(options: Options) -> None:
    print("\n## Reading CSV\n\n" + run("go", "run", "./bench/reading", "-python", options.torch), flush=True)


def interfaces(_: Options) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run("go", "build", "-o", f"{folder}/mixden", "./cmd/mixden", CGO_ENABLED="0")
        print("\n## Each feature\n\n" + run("go", "run", "./bench/interfaces", f"{folder}/mixden"), flush=True)


def server(_: Options) -> None:
    print("\n## The server\n\n" + run("go", "run", "./bench/load"), flush=True)


def main() -> None:
    sections = {section.__name__: section for section in (networks, questions, posterior, reading, interfaces, server)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("torch", type=os.path.abspath, help="a Python that has PyTorch and pandas")
    parser.add_argument("jax", type=os.path.abspath, help="a Python that has JAX and Optax")
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--workloads", nargs="+", default=[], help="the networks to time; the default is all")
    parser.add_argument("--compile", action="store_true", help="also time torch.compile, which takes minutes")
    options = parser.parse_args()
    for name in options.sections:
        sections[name](options)


if __name__ == "__main__":
    main()

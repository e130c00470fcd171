#!/usr/bin/env python3
"""Run mixden and its peers side by side, and print the tables of docs/performance.md.

Usage, from the repository's root, on an idle machine:

    bench/compare.py TORCH_PYTHON JAX_PYTHON [SECTION...]

The sections are networks, questions, posterior, reading, interfaces and server; the default is all of them.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from typing import Any

Line = dict[str, Any]
PEERS, WORKLOADS = "bench/peers", "bench/peers/workloads.json"


def run(*command: str, folder: str = ".", **environment: str) -> str:
    return subprocess.run(command, cwd=folder, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def lines(output: str) -> list[Line]:
    return [json.loads(line) for line in output.splitlines()]


def table(title: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    print(f"\n### {title}\n\n| {header} |\n" + "|---" * (header.count("|") + 1) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def rate(rows_s: float) -> str:
    return f"{rows_s / 1e6:.3g}M" if rows_s >= 1e6 else f"{rows_s / 1e3:.3g}k"


def networks(torch: str, jax: str) -> None:
    def ours(*names: str, **environment: str) -> dict[str, Line]:
        return {line["workload"]: line for line in lines(run("go", "run", "./bench/speed", WORKLOADS, *names, **environment))}

    def share(line: Line, key: str) -> str:
        return f"{line[key] * line[key.replace('rows_s', 'flop')] / line['peak_flop_s']:.0%}"

    both, avx2, one = ours(), ours(GODEBUG="cpu.avx512f=off"), ours("wide", GOMAXPROCS="1")["wide"]
    peers = lines(run(jax, "speed_jax.py", folder=PEERS))
    for mode in ("eager", "compile", "eager-bf16"):
        peers += lines(run(torch, "speed_torch.py", mode, folder=PEERS))
    bf16 = {p["workload"]: p for p in peers if p["peer"].endswith("bf16")}
    float32 = {name: [p for p in peers if p["workload"] == name and p is not bf16[name]] for name in both}

    for title, key in (("Training", "train_rows_s"), ("Batch prediction", "predict_rows_s")):
        best = {name: max(float32[name], key=lambda p: p[key]) for name in both}  # noqa: B023
        ratios = {name: line[key] / best[name][key] for name, line in both.items()}
        table(f"{title}, rows a second", "Workload | mixden | Fastest float32 peer | Ratio | Share of peak | AVX2, of its peak | PyTorch bfloat16",
              ((name, rate(line[key]), f"{rate(best[name][key])} ({best[name]['peer']})", f"{ratios[name]:.1f}x", share(line, key),
                share(avx2[name], key), rate(bf16[name][key])) for name, line in both.items()))
        print(f"\nThe ratios' geometric mean is {statistics.geometric_mean(ratios.values()):.1f}x.")
    least = {name: min(p["one_row_us"] for p in float32[name]) for name in both}
    table("One row from the library, µs", "Workload | mixden | Fastest float32 peer | Ratio",
          ((name, f"{line['one_row_us']:.3g}", least[name], f"{least[name] / line['one_row_us']:.1f}x") for name, line in both.items()))
    wide = both["wide"]
    print(f"\nThe FMA peak is {wide['peak_flop_s'] / 1e9:.0f} GFLOP/s, or {avx2['wide']['peak_flop_s'] / 1e9:.0f} with AVX2. All the cores give it "
          f"{wide['peak_flop_s'] / one['peak_flop_s']:.2f} times what one does, and training `wide` {wide['train_rows_s'] / one['train_rows_s']:.2f} times.")


def questions(_: str, jax: str) -> None:
    ours, peers = lines(run("go", "run", "./bench/questions")), lines(run(jax, "questions.py", folder=PEERS))

    def row(line: Line) -> tuple[object, ...]:
        best = max((p for p in peers if (p["question"], p["components"]) == (line["question"], line["components"])), key=lambda p: p["rows_s"])
        return line["question"], line["components"], rate(line["rows_s"]), f"{rate(best['rows_s'])} ({best['peer']})", f"{line['rows_s'] / best['rows_s']:.1f}x"

    table("Questions about a mixture, rows a second", "Question | Components | mixden | Faster peer | Ratio", map(row, ours))


def posterior(torch: str, _: str) -> None:
    ours = re.findall(r"Posterior/(\w+)/(\d+)\S*\s.*?([\d.]+) rows/s", run("go", "test", "-run", "^$", "-bench", "Posterior", "./internal/bayes"))
    peer = {str(line["weights"]): line for line in lines(run(torch, "posterior_torch.py", folder=PEERS))}
    table("A full posterior, rows a second", "Task | Weights | mixden | PyTorch | Ratio",
          ((task, size, rate(float(speed)), rate(peer[size][f"{task}_rows_s"]), f"{float(speed) / peer[size][f'{task}_rows_s']:.1f}x")
           for task, size, speed in ours))


def reading(torch: str, _: str) -> None:
    print("\n### Reading CSV\n\n" + run("go", "run", "./bench/reading", "-python", torch), flush=True)


def interfaces(*_: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run("go", "build", "-o", f"{folder}/mixden", "./cmd/mixden", CGO_ENABLED="0")
        print("\n### Each feature as users call it\n\n" + run("go", "run", "./bench/interfaces", f"{folder}/mixden"), flush=True)


def server(*_: str) -> None:
    print("\n### The server\n\n```\n" + run("go", "run", "./bench/load") + "```", flush=True)


def main() -> None:
    sections = {section.__name__: section for section in (networks, questions, posterior, reading, interfaces, server)}
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(sections):
        raise SystemExit(__doc__)
    for name in sys.argv[3:] or sections:
        sections[name](os.path.abspath(sys.argv[1]), os.path.abspath(sys.argv[2]))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Time the default fit on several numbers of cores, on generated tables of 20 columns.

Usage, on an idle Linux machine: bench/cores.py MIXDEN_BINARY [--rows N...] [--cores N...]
"""

import argparse
import os
import pathlib
import subprocess
import tempfile
import time

import numpy as np


def generate(path: pathlib.Path, rows: int) -> None:
    """Write the table of bench/scale: two branches, whose noise varies, and thirteen idle inputs."""
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(19, rows))
    noise = 0.1 * (1 + abs(x[5])) * rng.normal(size=rows)
    y = np.sin(x[0] * x[1]) + abs(x[2] + x[3]) + rng.integers(2, size=rows) * x[4] + noise
    np.savetxt(path, np.vstack([x, y]).T, "%.4f", ",", header=",".join("abcdefghijklmnopqrsy"), comments="")


def fit(binary: str, data: pathlib.Path, cores: int) -> str:
    """Return the seconds that a fit takes, and how many cores were busy on average."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    model = data.with_name(f"{data.stem}-{cores}.mixden")
    command = ["taskset", "-c", allowed, binary, "fit", str(data), "--target", "y", "-o", str(model)]
    before = os.times()
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    return f"{seconds:.1f} s, {(os.times().children_user - before.children_user) / seconds:.1f} busy"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 4, 16])
    args = parser.parse_args()
    if max(args.cores) > len(os.sched_getaffinity(0)):
        parser.error(f"this machine has {len(os.sched_getaffinity(0))} cores; name fewer with --cores")
    print("| Rows |", " | ".join(f"On {cores}" for cores in args.cores), "|")
    print("|---" * (1 + len(args.cores)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for rows in args.rows:
            data = pathlib.Path(folder, f"{rows}.csv")
            generate(data, rows)
            print(f"| {rows:,} |", " | ".join(fit(args.binary, data, cores) for cores in args.cores), "|", flush=True)


if __name__ == "__main__":
    main()

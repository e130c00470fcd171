#!/usr/bin/env python3
"""Compare how fast two mixden binaries predict, each with its own default model. Usage: prediction.py OLD NEW

The tables are the one of bench/interfaces, which has a skewed target with two peaks, and the robot arm, which has two
targets. Each time is the least processor time of three runs, from CSV to CSV.
"""

import math
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path


def write_claims(path: Path, rows: int) -> None:
    rng = random.Random(rows)
    lines = ["a,b,c,d,e,f,g,h,i,claim"]
    for _ in range(rows):
        x = [round(rng.gauss(0, 1), 4) for _ in range(9)]
        level = 6 + math.sin(2 * x[0]) * x[1] / 2 + abs(x[2] + x[3]) / 3 + rng.randrange(2) * math.tanh(x[4])
        lines.append(",".join(map(str, [*x, round(math.exp(level + rng.gauss(0, 0.1)), 2)])))
    path.write_text("\n".join(lines) + "\n")


def seconds(folder: Path, binary: Path, arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([binary, *arguments.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binaries = [Path(path).resolve() for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in 5000, 50_000, 300_000:
            write_claims(folder / f"claims{rows}.csv", rows)
        seconds(folder, binaries[0], "example robot-arm -o arm.csv")
        seconds(folder, binaries[0], "example robot-arm --rows 2000 --seed 1 -o arm2000.csv")
        for i, binary in enumerate(binaries):
            seconds(folder, binary, f"fit claims5000.csv --target claim --quiet -o claims.{i}")
            seconds(folder, binary, f"fit arm.csv --target shoulder,elbow --quiet -o arm.{i}")
        print("| Table | Flags | Old, µs a row | New | Ratio |\n|---|---|---|---|---|")
        for table, rows, flags in ("claims", 300_000, ""), ("claims", 50_000, "--modes 2"), ("arm", 2000, "--modes 2"):
            old, new = (
                min(seconds(folder, binary, f"predict {table}.{i} {table}{rows}.csv {flags}") for _ in range(3)) / rows
                for i, binary in enumerate(binaries)
            )
            print(f"| {table} | {flags} | {old * 1e6:.1f} | {new * 1e6:.1f} | {old / new:.1f} |", flush=True)


if __name__ == "__main__":
    main()

"""Time pandas.read_csv on one file, and print the result as JSON for main.go."""

import json
import sys
import time
from pathlib import Path

import pandas as pd  # type: ignore[import-untyped,unused-ignore]


def peak_bytes() -> int:
    """Return the most memory that this process has held, or 0 off Linux."""
    status = Path("/proc/self/status")
    if not status.exists():
        return 0
    return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])


def main(path: str) -> None:
    start = time.perf_counter()
    frame = pd.read_csv(path)
    seconds = time.perf_counter() - start
    peak = peak_bytes()
    total = float(frame.sum().sum())
    print(json.dumps({"seconds": seconds, "peak": peak, "sum": total}))


if __name__ == "__main__":
    main(sys.argv[1])

"""Kills fits at random moments and resumes them. Each must end in the bytes of an unbroken fit.

    python bench/resume.py MIXDEN [--kills 50] [--seed 0]

It also checks that a checkpoint never goes backwards, and prints how old the checkpoint was at the kills.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

INTERVAL = 0.1  # seconds between checkpoints
KILLS_EACH = 5  # and then the fit is left to finish
FITS = [
    ("inverted-sine", "--target t --effort 0.3"),
    ("robot-arm", "--target shoulder,elbow --hidden 32,32 --members 3 --epochs 40 --dropout 0.1"),
    ("cubic-gap", "--target y --hidden 32 --optimizer soap --epochs 300 --posterior auto"),
]


def saved_steps(checkpoint: Path) -> list[int]:
    """Return each job's steps, from the header of the safetensors file."""
    if not checkpoint.exists():
        return []
    content = checkpoint.read_bytes()
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    return [state["step"] for state in json.loads(header["__metadata__"]["description"])["states"]]


def kill_and_resume(fit: list[str], folder: Path, moments: list[float]) -> list[float | None]:
    """Return the checkpoint's age at each kill, or None where that run had not written it yet."""
    checkpoint, model = folder / "checkpoint", folder / "resumed"
    checkpoint.unlink(missing_ok=True)
    command = [*fit, "--checkpoint", str(checkpoint), "--checkpoint-every", f"{INTERVAL}s", "-o", str(model)]
    ages: list[float | None] = []
    for moment in moments:
        before, started = saved_steps(checkpoint), time.time()
        with subprocess.Popen(command) as process:
            time.sleep(moment)
            if process.poll() is not None:  # the last run, below, fails as well if this one did
                break
            process.kill()
            killed = time.time()
        after = saved_steps(checkpoint)
        if len(after) < len(before) or any(now < then for then, now in zip(before, after, strict=False)):
            sys.exit(f"the checkpoint went from {before} back to {after}")
        written = checkpoint.stat().st_mtime if after else 0
        ages.append(killed - written if written > started else None)
    subprocess.run(command, check=True)
    if model.read_bytes() != (folder / "unbroken").read_bytes():
        sys.exit(f"{' '.join(fit)}: killed after {moments} s, it ended in other bytes")
    return ages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mixden")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    moments = random.Random(options.seed)
    for problem, flags in FITS:
        with tempfile.TemporaryDirectory() as name:
            folder, data = Path(name), str(Path(name, "data.csv"))
            subprocess.run([options.mixden, "example", problem, "-o", data], check=True)
            fit = [options.mixden, "fit", data, *flags.split(), "--quiet"]
            started = time.monotonic()
            subprocess.run([*fit, "-o", folder / "unbroken"], check=True)
            span = 2.5 * (time.monotonic() - started) / KILLS_EACH  # so that a fit's kills reach to its end
            ages: list[float | None] = []
            while (left := options.kills - len(ages)) > 0:
                ages += kill_and_resume(fit, folder, [moments.uniform(0, span) for _ in range(min(left, KILLS_EACH))])
        known = [age for age in ages if age is not None] or [float("nan")]
        print(f"{problem} {flags}: the same bytes after {len(ages)} kills, of which {ages.count(None)} came before a write.")
        print(f"  At the rest the checkpoint's age was {statistics.median(known):.2f} s in the median and {max(known):.2f} s at most; the interval is {INTERVAL} s.")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Print what full covariance and adversarial training do on real data. Usage: options.py MIXDEN_BINARY DATA_FOLDER"""

import csv
import json
import pathlib
import statistics
import sys
import tempfile

from accuracy import HERE, run, splits

JOINT = {"sarcos": ",".join(f"torque{i}" for i in range(1, 8)), "enb2012": "heating_load,cooling_load"}
PLAIN = ("--hidden", "128,128")


def covariance(binary: str, data: pathlib.Path) -> None:
    print("| Joint NLL | Diagonal | Full | Gain |\n|---|---|---|---|")
    for name, targets in JOINT.items():
        for label, flags in (("default fit", ()), ("plain", PLAIN)):
            diagonal, full = (json.loads(run(binary, "cv", str(data / f"real/{name}.csv"), "--target", targets, "--folds", "3", "--covariance", form,
                                             "--json", *flags))["nll"] for form in ("diagonal", "full"))
            print(f"| {name}, {label} | {diagonal:.2f} | {full:.2f} | {diagonal - full:.2f} |", flush=True)


def adversarial(binary: str, data: pathlib.Path) -> None:
    tasks = json.loads((HERE / "tasks.json").read_text())
    print("\n| NLL, clean / attacked | None | `blend` | `twice` |\n|---|---|---|---|")
    for name in ("concrete", "power", "protein"):
        cells = []
        for flags in ((), ("--adversarial", "blend"), ("--adversarial", "twice")):
            steps = []
            for header, train, test in splits(data / tasks[name]["file"], full=False):
                with tempfile.TemporaryDirectory() as folder:
                    for part, rows in (("train", train), ("test", test)):
                        with open(f"{folder}/{part}.csv", "w", newline="", encoding="utf-8") as file:
                            csv.writer(file).writerows([header, *rows])
                    run(binary, "fit", f"{folder}/train.csv", "--target", tasks[name]["target"], "-o", f"{folder}/m", *PLAIN, *flags)
                    scores = run(binary, "eval", f"{folder}/m", f"{folder}/test.csv", "--json", "--stress", "--steps", "1", "--epsilon", "0.08")
                    steps.append(json.loads(scores)["stress"])
            cells.append(" / ".join(f"{statistics.fmean(s[i]['nll'] for s in steps):.2f}" for i in range(2)))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    covariance(sys.argv[1], pathlib.Path(sys.argv[2]))
    adversarial(sys.argv[1], pathlib.Path(sys.argv[2]))

#!/usr/bin/env python3
"""Time the default fit beside CatBoost's, with uncertainty, and score both by CRPS on rows that neither has seen.

Usage: boosting.py MIXDEN_BINARY [ROWS | FILE:TARGET]...

ROWS stands for a generated table with 20 inputs. The default is 10000 100000 1000000. mixden's time includes reading
its CSV file and saving the model; CatBoost's starts from a table in memory. Needs catboost, pandas and scipy.
"""

import io
import subprocess
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from scipy.stats import norm

LEVELS = np.round(np.arange(1, 20) * 0.05, 2)


def generate(rows: int) -> pd.DataFrame:
    """Return curves, an interaction, a step and a category, with skewed noise whose size varies, among idle inputs."""
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, 18)).round(4)
    shop, region = rng.integers(30, size=rows), rng.integers(5, size=rows)
    centre = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + (x[:, 3] > 0.5) + 0.3 * x[:, 4:10].sum(axis=1) + np.cos(shop)
    noise = (0.3 + 0.3 * np.abs(x[:, 10])) * (rng.gamma(4, size=rows) - 4) / 2
    table = pd.DataFrame(x, columns=[f"x{i}" for i in range(18)])
    return table.assign(shop=[f"s{i}" for i in shop], region=[f"r{i}" for i in region], y=(centre + noise).round(4))


def crps(quantiles: np.ndarray, truth: np.ndarray) -> float:
    miss = truth[:, None] - quantiles
    return float(2 * np.maximum(LEVELS * miss, (LEVELS - 1) * miss).mean())


def mixden(binary: str, train: pd.DataFrame, test: pd.DataFrame, target: str) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(f"{folder}/train.csv", index=False)
        test.to_csv(f"{folder}/test.csv", index=False)
        model = f"{folder}/model.mixden"
        start = time.perf_counter()
        subprocess.run([binary, "fit", f"{folder}/train.csv", "--target", target, "-o", model], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        printed = subprocess.check_output([binary, "predict", model, f"{folder}/test.csv", "--quantiles", ",".join(map(str, LEVELS))])
    return seconds, pd.read_csv(io.BytesIO(printed))[[f"{target}_q{level}" for level in LEVELS]].to_numpy()


def catboost(train: pd.DataFrame, test: pd.DataFrame, target: str) -> tuple[float, np.ndarray]:
    words = list(train.select_dtypes(exclude="number"))
    blanks = dict.fromkeys(words, "")
    inputs = train.drop(columns=target).fillna(blanks)
    model = CatBoostRegressor(loss_function="RMSEWithUncertainty", cat_features=words, verbose=False, allow_writing_files=False)
    start = time.perf_counter()
    model.fit(inputs, train[target])
    seconds = time.perf_counter() - start
    mean, variance = model.predict(test.drop(columns=target).fillna(blanks)).T
    return seconds, mean[:, None] + np.sqrt(variance)[:, None] * norm.ppf(LEVELS)


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    print("| Table | Rows | Seconds | CatBoost's | Times as fast | CRPS over CatBoost's |\n|---|---|---|---|---|---|")
    for name in sys.argv[2:] or ["10000", "100000", "1000000"]:
        if name.isdigit():
            table, target, held = generate(int(name) + 10_000), "y", 10_000
        else:
            path, target = name.rsplit(":", 1)
            table = pd.read_csv(path).sample(frac=1, random_state=0)
            held = len(table) // 5
        train, test = table[held:], table[:held]
        ours, our_quantiles = mixden(sys.argv[1], train, test, target)
        theirs, their_quantiles = catboost(train, test, target)
        truth = test[target].to_numpy()
        ratio = crps(our_quantiles, truth) / crps(their_quantiles, truth)
        print(f"| {name} | {len(train):,} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()

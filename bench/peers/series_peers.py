"""Score statsforecast as bench/panels.py scores mixden. Usage: series_peers.py DATA_FOLDER [TASK...]

naive is the seasonal naive forecast. average is the mean of the quantiles of ets, theta and, where it ran, arima.
ARIMA runs on single series and on yearly panels. A weekly season is left to MSTL and Theta, as ETS has none that long.
ets+x is ETS on the series less the known column's effects, which a regression of the logarithm gives.
empirical, for the daily counts, is the quantiles of the last 84 days.
Quantiles are cut at 0 where the history is never negative. A model that fails on a series falls back to naive.
"""

import datetime
import functools
import json
import pathlib
import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from statsforecast.models import MSTL, AutoARIMA, AutoETS, AutoTheta, Naive, SeasonalNaive

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))
from panels import LEVELS, TASKS, Rows, Split, Task, score

Floats = NDArray[np.float64]
WIDTHS = [90, 80, 60, 40, 20]


def quantiles(model: Any, y: Floats, horizon: int) -> Floats:
    f = model.forecast(y=y, h=horizon, level=WIDTHS)
    q = np.sort(np.column_stack([f["mean"], *(f[f"{side}-{width}"] for side in ("lo", "hi") for width in WIDTHS)]), axis=1)
    if not np.isfinite(q).all():
        raise ValueError("not finite")
    return np.maximum(q, 0) if y.min() >= 0 else q


def ets_with_effects(task: Task, y: Floats, rows: Rows) -> Floats:
    n = len(y)
    labels = [str(row[2]) for row in rows]
    usual = max(set(labels), key=labels.count)
    weekend = [task["known"] == ["holiday"] and datetime.date.fromisoformat(row[0]).weekday() > 4 for row in rows]
    days = list(zip(labels, weekend, strict=True))
    events = sorted({day for day in days[:n] if day[0] != usual})
    x = np.array([[event == day for event in events] for day in days], float)
    design = np.hstack([x[:n], np.eye(7)[np.arange(n) % 7], np.eye(n // 28 + 1)[np.arange(n) // 28]])
    weights = np.linalg.lstsq(design, np.log(np.maximum(y, 0.05 * y.mean())), rcond=None)[0]
    effect = np.exp(x @ weights[: len(events)])
    return quantiles(AutoETS(task["season"]), y / effect[:n], task["horizon"]) * effect[n:, None]


def forecasts(task: Task, history: Rows, future: Rows) -> dict[str, Floats]:
    y = np.array([row[1] for row in history], float)
    season, horizon = task["season"], task["horizon"]
    models = {"naive": SeasonalNaive(season) if season > 1 else Naive(), "ets": MSTL(season) if season == 52 else AutoETS(season), "theta": AutoTheta(season)}
    if not task["known"] and (task["origins"] > 1 or len(history[0][0]) == 4):
        models["arima"] = AutoARIMA(season_length=season, approximation=season > 4)
    out: dict[str, Floats] = {}
    for name, model in models.items():
        try:
            out[name] = quantiles(model, y, horizon)
        except Exception:
            out[name] = out["naive"]
            print(" ", name, "fell back", len(y), file=sys.stderr)
    out["average"] = np.mean([q for name, q in out.items() if name != "naive"], axis=0)
    if season == 52:
        out["mstl"] = out.pop("ets")
    if season == 7 and not task["known"]:
        out["empirical"] = np.tile(np.quantile(y[-84:], LEVELS, method="inverted_cdf"), (horizon, 1))
    if task["known"]:
        out["ets+x"] = ets_with_effects(task, y, history + future)
    return out


@functools.cache
def cached_forecasts(name: str, history: tuple[Any, ...], future: tuple[Any, ...]) -> dict[str, Floats]:
    return forecasts(TASKS[name], list(history), list(future))


def system(name: str, model: str, _: Task, split: Split) -> dict[str, Floats]:
    return {key: cached_forecasts(name, tuple(history), tuple(future))[model] for key, (history, future) in split.items()}


def main() -> None:
    warnings.simplefilter("ignore")
    for name in sys.argv[2:] or TASKS:
        task = TASKS[name]
        scores = {model: round(score(functools.partial(system, name, model), pathlib.Path(sys.argv[1]), task)[0], 4) for model in task["peers"]}
        print(json.dumps({"task": name, "peers": scores}), flush=True)


if __name__ == "__main__":
    main()

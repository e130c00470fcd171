"""Backtest the seasonal naive forecast, ETS and quantile LightGBM. Usage: forecast_peers.py TASKS.json DATA [TASK...]

Each is fitted to the first 80% of a series' rows and scored from 40 evenly spaced origins in the rest, as
bench/forecast scores mixden. Each has several variants, and takes the one with the best CRPS on the latest 15% of
its training rows. Prints one JSON line for each peer and task.
"""

import itertools
import json
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.interpolate import interp1d
from scipy.stats import norm
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
LEVELS = (np.arange(200) + 0.5) / 200
TREE_LEVELS = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98]
TREE_ROWS = 60_000


@dataclass
class Series:
    frame: pd.DataFrame  # on regular steps, with gaps filled from the past
    y: Floats  # the same for the target
    truth: Floats  # NaN in the gaps
    horizon: int
    seasons: list[int]


def load(task: dict[str, Any], folder: Path) -> tuple[Series, int]:
    frame = pd.read_csv(folder / task["file"])
    times = pd.to_datetime(frame.pop(task["time"][0]))
    if len(task["time"]) > 1:
        times += pd.to_timedelta(frame.pop(task["time"][1]), unit="h")
    step = times.diff().min()
    frame = frame.set_index(times).asfreq("MS" if step >= pd.Timedelta(days=28) else step)
    truth = frame.pop(task["target"])
    cut = frame.index.get_loc(times[len(times) * 8 // 10])
    return Series(frame.ffill(), truth.ffill().to_numpy(float), truth.to_numpy(float), task["horizon"], task["seasons"]), cut


def starts_within(s: Series, first: int, end: int, count: int) -> Ints:
    return first + np.arange(count) * (end - first - s.horizon) // (count - 1)


def scores(s: Series, starts: Ints, quantiles: Floats) -> dict[str, float]:
    y = s.truth[starts[:, None] + np.arange(s.horizon)]
    miss = y[..., None] - quantiles
    crps = 2 * np.maximum(LEVELS * miss, (LEVELS - 1) * miss).mean(-1)
    low, high = np.quantile(quantiles, [0.05, 0.95], axis=-1, method="hazen")
    inside = np.where(np.isnan(y), np.nan, (low <= y) & (y <= high))
    return {"rows": int(np.isfinite(y).sum()), "crps": np.nanmean(crps), "coverage_first": np.nanmean(inside[:, 0]), "coverage_last": np.nanmean(inside[:, -1])}


# Each peer fits to the steps before a cut, and returns [start][lead][level] for forecasts that begin at the given steps.


def naive(s: Series, cut: int, starts: Ints, season: int) -> Floats:
    """The value one season back, plus the quantiles of that rule's errors in training."""
    lags = (np.arange(s.horizon) // season + 1) * season
    errors = np.array([np.quantile(s.y[lag:cut] - s.y[: cut - lag], LEVELS) for lag in lags])
    quantiles: Floats = s.y[starts[:, None] + np.arange(s.horizon) - lags][..., None] + errors
    return quantiles


def ets(s: Series, cut: int, starts: Ints, season: int, trend: bool, log: bool) -> Floats:
    """Additive errors. The parameters are fitted once, and the states are brought up to each origin."""
    y = np.log1p(s.y) if log else s.y
    form = {"trend": "add" if trend else None, "damped_trend": trend, "seasonal": "add" if season > 1 else None,
            "seasonal_periods": season, "initialization_method": "heuristic"}
    begin = max(cut - 10_000, 0)
    fit = ETSModel(y[begin:cut], **form).fit(disp=False)
    states, origins, leads = ETSModel(y[begin:], **form).smooth(fit.params), starts[:, None] - 1 - begin, np.arange(1, s.horizon + 1)
    mean, effect = states.level[origins] + 0.0 * leads, np.full(s.horizon, fit.smoothing_level)
    if trend:
        damped = np.cumsum(fit.damping_trend**leads)
        mean, effect = mean + states.slope[origins] * damped, effect + fit.smoothing_trend * damped
    if season > 1:
        mean += states.season[origins + leads - season * ((leads - 1) // season + 1)]
        effect += fit.smoothing_seasonal * (leads % season == 0)
    sd = np.sqrt(fit.mse * np.cumsum(np.r_[1, effect[:-1] ** 2]))
    quantiles: Floats = mean[..., None] + sd[:, None] * norm.ppf(LEVELS)
    return np.expm1(quantiles) if log else quantiles


def lag_features(s: Series, origins: Ints, leads: Ints, relative: bool) -> tuple[Floats, Floats]:
    """Return the features of each row, and what its target is measured from: the last value, or 0."""
    then, base = origins + leads, s.y[origins] * relative
    values = [s.y[origins - back] for back in (0, 1, 2, 3, 5, 8, 12, 23)]
    values += [pd.Series(s.y).rolling(span, min_periods=1).mean().to_numpy()[origins] for span in (4, 12, 48, 168)]
    for season in s.seasons:
        lag = ((leads - 1) // season + 1) * season
        values += [s.y[np.maximum(step, 0)] for step in (then - lag, then - lag - season, origins - lag)]
    times = s.frame.index[then]
    others = [leads, s.y[origins], pd.Series(s.y).diff().abs().rolling(24, min_periods=1).mean().to_numpy()[origins],
              times.hour + times.minute / 60, times.dayofweek, times.dayofyear, *s.frame.to_numpy(float)[origins].T]
    return np.column_stack([value - base for value in values] + others), base


def trees(s: Series, cut: int, starts: Ints, relative: bool, rounds: int, levels: list[float]) -> Floats:
    """One model for each level, with the lead as a feature. Other levels are interpolated on the normal scale."""
    rng, rows = np.random.default_rng(0), min(TREE_ROWS, cut * s.horizon)
    origins, leads = rng.integers(24, cut - s.horizon, rows), rng.integers(1, s.horizon + 1, rows)
    x, base = lag_features(s, origins, leads, relative)
    data = lightgbm.Dataset(x, s.y[origins + leads] - base)
    x, base = lag_features(s, np.repeat(starts - 1, s.horizon), np.tile(np.arange(1, s.horizon + 1), len(starts)), relative)
    settings = {"objective": "quantile", "learning_rate": 0.08, "min_data_in_leaf": 100, "feature_fraction": 0.7, "num_threads": 1, "verbose": -1}
    fitted = np.sort([base + lightgbm.train(settings | {"alpha": level}, data, rounds).predict(x) for level in levels], axis=0).T
    if len(levels) > 1:
        fitted = interp1d(norm.ppf(levels), fitted, fill_value="extrapolate")(norm.ppf(LEVELS))
    return np.broadcast_to(fitted, (len(x), len(LEVELS))).reshape(len(starts), s.horizon, -1)


def best(s: Series, cut: int, variants: Iterable["partial[Floats]"]) -> "partial[Floats]":
    inner = cut * 85 // 100
    starts = starts_within(s, inner, cut, 200)
    return min(variants, key=lambda method: scores(s, starts, method(s, inner, starts))["crps"])


def peers(s: Series, cut: int) -> Iterable[tuple[str, "partial[Floats]"]]:
    yield "naive", best(s, cut, (partial(naive, season=season) for season in s.seasons))
    forms = itertools.product([1, *s.seasons], (False, True), (False, True) if s.y[:cut].min() >= 0 else (False,))
    yield "ets", best(s, cut, (partial(ets, season=season, trend=trend, log=log) for season, trend, log in forms))
    medians = (partial(trees, relative=relative, rounds=rounds, levels=[0.5]) for relative in (False, True) for rounds in (40, 120, 360))
    yield "lightgbm", partial(best(s, cut, medians), levels=TREE_LEVELS)


def main() -> None:
    warnings.simplefilter("ignore")
    tasks = json.loads(Path(sys.argv[1]).read_text())
    for name in sys.argv[3:] or sorted(tasks):
        s, cut = load(tasks[name], Path(sys.argv[2]))
        starts = starts_within(s, cut, len(s.y), 40)
        for peer, method in peers(s, cut):
            print(json.dumps({"peer": peer, "task": name, "variant": method.keywords, **scores(s, starts, method(s, cut, starts))}), flush=True)


if __name__ == "__main__":
    main()

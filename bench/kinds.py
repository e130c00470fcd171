#!/usr/bin/env python3
"""Score the default fit beside the usual tools, on real classes, lifetimes and totals over an exposure.

Usage: kinds.py MIXDEN_BINARY DATA_FOLDER [--flags "FIT FLAGS"] [--folds N] [TASK...]

Needs scikit-learn, LightGBM, lifelines and statsmodels, which also ship some of the tables. Every system is scored
here, from its predictions, on the same seeded folds. A difference comes with the standard error of its paired rows.
"""

import argparse
import io
import pathlib
import shlex
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lifelines
import lifelines.datasets
import lightgbm
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import xlogy
from sklearn import datasets
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV, TweedieRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

Frame = Any
# A scorer takes the training and the test rows, and returns each system's loss on each test row.
Scorer = Callable[["Mixden", Frame, Frame], dict[str, Any]]
SIDE_COLUMNS = ["y", "event", "exposure"]


@dataclass
class Mixden:
    binary: str
    flags: list[str]

    def predict(self, train: Frame, test: Frame, fitting: list[str], asking: list[str]) -> Frame:
        with tempfile.TemporaryDirectory() as folder:
            train.to_csv(f"{folder}/train.csv", index=False)
            test.to_csv(f"{folder}/test.csv", index=False)
            for command in (["fit", "train.csv", "--target", "y", "-o", "m", *fitting, *self.flags], ["predict", "m", "test.csv", *asking]):
                done = subprocess.run([self.binary, *command], cwd=folder, capture_output=True, text=True, check=True)
        return pd.read_csv(io.StringIO(done.stdout))


def inputs(rows: Frame) -> Frame:
    return rows.drop(columns=SIDE_COLUMNS, errors="ignore")


def designs(train: Frame, test: Frame) -> tuple[Any, Any]:
    """Return standardised numbers, flags for blanks, and a column for each category of at least 10 rows."""
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    levels = OneHotEncoder(min_frequency=10, handle_unknown="infrequent_if_exist", sparse_output=False)
    encoder = make_column_transformer((numbers, make_column_selector(dtype_include="number")), remainder=levels)
    return encoder.fit_transform(inputs(train)), encoder.transform(inputs(test))


def classes(mixden: Mixden, train: Frame, test: Frame) -> dict[str, Any]:
    """Log loss. Logistic regression tunes its penalty, and LightGBM its number of trees, by 5-fold cross-validation."""
    names = sorted(set(train.y))
    codes, truth = (np.searchsorted(names, rows.y.to_numpy()) for rows in (train, test))
    x, new = designs(train, test)
    logistic = LogisticRegressionCV(Cs=np.logspace(-3, 3, 7), scoring="neg_log_loss", max_iter=300).fit(x, codes)
    goal = {"objective": "multiclass", "num_class": len(names)} if len(names) > 2 else {"objective": "binary"}
    settings = goal | {"verbose": -1, "num_threads": 1}
    history = lightgbm.cv(settings, lightgbm.Dataset(x, codes), 300, callbacks=[lightgbm.early_stopping(20, verbose=False)])
    boosted = np.asarray(lightgbm.train(settings, lightgbm.Dataset(x, codes), len(next(iter(history.values())))).predict(new))
    chances = {
        "mixden": mixden.predict(train, test, ["--classes"], [])[[f"y_p_{name}" for name in names]].to_numpy(),
        "logistic regression": logistic.predict_proba(new),
        "LightGBM": boosted if boosted.ndim == 2 else np.c_[1 - boosted, boosted],
    }
    return {system: -np.log(np.maximum(p[np.arange(len(test)), truth], 1e-15)) for system, p in chances.items()}


def lifetimes(mixden: Mixden, train: Frame, test: Frame) -> dict[str, Any]:
    """The Brier score weighted for censoring, averaged over nine times, and the concordance."""
    times = np.unique(train.y[train.event == 1].quantile(np.arange(1, 10) / 10).round())
    answers = mixden.predict(train, test, ["--event", "event"], ["--survival", ",".join(f"{t:g}" for t in times)])
    curves = {"mixden": answers[[f"y_survival_{t:g}" for t in times]].to_numpy()}
    x, new = (pd.DataFrame(design).add_prefix("x") for design in designs(train, test))
    for name, fitter in (("Cox", lifelines.CoxPHFitter), ("Weibull", lifelines.WeibullAFTFitter)):
        fitted = fitter(penalizer=1e-3).fit(x.assign(y=train.y.to_numpy(), event=train.event.to_numpy()), "y", "event")
        curves[name] = fitted.predict_survival_function(new, times).to_numpy().T
    followed = lifelines.KaplanMeierFitter().fit(train.y, 1 - train.event).survival_function_at_times
    y, event = test.y.to_numpy()[:, None], test.event.to_numpy()[:, None]
    ended = (y <= times) * event / np.maximum(followed(test.y - 1e-6).to_numpy()[:, None], 1e-3)
    lasting = (y > times) / followed(times).to_numpy()
    losses = {name: (ended * p**2 + lasting * (1 - p) ** 2).mean(axis=1) for name, p in curves.items()}
    concordance = {name: lifelines.utils.concordance_index(test.y, p.mean(axis=1), test.event) for name, p in curves.items()}
    return losses | {f"concordance {name}": np.full(len(test), value) for name, value in concordance.items()}


def totals(power: float) -> Scorer:
    """Return the scorer for the deviance of the rate, weighted by exposure: Poisson for a power of 1, and else Tweedie."""

    def deviance(y: Any, mean: Any) -> Any:
        if power == 1:
            return 2 * (xlogy(y, y / mean) - y + mean)
        a, b = 1 - power, 2 - power
        return 2 * (y**b / (a * b) - y * mean**a / a + mean**b / b)

    def score(mixden: Mixden, train: Frame, test: Frame) -> dict[str, Any]:
        x, new = designs(train, test)
        glm = TweedieRegressor(power=power, link="log", solver="newton-cholesky")
        tuned = GridSearchCV(glm, {"alpha": np.logspace(-5, 2, 8)}, cv=3).fit(x, train.y / train.exposure, sample_weight=train.exposure)
        rates = {
            "mixden": (mixden.predict(train, test, ["--exposure", "exposure"], []).y_mean / test.exposure.to_numpy()).to_numpy(),
            "Poisson GLM" if power == 1 else "Tweedie GLM": tuned.predict(new),
        }
        weights = (test.exposure / train.exposure.mean()).to_numpy()
        return {name: weights * deviance((test.y / test.exposure).to_numpy(), rate) for name, rate in rates.items()}

    return score


def tasks(folder: pathlib.Path) -> dict[str, tuple[Scorer, Callable[[], Frame]]]:
    def read(name: str, **renamed: str) -> Frame:
        return pd.read_csv(folder / f"{name}.csv").rename(columns=renamed)

    def shipped(load: Any) -> Frame:
        return load(as_frame=True).frame.rename(columns={"target": "y"})

    def borrowers(target: str) -> Frame:
        rows = read("business/loans", **{target: "y"})
        known = ["emp_length", "homeownership", "annual_income", "verified_income", "debt_to_income", "inquiries_last_12m", "total_credit_lines",
                 "num_mort_accounts", "loan_purpose", "term", "interest_rate", "y"]
        return rows[known].assign(exposure=2018 - rows.earliest_credit_line)

    def stays(target: Callable[[Frame], Any]) -> Frame:
        rows = read("business/hotel_rates")
        known = ["lead_time", "adults", "children", "meal", "market_segment", "reserved_room_type", "customer_type", "historical_adr"]
        nights = rows.stays_in_weekend_nights + rows.stays_in_week_nights
        return rows[known].assign(exposure=nights, y=target(rows.assign(nights=nights)))[nights > 0]

    def affairs() -> Frame:
        rows = sm.datasets.fair.load_pandas().data
        return rows.assign(y=(rows.affairs > 0).astype(int)).drop(columns="affairs")

    return {
        "breast_cancer": (classes, lambda: shipped(datasets.load_breast_cancer)),
        "wine": (classes, lambda: shipped(datasets.load_wine)),
        "iris": (classes, lambda: shipped(datasets.load_iris)),
        "digits": (classes, lambda: shipped(datasets.load_digits)),
        "smoker": (classes, lambda: read("real/insurance", smoker="y")),
        "abalone_sex": (classes, lambda: read("real/abalone", sex="y")),
        "vote": (classes, lambda: sm.datasets.anes96.load_pandas().data.rename(columns={"vote": "y"}).astype({"y": int})),
        "affairs": (classes, affairs),
        "gbsg": (lifetimes, lambda: read("real/gbsg_survival", rfstime="y", status="event")),
        "rossi": (lifetimes, lambda: lifelines.datasets.load_rossi().rename(columns={"week": "y", "arrest": "event"})),
        "lung": (lifetimes, lambda: lifelines.datasets.load_lung().rename(columns={"time": "y", "status": "event"}).drop(columns="inst")),
        "relapses": (totals(1), lambda: read("real/gbsg_survival", rfstime="exposure", status="y")),
        "missed_payments": (totals(1), lambda: borrowers("num_historical_failed_to_pay")),
        "booking_changes": (totals(1), lambda: stays(lambda rows: rows.booking_changes)),
        "collections": (totals(1.5), lambda: borrowers("total_collection_amount_ever")),
        "hotel_bills": (totals(1.5), lambda: stays(lambda rows: (rows.avg_price_per_room * rows.nights).round(2))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--flags", default="")
    parser.add_argument("--folds", type=int, default=5, help="how many of the five folds to run")
    args = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    mixden = Mixden(str(args.binary.resolve()), shlex.split(args.flags))
    for name, (scorer, load) in tasks(args.folder).items():
        if args.names and name not in args.names:
            continue
        rows = load()
        splits = list(KFold(5, shuffle=True, random_state=0).split(rows))[: args.folds]
        losses = pd.concat(pd.DataFrame(scorer(mixden, rows.iloc[train], rows.iloc[test])) for train, test in splits)
        cells = []
        for system, values in losses.items():
            peer = system != "mixden" and not system.startswith("concordance")
            cells.append(f"{system} {values.mean():.4g}" + (f" ± {(values - losses.mixden).sem():.2g}" if peer else ""))
        print(f"| {name} | {len(rows)} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()

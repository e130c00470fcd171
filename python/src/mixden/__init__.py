"""Predict a whole probability distribution for each row of a table, or each step of a series.

>>> model = mixden.fit(train, target="charges")
>>> model.predict(test, quantiles=[0.05, 0.95], survival=20000)
>>> model.distribution(test).cdf(10000)

Each command of the mixden program is a function here, and each flag is a keyword. The program comes with the package,
runs as a child process, and works out every number.
"""

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from . import _commands
from ._commands import *  # noqa: F403
from ._distribution import Distribution
from ._errors import ArgumentError, Interrupted, MixdenError, MixdenWarning
from ._model import Model, Plan, load
from ._results import Report, Result
from ._scorers import neg_crps, neg_nll

if TYPE_CHECKING:
    from ._estimators import MixdenClassifier as MixdenClassifier
    from ._estimators import MixdenRegressor as MixdenRegressor

__all__ = [
    "ArgumentError",
    "Distribution",
    "Interrupted",
    "MixdenError",
    "MixdenWarning",
    "Model",
    "Plan",
    "Report",
    "Result",
    "load",
    "neg_crps",
    "neg_nll",
]
__all__ += _commands.__all__

_ESTIMATORS = ("MixdenClassifier", "MixdenRegressor")


def __getattr__(name: str) -> object:
    if name in _ESTIMATORS:  # scikit-learn is optional, and takes a second to import
        return getattr(import_module("._estimators", __name__), name)
    if name == "__version__":
        with suppress(ImportError):  # in a checkout, which is no installed package
            return import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_ESTIMATORS]

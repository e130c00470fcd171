"""Estimators for scikit-learn."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _commands, _frames
from ._distribution import Distribution
from ._errors import ArgumentError
from ._results import Result
from ._settings import KEYWORDS, Settings

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._model import Model

Self = TypeVar("Self", bound="_Estimator")


@dataclass(kw_only=True, repr=False, eq=False)
class _Estimator(Settings, BaseEstimator):
    random_state: int | np.random.RandomState | None = None

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit a model. X may hold blanks, text, categories and times as they are. A weight of 2 counts a row twice."""
        inputs = self._inputs(X, reset=True)
        self._columns: list[str] = inputs.column_names
        if y is None:
            raise ArgumentError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        check_consistent_length(X, y, sample_weight)
        if inputs.num_rows == 1:
            raise ArgumentError("nothing can be learned from one sample")
        weights = None if sample_weight is None else _weights(sample_weight)
        self._learn_targets(y, weights)
        self._targets = [self._unused(name) for name in self._target_names(y)]
        rows = self._with_targets(inputs, y)
        settings = {KEYWORDS.get(name, name): value for name, value in self.get_params(deep=False).items()}
        if (random_state := settings.pop("random_state")) is not None:
            if self.seed is not None:
                raise ArgumentError("random_state is another name for seed; pass one of them")
            is_generator = isinstance(random_state, np.random.RandomState)
            settings["seed"] = random_state.randint(2**31 - 1) if is_generator else random_state
        if weights is not None:
            settings["weight"] = self._unused("sample_weight")
            rows = rows.append_column(settings["weight"], [weights])
        settings["classes"] = isinstance(self, ClassifierMixin)
        self.model_: Model = _commands.fit(rows, target=self._targets, **settings)
        return self

    def evaluate(self, X: Any, y: Any) -> Result:
        """Return the scores of mixden.evaluate."""
        rows = self._with_targets(self._inputs(X), y)
        return self.model_.evaluate(rows, threads=self.threads)

    def _learn_targets(self, y: Any, weights: NDArray[np.float64] | None) -> None:
        raise NotImplementedError

    def _target_names(self, y: Any) -> list[str]:
        name = getattr(y, "name", None)
        return [name if isinstance(name, str) and name else "y"]

    def _target_columns(self, y: Any) -> list[NDArray[Any]]:
        raise NotImplementedError

    def _with_targets(self, inputs: pa.Table, y: Any) -> pa.Table:
        for name, values in zip(self._targets, self._target_columns(y), strict=True):
            inputs = inputs.append_column(name, [values])
        return inputs

    def _unused(self, name: str) -> str:
        """The program matches names loosely, by their letters and digits."""
        taken = {"".join(filter(str.isalnum, column)).casefold() for column in self._columns}
        while "".join(filter(str.isalnum, name)).casefold() in taken:
            name += "_2"
        return name

    def _inputs(self, X: Any, reset: bool = False) -> pa.Table:
        """As in all of scikit-learn, columns are matched by their places, and names are only checked."""
        if not reset:
            check_is_fitted(self)
        if hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = check_array(X, dtype=None, ensure_all_finite="allow-nan", estimator=self, input_name="X")
            validate_data(self, X, reset=reset, skip_check_array=True)
        inputs = _frames.source(X, lambda *_: False).arrow
        return inputs if reset else inputs.rename_columns(self._columns)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def _weights(sample_weight: Any) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = check_array(sample_weight, dtype=np.float64, ensure_2d=False)
    if weights.ndim != 1:
        raise ArgumentError("sample_weight must have one number for each row")
    if not weights.any():
        raise ArgumentError("every sample_weight is zero; at least one weight must be non-zero")
    return weights


class MixdenRegressor(RegressorMixin, _Estimator):
    """Predicts a whole distribution for each row, of one target or of several. `model_` is the fitted Model."""

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Return the means, and with return_std the standard deviations too."""
        inputs = self._inputs(X)
        stats = ["mean", "sd"] if return_std else ["mean"]
        answers = self.model_.predict(inputs, stats=stats, quantiles=[], threads=self.threads)
        results = [np.column_stack([answers[f"{name}_{stat}"] for name in self.model_.targets]) for stat in stats]
        results = [result.ravel() if self._is_flat else result for result in results]
        return tuple(results) if return_std else results[0]

    def distribution(self, X: Any, target: str | int = 0) -> Distribution:
        """Return each row's distribution of a target, which is given by its name or its place."""
        inputs = self._inputs(X)
        name = target if isinstance(target, str) else self.model_.targets[target]
        return self.model_.distribution(inputs, target=name, threads=self.threads)

    def _learn_targets(self, y: Any, weights: NDArray[np.float64] | None) -> None:
        self._is_flat = np.asarray(y).ndim == 1

    def _target_names(self, y: Any) -> list[str]:
        if self._is_flat:
            return super()._target_names(y)
        return [str(name) for name in getattr(y, "columns", [f"y{j}" for j in range(np.asarray(y).shape[1])])]

    def _target_columns(self, y: Any) -> list[NDArray[Any]]:
        # A blank stands for a target that is known only by its bounds.
        finite = "allow-nan" if self.lower or self.upper else True
        values = check_array(y, dtype=np.float64, ensure_2d=False, ensure_all_finite=finite, input_name="y")
        return list(values.reshape(len(values), -1).T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class MixdenClassifier(ClassifierMixin, _Estimator):
    """Predicts the chance of each class. `model_` is the fitted Model, whose classes are the places in `classes_`."""

    classes_: NDArray[Any]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the chance of each of classes_, for each row."""
        inputs = self._inputs(X)
        answers = self.model_.predict(inputs, stats="p", threads=self.threads)
        chances = np.zeros((inputs.num_rows, len(self.classes_)))  # a class whose rows had no weight keeps its 0
        for name in answers.column_names:
            chances[:, int(name.rpartition("_")[2])] = answers[name]
        return chances

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest class of each row."""
        likeliest: NDArray[np.intp] = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _learn_targets(self, y: Any, weights: NDArray[np.float64] | None) -> None:
        labels = check_array(column_or_1d(y, warn=True), dtype=None, ensure_2d=False, input_name="y")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(np.unique(labels if weights is None else labels[weights != 0])) < 2:
            raise ArgumentError("y has only one class, so there is nothing to learn")

    def _target_columns(self, y: Any) -> list[NDArray[Any]]:
        labels = column_or_1d(y)
        if len(unknown := np.setdiff1d(labels, self.classes_)):
            raise ArgumentError(f"y has the class {unknown.tolist()[0]!r}, which the fit never met")
        return [np.searchsorted(self.classes_, labels)]


_PARAMETERS = f"{inspect.getdoc(Settings)}\nrandom_state\n    Another name for seed."
for _estimator in MixdenRegressor, MixdenClassifier:
    _estimator.__doc__ = f"{_estimator.__doc__}\n\n{_PARAMETERS}"

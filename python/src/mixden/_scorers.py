"""Scores of whole distributions, for `scoring=` in scikit-learn's model selection."""

from typing import Any

from ._errors import ArgumentError


def neg_crps(estimator: Any, X: Any, y: Any) -> float:
    """Minus the mean continuous ranked probability score, in the target's units. Higher is better."""
    return -_score(estimator, X, y, "crps")


def neg_nll(estimator: Any, X: Any, y: Any) -> float:
    """Minus the mean negative log-likelihood, in nats, which is joint over several targets. Higher is better."""
    return -_score(estimator, X, y, "nll")


def _score(estimator: Any, X: Any, y: Any, name: str) -> float:
    if hasattr(estimator, "best_estimator_"):  # a search
        return _score(estimator.best_estimator_, X, y, name)
    if hasattr(estimator, "steps"):  # a pipeline
        return _score(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X, y, name)
    if not hasattr(estimator, "evaluate"):
        raise ArgumentError(f"{type(estimator).__name__} is not one of mixden's estimators, nor ends in one")
    scores = estimator.evaluate(X, y)
    if name not in scores:
        raise ArgumentError(f"this kind of target has no {name.upper()}; use neg_nll")
    return float(scores[name])

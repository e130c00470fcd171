"""Exceptions and warnings."""

from typing import Any


class MixdenError(ValueError, RuntimeError):
    """The program refused the data or failed. The message is its own."""


class ArgumentError(MixdenError):
    """The call is wrong, whatever the data may hold."""


class MixdenWarning(UserWarning):
    """Something about the data makes a result less sure, such as a category that the model has never met."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a fit. `model` is the best Model so far."""

    def __init__(self, model: Any) -> None:
        super().__init__("the best model so far is this exception's .model")
        self.model = model

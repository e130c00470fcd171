"""Models and plans."""

from __future__ import annotations

import json
import os
import pathlib
from functools import cached_property
from typing import Any

from . import _commands
from ._call import Call
from ._distribution import distribution
from ._errors import MixdenError
from ._results import Result
from ._saved import Saved
from ._types import Path


class Model(Saved):
    """A fitted model of a table or of series. `fit` and `load` make one, and so does Model(bytes(model)).

    It shows as the summary of its fit. It never changes, so threads can share it, and it pickles.
    """

    predict = _commands.predict
    sample = _commands.sample
    explain = _commands.explain
    forecast = _commands.forecast
    evaluate = _commands.evaluate
    compare = _commands.compare
    drift = _commands.drift
    inspect = _commands.inspect
    report = _commands.report
    serve = _commands.serve
    distribution = distribution

    def __repr__(self) -> str:
        return self._description.text

    @property
    def targets(self) -> list[str]:
        """The names of the columns that it predicts."""
        return list(self._description["targets"])

    @property
    def is_series(self) -> bool:
        """Whether it forecasts series. Otherwise it predicts the rows of a table."""
        return bool(self._description["series"])

    @property
    def notes(self) -> list[str]:
        """What a user should know about the training rows. The fit gave these as warnings."""
        return list(self._description["notes"] or [])

    @cached_property
    def _description(self) -> Result:
        reply = Call("describe", {"model": self}, {"model": "argument"}).run()
        content: dict[str, Any] = json.loads(reply.output)
        return Result(content, reply.text)


class Plan(Saved):
    """The networks that a search chose, for `fit(plan=...)`."""


def load(path: Path) -> Model:
    """Read a model that Model.save or the command wrote."""
    model = Model(pathlib.Path(path).expanduser().read_bytes())
    try:
        repr(model)  # so that a damaged file is refused now
    except MixdenError as error:
        raise MixdenError(f"{os.fspath(path)}: {str(error).removeprefix('model: ')}") from None
    return model

"""Predicted distributions, with SciPy's methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from . import _arguments, _commands, _frames
from ._call import Call
from ._errors import ArgumentError
from ._flags import FORMS
from ._types import Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._model import Model

Numbers = Any
"""An array, or one number where there is one row and one value."""

_FORMS = FORMS["predict"] | {"name": "word", "target": "one"}
_OPTIONS = {*FORMS["inspect"], "threads"} - {"file", "output"}


def distribution(model: Model, data: Table, *, target: str | None = None, **reading: Any) -> Distribution:
    """Return the predicted distribution of each row.

    Parameters
    ----------
    data
        A table, as for predict.
    target
        Which one, if the model has several.
    reading
        Predict's keywords for reading a table, and threads.
    """
    if unknown := sorted(set(reading) - _OPTIONS):
        raise TypeError(f"distribution() got an unexpected keyword argument {unknown[0]!r}")
    if model.is_series:
        raise ArgumentError("this model forecasts a series; ask forecast for its quantiles, cdf, density or paths")
    if target is None and len(model.targets) == 1:
        target = model.targets[0]
    if target not in model.targets:
        raise ArgumentError(f"target must be one of {model.targets}")
    if _arguments.is_path(data):
        reply = Call("rows", {"model": model, "data": data, **reading, "threads": None}, _FORMS).run()
        rows = pa.ipc.open_stream(pa.py_buffer(reply.output)).read_all()
        reading = {"threads": reading.get("threads")}
    else:
        rows = pa.ipc.open_stream(_frames.source(data).stream()).read_all()  # a copy: the caller may change theirs
    result = Distribution(model, rows, target, reading, (rows.num_rows,))
    result[:1].pdf(np.nan)  # so that a missing column is refused now
    return result


class Distribution:
    """One target's distribution for each of some rows, like a frozen distribution of scipy.stats with arrays for its
    parameters. `Model.distribution` makes one.

    An argument is broadcast against the rows: one value for them all, one for each, or a column of k values, of shape
    (k, 1), for k results in each row. Index it as an array. The values of a class target are its `classes`.
    """

    def __init__(self, model: Model, rows: pa.Table, target: str, reading: dict[str, Any], shape: tuple[int, ...]):
        self.target = target
        self.shape = shape
        self._model = model
        self._rows = rows
        self._reading = reading
        self._place = model.targets.index(target)
        self._transform: dict[str, Any] = model._description["transforms"][self._place] or {}

    @property
    def classes(self) -> list[str] | None:
        """The classes, or None if the target is a number."""
        return self._transform.get("classes")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("the distribution of one row has no length")
        return self.shape[0]

    def __getitem__(self, key: int | slice | ArrayLike) -> Distribution:
        if isinstance(key, int | np.integer):
            return Distribution(self._model, self._rows.slice(range(len(self))[key], 1), self.target, self._reading, ())
        index: Any = key
        places = np.arange(len(self))[index]
        if places.ndim > 1:
            raise IndexError("rows have one dimension")
        rows = _frames.take(self._rows, places.ravel())
        return Distribution(self._model, rows, self.target, self._reading, places.shape)

    def __repr__(self) -> str:
        rows = f"each of {len(self):,} rows" if self.shape else "one row"
        return f"<mixden.Distribution of {self.target!r} for {rows}>"

    def cdf(self, x: ArrayLike) -> Numbers:
        """The chance of being at most x."""
        return self._apply("cdf", self._numbered(x))

    def sf(self, x: ArrayLike) -> Numbers:
        """The chance of being above x. Unlike 1 - cdf(x), it stays accurate far into the tail."""
        return self._apply("sf", self._numbered(x))

    def ppf(self, q: ArrayLike) -> Numbers:
        """The least value whose cdf is q or more. It is NaN if q is outside 0 to 1."""
        values = self._apply("ppf", q)
        if self.classes is None:
            return values
        return np.array([*self.classes, None], object)[np.nan_to_num(values, nan=-1).astype(int)]

    def pdf(self, x: ArrayLike) -> Numbers:
        """The density. For a target in steps it is the mass over the step, and at a point mass it is that mass."""
        return self._apply("pdf", self._numbered(x))

    def logpdf(self, x: ArrayLike) -> Numbers:
        """The natural logarithm of pdf."""
        return self._apply("logpdf", self._numbered(x))

    def pmf(self, x: ArrayLike) -> Numbers:
        """The chance of being exactly x: a class, a count or a point mass."""
        return self._apply("pmf", self._numbered(x))

    def crps(self, x: ArrayLike) -> Numbers:
        """The continuous ranked probability score of the outcome x, in the target's units."""
        return self._apply("crps", self._numbered(x))

    def mean(self) -> Numbers:
        """The mean."""
        return self._apply("mean", 0)

    def std(self) -> Numbers:
        """The standard deviation."""
        return self._apply("std", 0)

    def var(self) -> Numbers:
        """The variance."""
        return self._apply("var", 0)

    def median(self) -> Numbers:
        """The median."""
        return self.ppf(0.5)

    def entropy(self) -> Numbers:
        """The entropy, in nats."""
        return self._apply("entropy", 0)

    def interval(self, confidence: ArrayLike) -> tuple[Numbers, Numbers]:
        """The two ends of the central interval that holds this probability."""
        level = np.asarray(confidence, float)
        if np.any((level < 0) | (level > 1)):
            raise ArgumentError("confidence is a probability from 0 to 1")
        level = np.broadcast_to(level, np.broadcast_shapes(level.shape, self.shape))
        low, high = self.ppf(np.round([(1 - level) / 2, (1 + level) / 2], 15))  # 0.9 gives exactly 0.05
        return low, high

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Any = None) -> Numbers:
        """Random draws. As in SciPy, size is the shape of the result: (1000, len(d)) gives 1000 for each row.

        random_state is an int, which gives the draws of `sample` with that seed, or a NumPy generator.
        """
        shape = self.shape if size is None else np.broadcast_shapes(size)
        rows = self._rows.num_rows
        if rows != 1 and shape[-1:] != self.shape:
            raise ArgumentError(f"size must end with the number of rows, as in size=(1000, {rows})")
        count = int(np.prod(shape))
        if count == 0:
            return np.empty(shape)
        if not isinstance(random_state, int | np.integer):
            generator = np.random if random_state is None else random_state
            random_state = int.from_bytes(generator.bytes(8), "little")
        draws = _commands.sample(self._model, self._rows, draws=count // rows, seed=int(random_state), **self._reading)
        return draws[self.target].to_numpy().reshape(rows, -1).T.copy().reshape(shape)[()]

    def plot(self, ax: Any = None, **style: Any) -> Any:
        """Draw the density, or the chances, of up to 20 rows with Matplotlib, and return the axes."""
        from ._plot import plot

        return plot(self, ax, style)

    def _numbered(self, x: ArrayLike) -> ArrayLike:
        """Replace each class by its place."""
        if self.classes is None:
            return x
        places = {name.casefold(): place for place, name in enumerate(self.classes)}
        places |= {name: place for place, name in enumerate(self.classes)}

        def place(label: object) -> float:
            if label is None or label != label:
                return np.nan
            name = _arguments.text(label)
            if name not in places and name.casefold() not in places:
                raise ArgumentError(f"{label!r} is no class of {self.target!r}; they are {self.classes}")
            return places[name if name in places else name.casefold()]

        numbered: ArrayLike = np.vectorize(place, otypes=[float])(np.asarray(x, object))
        return numbered

    def _apply(self, name: str, x: ArrayLike) -> Numbers:
        values = np.asarray(x, "<f8")
        try:
            shape = np.broadcast_shapes(values.shape, self.shape)
        except ValueError:
            advice = "for every value in every row, pass a column, as x[:, None] is"
            raise ArgumentError(f"values of shape {values.shape} don't fit {len(self)} rows; {advice}") from None
        rows = self._rows.num_rows
        if 0 in shape:
            return np.empty(shape)
        by_row = np.broadcast_to(values, shape).reshape(-1, rows).T
        arguments = {"name": name, "model": self._model, "data": self._rows, "target": self._place}
        call = Call("function", arguments | self._reading, _FORMS)
        call.arguments.append(call.attach("values", by_row.tobytes()))
        return np.frombuffer(call.run().output, "<f8").reshape(rows, -1).T.reshape(shape)[()]

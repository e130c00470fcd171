"""Draws distributions with Matplotlib."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._distribution import Distribution

_MOST_ROWS = 20
_MOST_BARS = 100
_POINTS = 400
_TAIL = 0.001  # the probability that is left off each end


def plot(distribution: Distribution, ax: Any, style: dict[str, Any]) -> Any:
    if distribution.shape and len(distribution) > _MOST_ROWS:
        raise ArgumentError(f"a plot has room for {_MOST_ROWS} rows; choose some, as in d[0] or d[:5]")
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    rows = [distribution[i] for i in range(len(distribution))] if distribution.shape else [distribution]
    for place, row in enumerate(rows):
        own = {"label": f"row {place}"} | style if len(rows) > 1 else style
        values = _few_values(row)
        if values is None:
            _curve(ax, row, own)
        else:
            _bars(ax, row, values, place / len(rows), len(rows), own)
    ax.set_xlabel(distribution.target)
    ax.set_ylim(bottom=0)
    if len(rows) > 1:
        ax.legend()
    return ax


def _few_values(row: Distribution) -> Any:
    """Return the values that the target is likely to take, or None if there are too many for a bar each."""
    if row.classes:
        return row.classes
    step = row._transform.get("step", 0)
    low, high = row.ppf([_TAIL, 1 - _TAIL])
    if step and abs(high - low) / step < _MOST_BARS and not row._transform.get("period"):
        return np.unique(row.ppf(np.linspace(_TAIL, 1 - _TAIL, 2000)))
    return None


def _bars(ax: Any, row: Distribution, values: Any, offset: float, rows: int, style: dict[str, Any]) -> None:
    room = 0.8 * (row._transform.get("step") or 1)
    centres = np.arange(len(values)) if row.classes else values
    ax.bar(centres + room * (offset - 0.5), row.pmf(values), **{"width": room / rows, "align": "edge"} | style)
    if row.classes:
        ax.set_xticks(centres, values, parse_math=False)
    ax.set_ylabel("probability")


def _curve(ax: Any, row: Distribution, style: dict[str, Any]) -> None:
    transform = row._transform
    atoms = np.array([*transform.get("masses", []), *(transform[end] for end in ("min", "max") if end in transform)])
    # Quantiles find each narrow peak, and even spacing finds the valleys between them.
    quantiles = row.ppf(np.linspace(_TAIL, 1 - _TAIL, _POINTS))
    low, high = row.interval(0.98)
    if high > low:  # a long thin tail would squeeze all the rest
        quantiles = quantiles.clip(low - (high - low) / 4, high + (high - low) / 4)
    values = np.union1d(quantiles, np.linspace(quantiles.min(), quantiles.max(), _POINTS))
    if step := transform.get("step"):
        origin = transform.get("origin", 0)
        values = np.unique(origin + step * np.round((values - origin) / step))
    values = np.setdiff1d(values, atoms)
    (line,) = ax.plot(values, row.pdf(values), **style)
    # A point mass has no density, so its height is a share of the axes, and its chance is written beside it.
    place, color = ax.get_xaxis_transform(), line.get_color()
    for atom, mass in zip(atoms, row.pmf(atoms), strict=True):
        if mass >= 0.005:
            ax.plot([atom, atom], [0, 0.9 * mass], "-o", markevery=[1], color=color, transform=place)
            ax.annotate(f"  {mass:.0%}", (atom, 0.9 * mass), xycoords=place, color=color)
    ax.set_ylabel("density")

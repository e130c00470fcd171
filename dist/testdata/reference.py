"""Write reference.json: answers about mixtures, from SciPy's distributions, quadrature and root finder.

Usage: python reference.py
"""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import integrate, optimize, special, stats

COMPONENTS = [(0.5, -0.6, 0.3), (0.3, 0.4, 0.15), (0.2, 1.1, 0.7)]  # weight, centre, scale
WARP = {"shift": 0.1, "gain": 0.8, "low": -2.0, "high": 6.0}
TRANSFORMS: dict[str, dict[str, Any]] = {
    "linear": {},
    "warp": {"warp": WARP},
    "limits": {"warp": WARP, "min": 7.0, "max": 20.0},
    "mass": {"warp": WARP, "masses": [11.0]},
    "grid": {"step": 1.0},
    "counts": {"warp": WARP, "step": 1.0, "min": 7.0},
    "fine grid": {"warp": WARP, "step": 0.125, "min": 7.0, "masses": [11.0]},
}
VALUES = [7.0, 9.0, 11.0, 20.0]
LEVELS = [0.001, 0.3, 0.9, 0.999999]
REACH = 30.0  # latent


@dataclass
class Mixture:
    """A latent mixture and its map to the target."""

    kernel: str
    transform: dict[str, Any]

    def latent_cdf(self, z: float) -> float:
        """Return P(Z <= z)."""
        total = 0.0
        for weight, center, scale in COMPONENTS:
            x = (z - center) / scale
            laplace = 0.5 + math.copysign(0.5, x) * (1 - math.exp(-abs(x)))
            total += weight * float(special.ndtr(x) if self.kernel == "gaussian" else laplace)
        return total

    def latent_pdf(self, z: float) -> float:
        """Return the density of Z."""
        family = stats.norm if self.kernel == "gaussian" else stats.laplace
        weights, centers, scales = np.array(COMPONENTS).T
        return float(weights @ family.pdf(z, centers, scales))

    def smooth(self, y: float) -> tuple[float, float]:
        """Return z and dz/dy for the map with no flat stretches."""
        spread = self.transform["spread"]
        u = (y - self.transform["center"]) / spread
        if (warp := self.transform.get("warp")) is None:
            return u, 1 / spread
        end = min(max(u, warp["low"]), warp["high"])
        slope = 1 / math.hypot(1, end)
        return (math.asinh(end) + (u - end) * slope - warp["shift"]) / warp["gain"], slope / warp["gain"] / spread

    def top(self, y: float) -> float:
        """Return the greatest z whose value is at most y."""
        if y < self.transform.get("min", -math.inf):
            return -math.inf
        if y >= self.transform.get("max", math.inf):
            return math.inf
        shift: int = sum(mass <= y for mass in self.transform.get("masses", []))
        if step := self.transform.get("step"):
            y = (math.floor(y / step) + 0.5) * step
        return self.smooth(y)[0] + shift

    def cdf(self, y: float) -> float:
        """Return P(Y <= y)."""
        return self.latent_cdf(self.top(y))

    def mass(self, y: float) -> float:
        """Return P(Y = y)."""
        return self.cdf(y) - self.cdf(y - 1e-13 * max(1, abs(y)))

    def atoms(self) -> list[float]:
        """Return the limits and point masses."""
        limits = [self.transform[k] for k in ("min", "max") if k in self.transform]
        return [*limits, *self.transform.get("masses", [])]

    def prob(self, y: float) -> float:
        """Return the likelihood of y."""
        if step := self.transform.get("step"):
            return self.mass(y) / float(step)
        if y in self.atoms():
            return self.mass(y)
        return self.latent_pdf(self.top(y)) * self.smooth(y)[1]

    def inverse(self, z: float) -> float:
        """Return the least y whose top is at least z, by bisection."""
        y = optimize.bisect(lambda y: 1 if self.top(y) >= z else -1, -1e4, 1e4, xtol=1e-13)
        return float(y)

    def expect(self, g: Callable[[float], float]) -> float:
        """Return E[g(Y)]."""
        low, high = self.inverse(-REACH), self.inverse(REACH)
        if step := self.transform.get("step"):
            points = [k * step for k in range(round(low / step), round(high / step) + 1)]
            return math.fsum(g(y) * p for y in points if (p := self.mass(y)) > 0)
        corners = [self.inverse(center) for _, center, _ in COMPONENTS]
        corners += [self.transform["center"] + self.transform["spread"] * WARP[k] for k in ("low", "high")]
        ends = sorted({round(y, 11) for y in [low, high, 0, 50, *corners, *self.atoms()] if low <= y <= high})
        total = math.fsum(g(y) * self.mass(y) for y in self.atoms())
        for a, b in pairwise(ends):
            total += integrate.quad(
                lambda y: g(y) * p if (p := self.prob(y)) > 0 else 0, a, b, epsabs=1e-10, limit=200
            )[0]
        return total

    def quantile(self, p: float) -> float:
        """Return the least y with cdf(y) >= p."""
        return self.inverse(optimize.brentq(lambda z: self.latent_cdf(z) - p, -REACH, REACH, xtol=1e-14))

    def answers(self) -> dict[str, Any]:
        """Return the mixture with everything that the tests compare."""
        mean = self.expect(lambda y: y)
        sd = math.sqrt(self.expect(lambda y: (y - mean) ** 2))
        return {
            "mixture": {
                "kernel": self.kernel,
                "components": [dict(zip(("weight", "center", "scale"), c, strict=True)) for c in COMPONENTS],
                "transform": self.transform,
            },
            "values": VALUES,
            "cdfs": [self.cdf(y) for y in VALUES],
            "probs": [self.prob(y) for y in VALUES],
            "levels": LEVELS,
            "quantiles": [self.quantile(p) for p in LEVELS],
            "mean": mean,
            "sd": sd,
            "skewness": self.expect(lambda y: ((y - mean) / sd) ** 3),
            "entropy": self.expect(lambda y: -math.log(self.prob(y))),
        }


def main() -> None:
    """Write one case on each line."""
    cases = [
        {"name": f"{kernel} {name}", **Mixture(kernel, {"center": 10.0, "spread": 4.0, **transform}).answers()}
        for kernel in ("gaussian", "laplace")
        for name, transform in TRANSFORMS.items()
    ]
    Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")


if __name__ == "__main__":
    main()

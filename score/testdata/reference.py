"""Write reference.json: scores from the closed forms of the scoringrules package.

Usage: python reference.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import scoringrules as sr


def case(name: str, kernel: str, components: Any, y: float, crps: Any, **transform: Any) -> dict[str, Any]:
    """Return a test case for a mixture whose components are rows of weight, centre and scale."""
    mixture = {
        "kernel": kernel,
        "components": [dict(zip(("weight", "center", "scale"), row, strict=True)) for row in components],
        "transform": {"center": 0, "spread": 1, **transform},
    }
    return {"name": name, "mixture": mixture, "y": y, "crps": float(crps)}


def main() -> None:
    """Write one case on each line."""
    rng = np.random.default_rng(1)
    cases = []
    for size in (1, 5, 40):
        weights = rng.dirichlet(np.ones(size))
        centers, scales = rng.normal(0, 2, size).round(3), rng.lognormal(-1, 1, size).round(3)
        for y in (0.3, -25.0):
            crps = sr.crps_mixnorm(y, 10 + 4 * centers, 4 * scales, weights)
            rows = np.column_stack([weights, centers, scales]).tolist()
            cases.append(case(f"{size} Gaussians", "gaussian", rows, y, crps, center=10, spread=4))
    for y in (-3.0, 0.0, 0.7, 2.0, 90.0):
        one = [(1, 0.5, 1.5)]
        cases.append(case("Laplace", "laplace", one, y, sr.crps_laplace(y, 0.5, 1.5)))
        cases.append(
            case("censored Gaussian", "gaussian", one, y, sr.crps_cnormal(y, 0.5, 1.5, 0.0, 2.0), min=0, max=2)
        )
    for y in (0.2, 1.0, 30.0):
        # Far from zero, sinh(z + 20) / sinh(20) is exp(z).
        warp = {"shift": 20, "gain": 1, "low": 0, "high": 1e20}
        crps = sr.crps_lognormal(y, 0.3, 0.9)
        cases.append(case("log-normal", "gaussian", [(1, 0.3, 0.9)], y, crps, spread=1 / np.sinh(20), warp=warp))
    Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")


if __name__ == "__main__":
    main()

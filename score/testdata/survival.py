"""Write survival.json: censored rows with ties, and what lifelines makes of them.

Usage: python survival.py
"""

import json
from pathlib import Path

import numpy as np
from lifelines import KaplanMeierFitter
from lifelines.utils import concordance_index


def main() -> None:
    """Write the rows, their concordance, and the Kaplan-Meier curve with its limits at each distinct time."""
    rng = np.random.default_rng(1)
    centers = rng.normal(20, 4, 120).round()
    lifetimes = (centers + rng.normal(0, 5, 120)).round()
    ends = rng.uniform(10, 40, 120).round()
    times, events = np.minimum(lifetimes, ends), lifetimes <= ends
    curve = KaplanMeierFitter().fit(times, events)
    result = {
        "centers": centers.tolist(),
        "times": times.tolist(),
        "events": events.tolist(),
        "concordance": concordance_index(times, centers, events),
        "steps": curve.timeline.tolist(),
        "survival": curve.survival_function_.iloc[:, 0].tolist(),
        "low": curve.confidence_interval_.iloc[:, 0].tolist(),
        "high": curve.confidence_interval_.iloc[:, 1].tolist(),
    }
    Path(__file__).with_name("survival.json").write_text(json.dumps(result) + "\n")


if __name__ == "__main__":
    main()

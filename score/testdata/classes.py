"""Write classes.json: weighted rows with tied chances, and scikit-learn's scores of them.

Usage: python classes.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics


def case(count: int) -> dict[str, Any]:
    """Return a test case with so many classes."""
    rng = np.random.default_rng(count)
    chances = (1 + rng.multinomial(16 - count, rng.dirichlet(np.ones(count), 60))) / 16
    classes = [int(rng.choice(count, p=row)) for row in chances]
    weights = rng.integers(1, 4, len(classes)).tolist()
    scored = chances[:, 1] if count == 2 else chances
    return {
        "rows": [
            {"chances": row, "class": label, "weight": weight}
            for row, label, weight in zip(chances.tolist(), classes, weights, strict=True)
        ],
        "want": {
            "log_loss": metrics.log_loss(classes, scored, sample_weight=weights),
            "brier": metrics.brier_score_loss(classes, scored, sample_weight=weights),
            "accuracy": metrics.accuracy_score(classes, chances.argmax(axis=1), sample_weight=weights),
            "auc": metrics.roc_auc_score(classes, scored, sample_weight=weights, multi_class="ovr"),
        },
    }


if __name__ == "__main__":
    Path(__file__).with_name("classes.json").write_text(json.dumps([case(2), case(4)]) + "\n")

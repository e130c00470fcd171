"""Write reference.json: curvature, evidence and variances from PyTorch in float64, and scikit-learn's BayesianRidge.

Usage: python reference.py
"""

import json
import math
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import BayesianRidge
from torch import Tensor
from torch.func import jacrev

ROWS, INPUTS, TARGETS, HIDDEN = 70, 3, 2, [4, 3]
ALPHA = [0.5, 2.0, 0.1]  # for each layer
BETA = [40.0, 3.0]
WEIGHT_FLOOR, SCALE_FLOOR = 0.05, 0.1


def draw(*shape: int) -> Tensor:
    """Return normal numbers that float32 holds exactly."""
    return (torch.randn(*shape) * 64).round() / 64


def shapes(outputs: int) -> list[tuple[int, int]]:
    """Return each layer's shape: a row for each input, then the biases."""
    return [(inputs + 1, units) for inputs, units in pairwise([INPUTS, *HIDDEN, outputs])]


def layer_of(outputs: int) -> Tensor:
    return torch.cat([torch.full((rows * cols,), i) for i, (rows, cols) in enumerate(shapes(outputs))])


def forward(w: Tensor, x: Tensor, outputs: int) -> Tensor:
    for i, shape in enumerate(shapes(outputs)):
        matrix = w[layer_of(outputs) == i].view(shape)
        x = (x.tanh() if i else x) @ matrix[:-1] + matrix[-1]
    return x


def variances(jacobian: Tensor, precision: Tensor) -> Tensor:
    return torch.einsum("nop,pq,noq->no", jacobian, torch.linalg.inv(precision), jacobian)


def mackay(x: Tensor, y: Tensor, weight: Tensor, query: Tensor) -> dict[str, Any]:
    layer, beta = layer_of(TARGETS), torch.tensor(BETA)
    w, alpha = draw(len(layer)), torch.tensor(ALPHA)[layer]
    counts = weight[:, None] * y.isfinite()
    jacobian = jacrev(forward)(w, x, TARGETS)
    by_target = torch.einsum("t,nt,ntp,ntq->tpq", beta, counts, jacobian, jacobian)
    precision = by_target.sum(0) + alpha.diag()
    determined = torch.linalg.solve(precision, by_target.sum(0)).diag()
    error = (forward(w, x, TARGETS) - y).nan_to_num()
    likelihood = (counts * (-beta * error**2 / 2 + (beta / (2 * math.pi)).log() / 2)).sum()
    return {
        "weights": w,
        "curvature": by_target.sum(0),
        "group_gamma": [determined[layer == i].sum() for i in range(len(ALPHA))],
        "target_gamma": [torch.linalg.solve(precision, part).trace() for part in by_target],
        "log_evidence": likelihood + (alpha.log() - alpha * w**2).sum() / 2 - precision.logdet() / 2,
        "variances": variances(jacrev(forward)(w, query, TARGETS), precision),
    }


def quadrature(kernel: str) -> tuple[Tensor, Tensor, Callable[[Tensor], Tensor]]:
    """Return points and masses that integrate squared scores exactly, and the kernel's log-density."""
    if kernel == "gaussian":
        points, masses = np.polynomial.hermite_e.hermegauss(4)
        return torch.tensor(points), torch.tensor(masses / masses.sum()), lambda e: -e * e / 2
    points, masses = np.polynomial.laguerre.laggauss(2)
    return torch.tensor(np.r_[points, -points]), torch.tensor(np.r_[masses, masses] / 2), lambda e: -e.abs()


def mixture(x: Tensor, y: Tensor, weight: Tensor, query: Tensor, kernel: str, covariance: str) -> dict[str, Any]:
    """Find the Fisher information from its definition: the covariance of the score of a component and its targets."""
    components = 2
    outputs = components * (1 + TARGETS + (1 if covariance == "spherical" else TARGETS))
    layer = layer_of(outputs)
    w = draw(len(layer)) / 2
    points, masses, log_kernel = quadrature(kernel)
    points, masses = torch.cartesian_prod(points, points), torch.outer(masses, masses).flatten()

    def head(w: Tensor, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        z = forward(w, x, outputs).view(len(x), -1, components).transpose(1, 2)
        share = WEIGHT_FLOOR + (1 - components * WEIGHT_FLOOR) * z[..., 0].softmax(1)
        return share, z[..., 1 : 1 + TARGETS], SCALE_FLOOR + torch.nn.functional.softplus(z[..., 1 + TARGETS :])

    share, center, scale = head(w, x)
    targets = center + scale * points[:, None, None, :]

    def log_joint(w: Tensor) -> Tensor:
        share, center, scale = head(w, x)
        return share.log() + ((log_kernel((targets - center) / scale) - scale.log()) * y.isfinite()[:, None]).sum(-1)

    score = torch.func.jacfwd(log_joint)(w)
    precision = torch.einsum("q,n,nk,qnki,qnkj->ij", masses, weight, share, score, score) + torch.tensor(ALPHA)[layer].diag()
    jacobian = jacrev(lambda w: head(w, query)[1].transpose(1, 2).flatten(1))(w)
    last = layer == len(HIDDEN)
    return {
        "kernel": kernel,
        "covariance": covariance,
        "weights": w,
        "log_det": precision.logdet(),
        "variances": variances(jacobian, precision),
        "last_layer_variances": variances(jacobian[..., last], precision[last][:, last]),
    }


def ridge(x: Tensor, weight: Tensor, query: Tensor) -> dict[str, Any]:
    """Fit with flat hyperpriors and the bias as one more weight, on rows repeated by their weights."""
    y = x @ torch.tensor([1.0, -0.25, 0.0]) + draw(ROWS) / 2
    design, queries = (np.c_[rows.numpy(), np.ones(len(rows))] for rows in (x, query))
    repeats = weight.long().numpy()
    fit = BayesianRidge(fit_intercept=False, compute_score=True, tol=1e-14, alpha_1=0, alpha_2=0, lambda_1=0, lambda_2=0)
    fit.fit(design.repeat(repeats, 0), y.numpy().repeat(repeats))
    mean = fit.predict(queries)
    return {
        "y": y,
        "alpha": fit.lambda_,
        "beta": fit.alpha_,
        "log_evidence": fit.scores_[-1],
        "means": mean,
        "variances": np.einsum("np,pq,nq->n", queries, fit.sigma_, queries),
    }


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    x, y, query, weight = draw(ROWS, INPUTS), draw(ROWS, TARGETS), 2 * draw(5, INPUTS), 1.0 + torch.arange(ROWS) % 3
    y[0::7, 0], y[1::7, 1] = math.nan, math.nan
    reference = {
        "x": x,
        "y": [[None if math.isnan(value) else value for value in row] for row in y.tolist()],
        "row_weights": weight,
        "query": query,
        "alpha": ALPHA,
        "beta": BETA,
        "mackay": mackay(x, y, weight, query),
        "mixtures": [mixture(x, y, weight, query, *kind) for kind in (("gaussian", "diagonal"), ("laplace", "spherical"))],
        "ridge": ridge(x, weight, query),
    }
    text = json.dumps(reference, default=lambda array: [float(f"{v:.9g}") for v in array.flatten()] if array.ndim else float(array))
    Path(__file__).with_name("reference.json").write_text(text + "\n")


if __name__ == "__main__":
    main()

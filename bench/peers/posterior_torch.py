"""Time a full Laplace posterior in PyTorch, as BenchmarkPosterior does in internal/bayes. Usage: posterior_torch.py

build    the Gauss-Newton matrix of 4,096 rows in float64, its Cholesky factor, and the factor's inverse R
predict  the variance |Rg|^2 of 4,096 rows, in float32

Each is timed at two block sizes, and the faster is printed.
"""

import json
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor
from torch.func import grad, vmap

from timing import best_seconds

ROWS, INPUTS, ALPHA, BETA = 4096, 8, 1.0, 30.0
BLOCKS = (512, 2048)


def forward(weights: list[Tensor], x: Tensor) -> Tensor:
    for i in range(0, len(weights), 2):
        x = (x.tanh() if i else x) @ weights[i] + weights[i + 1]
    return x[0]


def jacobian(weights: list[Tensor], x: Tensor) -> Tensor:
    return torch.cat([g.flatten(1) for g in vmap(grad(forward), in_dims=(None, 0))(weights, x)], 1)


def build(weights: list[Tensor], x: Tensor, block: int) -> Tensor:
    identity = torch.eye(sum(w.numel() for w in weights), dtype=torch.float64)
    precision = ALPHA * identity
    for rows in x.split(block):
        j = jacobian(weights, rows).double()
        precision.addmm_(j.T, j, alpha=BETA)
    root: Tensor = torch.linalg.solve_triangular(torch.linalg.cholesky(precision), identity, upper=False)
    return root.float()


def predict(weights: list[Tensor], root: Tensor, x: Tensor, block: int) -> Tensor:
    return torch.cat([(jacobian(weights, rows) @ root.T).square().sum(1) for rows in x.split(block)])


def main() -> None:
    x = torch.randn(ROWS, INPUTS)
    for hidden in ([50], [50, 50]):
        weights = [torch.randn(shape) / m**0.5 for m, n in pairwise([INPUTS, *hidden, 1]) for shape in ((m, n), (n,))]
        root = build(weights, x, BLOCKS[0])
        speeds = {
            f"{name}_rows_s": round(ROWS / min(best_seconds(partial(call, x, block), rounds=2) for block in BLOCKS))
            for name, call in (("build", partial(build, weights)), ("predict", partial(predict, weights, root)))
        }
        print(json.dumps({"peer": "torch", "weights": len(root), **speeds}), flush=True)


if __name__ == "__main__":
    main()

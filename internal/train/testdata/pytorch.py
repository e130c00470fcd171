"""Write pytorch.json: a small network's loss and gradient, and its weights after ten steps of each optimiser.

Usage: python pytorch.py > pytorch.json
"""

import json
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, optim
from torch import distributions as D
from torch.nn import functional as F

ROWS, INPUTS, HIDDEN, TARGETS, COMPONENTS = 70, 3, 5, 2, 2
FLOOR, EPSILON, BLEND, L2 = 1e-3, 0.08, 0.7, 0.01

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"relu": F.relu, "tanh": torch.tanh, "silu": F.silu}
SCALES: dict[str, Callable[[Tensor], Tensor]] = {"exp": torch.exp, "elu": lambda z: F.elu(z) + 1, "softplus": F.softplus}
OPTIMIZERS: dict[str, Callable[[list[Tensor]], optim.Optimizer]] = {
    "sgd": lambda w: optim.SGD(w, 0.02),
    "nesterov": lambda w: optim.SGD(w, 0.02, momentum=0.9, nesterov=True),
    "adagrad": lambda w: optim.Adagrad(w, 0.02),
    "adadelta": lambda w: optim.Adadelta(w, 0.02),
    "rmsprop": lambda w: optim.RMSprop(w, 0.02, alpha=0.9, eps=1e-7),
    "adam": lambda w: optim.Adam(w, 0.02, betas=(0.9, 0.99)),
    "adamw": lambda w: optim.AdamW(w, 0.02, betas=(0.9, 0.99), weight_decay=0.1),
}

torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
X, Y = torch.randn(ROWS, INPUTS).round(decimals=3), torch.randn(ROWS, TARGETS).round(decimals=3)


def loss(case: dict[str, Any], layers: list[Tensor], x: Tensor) -> Tensor:
    first, last = layers
    hidden = ACTIVATIONS[case["activation"]](x @ first[:-1] + first[-1])
    z = (hidden @ last[:-1] + last[-1]).view(ROWS, -1, COMPONENTS).transpose(1, 2)
    logit, center, rest = z[..., 0], z[..., 1 : 1 + TARGETS], z[..., 1 + TARGETS :]
    scale = FLOOR + SCALES[case["scale"]](rest[..., : 1 if case["covariance"] == "spherical" else TARGETS])
    kernels: D.Distribution
    if case["covariance"] == "full":
        factor = torch.diag_embed(scale)
        factor[..., 1, 0] = rest[..., TARGETS] * scale[..., 0]
        kernels = D.MultivariateNormal(center, scale_tril=factor)
    else:
        kernels = D.Independent((D.Normal if case["kernel"] == "gaussian" else D.Laplace)(center, scale), 1)
    log_prob: Tensor = D.MixtureSameFamily(D.Categorical(logits=logit), kernels).log_prob(Y)
    return -log_prob.mean()


def flat(tensors: list[Tensor]) -> list[float]:
    return [float(f"{v:.7g}") for t in tensors for v in t.flatten().tolist()]


def run(**changes: Any) -> dict[str, Any]:
    case: dict[str, Any] = {"activation": "tanh", "kernel": "gaussian", "covariance": "diagonal", "scale": "exp",
            "optimizer": "adam", "adversarial": "", "clip": 0, "l2": 0} | changes
    blocks = 1 + TARGETS + {"spherical": 1, "diagonal": TARGETS, "full": TARGETS + 1}[case["covariance"]]
    shapes = [(INPUTS + 1, HIDDEN), (HIDDEN + 1, blocks * COMPONENTS)]
    layers = [(0.3 * torch.randn(shape)).round(decimals=3).requires_grad_() for shape in shapes]
    optimizer = OPTIMIZERS[case["optimizer"]](layers)

    def step(objective: Tensor) -> None:
        optimizer.zero_grad()
        (objective + case["l2"] * sum(w[:-1].square().sum() for w in layers)).backward()
        case.setdefault("gradient", flat([w.grad for w in layers if w.grad is not None]))
        if case["clip"]:
            torch.nn.utils.clip_grad_norm_(layers, case["clip"])
        optimizer.step()

    case["start"], case["loss"] = flat(layers), loss(case, layers, X).item()
    for _ in range(10):
        x = X.clone().requires_grad_()
        attacked = X + EPSILON * torch.autograd.grad(loss(case, layers, x), x)[0].sign()
        share = BLEND if case["adversarial"] == "blend" else 0
        step((1 - share) * loss(case, layers, X) + share * loss(case, layers, attacked))
        if case["adversarial"] == "twice":
            step(loss(case, layers, attacked))
    return case | {"end": flat(layers)}


cases = [run(optimizer=name) for name in OPTIMIZERS] + [
    run(activation="relu", kernel="laplace", covariance="spherical", scale="elu"),
    run(activation="silu", covariance="full", scale="softplus"),
    run(optimizer="sgd", clip=0.1, l2=L2),
    run(adversarial="blend"),
    run(adversarial="twice"),
]
print(json.dumps({"x": X.tolist(), "y": Y.tolist(), "cases": cases}, separators=(",", ":")))

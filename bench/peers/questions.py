"""Time questions about Gaussian mixtures in float64, with NumPy and SciPy and with JAX. Usage: questions.py

Quantiles take as many safeguarded Newton steps as bring every row's CDF within 1e-9, and modes as many
fixed-point steps as bring 99% of the starts to rest within 1e-6. Both counts are found beforehand, untimed.
"""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.special

from timing import best_seconds

jax.config.update("jax_enable_x64", True)

Array = Any
ROWS, DRAWS, Y = 2048, 100, 0.3
LEVELS = np.array([0.05, 0.5, 0.95])
ROOT = math.sqrt(2 * math.pi)


@dataclass
class Library:
    xp: Any
    ndtr: Callable[[Array], Array]
    repeat: Callable[[int, Callable[[Any], Any], Any], Any]
    noise: Callable[[], tuple[Array, Array]]
    compile: Callable[[Callable[..., Array]], Callable[..., Array]]


def loop(steps: int, step: Callable[[Any], Any], state: Any) -> Any:
    for _ in range(steps):
        state = step(state)
    return state


def cdf(lib: Library, w: Array, mu: Array, sigma: Array) -> Array:
    return (w * lib.ndtr((Y - mu) / sigma)).sum(1)


def quantiles(lib: Library, steps: int, w: Array, mu: Array, sigma: Array) -> Array:
    xp, (w, mu, sigma) = lib.xp, (a[:, None] for a in (w, mu, sigma))
    ends, mean = mu + sigma * scipy.special.ndtri(LEVELS)[:, None], (w * mu).sum(2)
    start = mean + xp.sqrt((w * (sigma**2 + mu**2)).sum(2) - mean**2) * scipy.special.ndtri(LEVELS)

    def step(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        x, low, high = state
        z = (x[..., None] - mu) / sigma
        excess, slope = (w * lib.ndtr(z)).sum(2) - LEVELS, (w * xp.exp(-z * z / 2) / sigma).sum(2) / ROOT
        low, high = xp.where(excess < 0, x, low), xp.where(excess < 0, high, x)
        newton = x - excess / (slope + 1e-300)
        return xp.where((newton >= low) & (newton <= high), newton, (low + high) / 2), low, high

    return lib.repeat(steps, step, (xp.clip(start, ends.min(2), ends.max(2)), ends.min(2), ends.max(2)))[0]


def crps(lib: Library, w: Array, mu: Array, sigma: Array) -> Array:
    def distance(m: Array, s: Array) -> Array:
        return m * (2 * lib.ndtr(m / s) - 1) + 2 * s * lib.xp.exp(-((m / s) ** 2) / 2) / ROOT

    i, j = np.triu_indices(w.shape[1], 1)
    pairs = w[:, i] * w[:, j] * distance(mu[:, i] - mu[:, j], lib.xp.hypot(sigma[:, i], sigma[:, j]))
    return (w * distance(Y - mu, sigma)).sum(1) - pairs.sum(1) - (w * w * sigma).sum(1) / math.sqrt(math.pi)


def draws(lib: Library, w: Array, mu: Array, sigma: Array) -> Array:
    uniform, normal = lib.noise()
    pick = (uniform[..., None] > w.cumsum(1)[:, None, :-1]).sum(2)
    return lib.xp.take_along_axis(mu, pick, 1) + lib.xp.take_along_axis(sigma, pick, 1) * normal


def modes(lib: Library, steps: int, w: Array, mu: Array, sigma: Array) -> Array:
    def step(x: Array) -> Array:
        pull = (w / sigma**3)[:, None] * lib.xp.exp(-(((x[..., None] - mu[:, None]) / sigma[:, None]) ** 2) / 2)
        return (pull * mu[:, None]).sum(2) / pull.sum(2)

    return lib.repeat(steps, step, mu)


def jax_noise() -> tuple[Array, Array]:
    return jax.random.uniform(jax.random.key(0), (ROWS, DRAWS)), jax.random.normal(jax.random.key(1), (ROWS, DRAWS))


def main() -> None:
    rng = np.random.default_rng(0)
    numpy = Library(np, scipy.special.ndtr, loop, lambda: (rng.random((ROWS, DRAWS)), rng.standard_normal((ROWS, DRAWS))), lambda f: f)
    jitted = Library(jnp, jax.scipy.special.ndtr, lambda n, step, state: jax.lax.fori_loop(0, n, lambda _, s: step(s), state), jax_noise, jax.jit)
    for components in (5, 50):
        shape = ROWS, components
        w, mu, sigma = rng.dirichlet(np.ones(components), ROWS), rng.standard_normal(shape), np.exp(rng.standard_normal(shape) / 2 - 1)
        few = w[:32], mu[:32], sigma[:32]
        newton = next(n for n in range(1, 100) if np.abs((w[:, None] * scipy.special.ndtr(
            (quantiles(numpy, n, w, mu, sigma)[..., None] - mu[:, None]) / sigma[:, None])).sum(2) - LEVELS).max() < 1e-9)
        climb = next(n for n in range(10, 1000, 10) if np.quantile(np.abs(modes(numpy, n + 1, *few) - modes(numpy, n, *few)), 0.99) < 1e-6)
        for peer, lib in (("numpy", numpy), ("jax", jitted)):
            questions: dict[str, Callable[..., Array]] = {
                "cdf": partial(cdf, lib), "quantiles": partial(quantiles, lib, newton), "crps": partial(crps, lib),
                "draws": partial(draws, lib), "modes": partial(modes, lib, climb)}
            for name, question in questions.items():
                rows = 128 if name == "modes" else ROWS
                call = partial(lib.compile(question), *(lib.xp.asarray(a[:rows]) for a in (w, mu, sigma)))
                seconds = best_seconds(partial(lambda call: jax.block_until_ready(call()), call), rounds=3)
                print(json.dumps({"peer": peer, "question": name, "components": components, "rows_s": round(rows / seconds)}), flush=True)


if __name__ == "__main__":
    main()

"""Small random problems for every built-in model."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from scipy import stats

import emlib

SEEDS = st.integers(0, 10**6)
ROW_COUNT = 40
COVARIANCE_TYPES = ["full", "tied", "diag", "spherical"]  # each is a kind of Gaussian mixture
MIXTURE_KINDS = ["binomial", "latent_class", "poisson", *COVARIANCE_TYPES]
MODEL_KINDS = st.sampled_from(
    [*MIXTURE_KINDS, "two_coins", "three_coins", "missing_normal", "coin_hmm", "poisson_hmm"]
)


class Problem(NamedTuple):
    create_model: Callable  # takes rows like `x`; for MIXTURE_KINDS, also keyword options
    x: np.ndarray
    start: tuple
    density: np.ndarray  # of each row at `start`, computed by SciPy


def create_problem(kind, seed):
    """Return a Problem for one of MODEL_KINDS."""
    rng = np.random.default_rng(seed)
    k = rng.integers(2, 4)
    d = rng.integers(1, 4)
    weights = rng.dirichlet(np.full(k, 5))
    p = rng.uniform(0.1, 0.9, k)
    rates = rng.uniform(1, 12, k)
    if kind in COVARIANCE_TYPES or kind == "missing_normal":
        return _create_gaussian_problem(kind, rng, weights, d)
    if kind == "latent_class":
        return _create_latent_class_problem(rng, weights, d + 3)
    if kind in ("binomial", "two_coins"):
        return _create_binomial_problem(kind, rng, weights, p)
    return _create_single_column_problem(kind, rng, weights, p, rates)


def _create_gaussian_problem(kind, rng, weights, d):
    k = len(weights)
    x = rng.normal(size=(ROW_COUNT, d)) + 3 * rng.integers(2, size=(ROW_COUNT, 1))
    means = rng.normal(1.5, 1, (k, d))
    variance = rng.uniform(1, 4)
    if kind == "missing_normal":
        x[rng.random(x.shape) < 0.2] = np.nan
        density = np.nanprod(stats.norm.pdf(x, means[0], variance**0.5), axis=1)
        return Problem(emlib.MissingNormal, x, (means[0], variance * np.eye(d)), density)

    identity_by_type = {
        "full": np.array([np.eye(d)] * k),
        "tied": np.eye(d),
        "diag": np.ones((k, d)),
        "spherical": np.ones(k),
    }
    start = (weights, means, variance * identity_by_type[kind])
    density = stats.norm.pdf(x[:, None], means, variance**0.5).prod(-1) @ weights
    return Problem(partial(emlib.GaussianMixture, k=k, covariance=kind), x, start, density)


def _create_latent_class_problem(rng, weights, column_count):
    k = len(weights)
    x = rng.integers(2, size=(ROW_COUNT, column_count))
    p = rng.uniform(0.1, 0.9, (k, column_count))
    density = stats.bernoulli.pmf(x[:, None], p).prod(-1) @ weights
    return Problem(partial(emlib.BinomialMixture, tosses=1, k=k), x, (weights, p), density)


def _create_binomial_problem(kind, rng, weights, p):
    """Each row of `x` is (heads, tosses)."""
    tosses = rng.integers(3, 15, ROW_COUNT)
    heads = rng.binomial(tosses, rng.choice([0.2, 0.7], ROW_COUNT))
    x = np.column_stack([heads, tosses])
    component_pmf = stats.binom.pmf(heads[:, None], tosses[:, None], p)

    def create_two_coins(rows):
        return emlib.TwoCoins(*rows.T)

    def create_mixture(rows, **options):
        return emlib.BinomialMixture(*rows.T, len(weights), **options)

    if kind == "two_coins":
        return Problem(create_two_coins, x, tuple(p[:2]), component_pmf[:, :2].mean(1))
    return Problem(create_mixture, x, (weights, p), component_pmf @ weights)


def _create_single_column_problem(kind, rng, weights, p, rates):
    k = len(weights)
    counts = rng.poisson(rng.choice([2, 9], ROW_COUNT))
    outcomes = rng.integers(2, size=ROW_COUNT)
    poisson_pmf = stats.poisson.pmf(counts[:, None], rates)
    bernoulli_pmf = stats.bernoulli.pmf(outcomes[:, None], p)
    transitions = np.array([weights] * k)  # an HMM whose rows are all equal is a mixture

    if kind == "poisson":
        create_model = partial(emlib.PoissonMixture, k=k)
        return Problem(create_model, counts, (weights, rates), poisson_pmf @ weights)
    if kind == "three_coins":
        density = bernoulli_pmf[:, :2] @ [weights[0], 1 - weights[0]]
        return Problem(emlib.ThreeCoins, outcomes, (weights[0], *p[:2]), density)
    if kind == "poisson_hmm":
        create_model = partial(emlib.PoissonHMM, k=k)
        return Problem(create_model, counts, (weights, transitions, rates), poisson_pmf @ weights)
    if kind == "coin_hmm":
        create_model = partial(emlib.CoinHMM, k=k)
        return Problem(create_model, outcomes, (weights, transitions, p), bernoulli_pmf @ weights)
    raise ValueError(f"kind={kind!r} is not one of MODEL_KINDS.")

"""The overhead of `fit` and `sweep` on a user's class, against a plain loop of its methods.

emlib runs with its default tol. For each start, the loop runs as many iterations as emlib
reported, and calls e_step, m_step and loglik once in each. The results are asserted equal.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.testing import assert_allclose

import emlib
from emlib import datasets

from ..tables import SLOWDOWN_COLUMNS, print_header, print_slowdown
from ..timing import time_against_peer

SWEEP_START_COUNT = 50
MAX_FIT_SLOWDOWN = 3
MAX_SWEEP_SLOWDOWN = 1.5


class Alleles(NamedTuple):
    c: float
    i: float
    t: float


class PepperedMoths:
    """The model of lesson 07."""

    def __init__(self, counts):
        self.counts = np.array(counts)

    def compute_genotype_probabilities(self, theta):
        c, i, t = theta
        dark = np.array([c * c, 2 * c * i, 2 * c * t])
        mottled = np.array([i * i, 2 * i * t])
        pale = np.array([t * t])
        return dark, mottled, pale

    def e_step(self, theta):
        phenotypes = zip(self.counts, self.compute_genotype_probabilities(theta))
        return [n * p / p.sum() for n, p in phenotypes]

    def m_step(self, expected):
        (cc, ci, ct), (ii, it), (tt,) = expected
        allele_counts = 2 * cc + ci + ct, 2 * ii + ci + it, 2 * tt + ct + it
        return Alleles(*np.array(allele_counts) / sum(allele_counts))

    def loglik(self, theta):
        phenotype_probabilities = [p.sum() for p in self.compute_genotype_probabilities(theta)]
        return self.counts @ np.log(phenotype_probabilities)


class NumpyTwoCoins:
    """The model of lesson 01."""

    def __init__(self, heads, toss_count):
        self.heads = np.array(heads)
        self.tails = toss_count - self.heads
        self.binomial_coefficients = np.array([comb(toss_count, h) for h in heads], dtype=float)

    def compute_likelihoods(self, p):
        return p**self.heads * (1 - p) ** self.tails

    def e_step(self, theta):
        a, b = theta
        likelihood_a = self.compute_likelihoods(a)
        likelihood_b = self.compute_likelihoods(b)
        return likelihood_a / (likelihood_a + likelihood_b)

    def m_step(self, r):
        a_heads = r @ self.heads
        a_tails = r @ self.tails
        b_heads = (1 - r) @ self.heads
        b_tails = (1 - r) @ self.tails
        return a_heads / (a_heads + a_tails), b_heads / (b_heads + b_tails)

    def loglik(self, theta):
        a, b = theta
        likelihoods = 0.5 * self.compute_likelihoods(a) + 0.5 * self.compute_likelihoods(b)
        return np.log(self.binomial_coefficients * likelihoods).sum()


class UnivariateGaussianMixture:
    """θ is (weights, means, variances), each an array with one entry per component."""

    def __init__(self, x):
        self.x = np.array(x)[:, None]

    def compute_joint_densities(self, theta):
        weights, means, variances = theta
        exponents = -((self.x - means) ** 2) / (2 * variances)
        return weights * np.exp(exponents) / np.sqrt(2 * np.pi * variances)

    def e_step(self, theta):
        joint = self.compute_joint_densities(theta)
        return joint / joint.sum(axis=1, keepdims=True)

    def m_step(self, r):
        counts = r.sum(axis=0)
        means = (r * self.x).sum(axis=0) / counts
        variances = (r * (self.x - means) ** 2).sum(axis=0) / counts
        return counts / len(self.x), means, variances

    def loglik(self, theta):
        return np.log(self.compute_joint_densities(theta).sum(axis=1)).sum()


def benchmark_custom_models():
    print_header("A user's class, against a plain loop of its three methods", *SLOWDOWN_COLUMNS)
    rng = np.random.default_rng(0)

    moths = PepperedMoths(datasets.peppered_moths())
    starts = [tuple(start) for start in rng.dirichlet([1, 1, 1], SWEEP_START_COUNT)]
    _compare_fit("peppered moths", moths, (1 / 3, 1 / 3, 1 / 3))
    _compare_sweep("peppered moths", moths, starts)

    coins = NumpyTwoCoins([5, 9, 8, 4, 7], 10)
    starts = [tuple(start) for start in rng.uniform(0.05, 0.95, (SWEEP_START_COUNT, 2))]
    _compare_fit("two coins", coins, (0.6, 0.5))
    _compare_sweep("two coins", coins, starts)

    mixture = UnivariateGaussianMixture(datasets.faithful()[:, 1])
    weights = np.array([0.5, 0.5])
    variances = np.array([100.0, 100.0])
    initial_means = rng.uniform([45, 70], [70, 95], (SWEEP_START_COUNT, 2))
    starts = [(weights, means, variances) for means in initial_means]
    _compare_fit("two Gaussians", mixture, (weights, np.array([50.0, 80.0]), variances))
    _compare_sweep("two Gaussians", mixture, starts)


def run_plain_loop(model, start, iteration_count):
    """Return the final θ and its log-likelihood."""
    theta = start
    for _ in range(iteration_count):
        theta = model.m_step(model.e_step(theta))
        loglik = model.loglik(theta)
    return theta, loglik


def _compare_fit(model_name, model, start):
    iteration_count = emlib.fit(model, start).iterations
    timing, peer_timing = time_against_peer(
        lambda: emlib.fit(model, start),
        lambda: run_plain_loop(model, start, iteration_count),
    )
    expected_theta, expected_loglik = peer_timing.result
    assert timing.result.converged
    assert_allclose(timing.result.theta, expected_theta, rtol=1e-12)
    assert_allclose(timing.result.loglik, expected_loglik, rtol=1e-12)
    workload = f"{model_name}, `fit`, {iteration_count} steps"
    print_slowdown(workload, timing.seconds, peer_timing.seconds, MAX_FIT_SLOWDOWN)


def _compare_sweep(model_name, model, starts):
    iteration_counts = emlib.sweep(model, starts).iterations.tolist()

    def run_peer():
        return [run_plain_loop(model, *run) for run in zip(starts, iteration_counts)]

    timing, peer_timing = time_against_peer(lambda: emlib.sweep(model, starts), run_peer)
    expected_thetas, expected_logliks = zip(*peer_timing.result)
    assert timing.result.converged.all()
    assert_allclose(np.stack(timing.result.theta, axis=1), expected_thetas, rtol=1e-12)
    assert_allclose(timing.result.loglik, expected_logliks, rtol=1e-12)
    workload = f"{model_name}, `sweep`, {len(starts)} starts, {sum(iteration_counts):,} steps"
    print_slowdown(workload, timing.seconds, peer_timing.seconds, MAX_SWEEP_SLOWDOWN)

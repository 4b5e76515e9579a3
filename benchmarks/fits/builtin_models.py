"""The built-in models against their peers, from a given start.

Both sides get the same data, start and step count, and construct their model inside the timed
call. Their results are asserted equal.
"""

import numpy as np
from numpy.testing import assert_allclose

import emlib
from tests.support import peers
from tests.support.simulated_data import simulate_binary_items, simulate_clusters, simulate_series

from ..tables import COMPARISON_COLUMNS, print_header, print_speedup
from ..timing import time_against_peer

SMALL_FIT_STEP_COUNT = 30
LARGE_FIT_STEP_COUNT = 10
HMM_STEP_COUNT = 20

# Each goal is a minimum speedup over the peer.
TWO_COINS_SWEEP_GOAL = 200
SMALL_GAUSSIAN_FIT_GOAL = 4.5
GAUSSIAN_SWEEP_GOAL = 40
LARGE_GAUSSIAN_FIT_GOAL = 5
HMM_GOAL = 1
COIN_HMM_GOAL_MIN_LENGTH = 10_000  # CoinHMM has no goal on shorter series


def stack_starts(starts):
    """Convert a list of θ to one θ whose fields have a leading axis."""
    return [np.array(field) for field in zip(*starts)]


def benchmark_two_coins():
    title = f"Two coins, {SMALL_FIT_STEP_COUNT} steps, against a NumPy loop over the starts"
    print_header(title, *COMPARISON_COLUMNS)
    toss_count = 10
    heads = np.array([5, 9, 8, 4, 7])
    tails = toss_count - heads
    axis = np.linspace(0.01, 0.99, 201)
    grid = np.meshgrid(axis, axis)

    def run_emlib():
        model = emlib.TwoCoins(heads, toss_count)
        return emlib.sweep(model, grid, max_iter=SMALL_FIT_STEP_COUNT, tol=0)

    def run_numpy_em(a, b):
        for _ in range(SMALL_FIT_STEP_COUNT):
            likelihood_a = a**heads * (1 - a) ** tails
            likelihood_b = b**heads * (1 - b) ** tails
            r = likelihood_a / (likelihood_a + likelihood_b)
            a = r @ heads / (toss_count * r.sum())
            b = (1 - r) @ heads / (toss_count * (1 - r).sum())
        return a, b

    def run_peer():
        return [run_numpy_em(a, b) for a, b in zip(grid[0].flat, grid[1].flat)]

    timing, peer_timing = time_against_peer(run_emlib, run_peer, budget_seconds=20)
    assert_allclose(np.reshape(timing.result.theta, (2, -1)).T, peer_timing.result, atol=1e-8)
    workload = f"{len(axis)} × {len(axis)} starts"
    print_speedup(workload, timing.seconds, peer_timing.seconds, TWO_COINS_SWEEP_GOAL)


def benchmark_gaussian_mixtures():
    print_header("Gaussian mixtures, against scikit-learn", *COMPARISON_COLUMNS)
    for n, d, k in [(272, 2, 2), (500, 4, 3)]:
        x, start = simulate_clusters(n, d, k)
        _compare_gaussian_fit(x, start, SMALL_FIT_STEP_COUNT, SMALL_GAUSSIAN_FIT_GOAL)
        _compare_gaussian_sweep(x, start, start_count=100)

    for n, d, k in [(10**5, 2, 3), (10**5, 5, 4), (10**5, 10, 5), (10**6, 2, 5), (10**6, 10, 3)]:
        x, start = simulate_clusters(n, d, k)
        _compare_gaussian_fit(x, start, LARGE_FIT_STEP_COUNT, LARGE_GAUSSIAN_FIT_GOAL)

    d = 6
    k = 4
    x, (weights, means, _) = simulate_clusters(200_000, d, k)
    unit_covariances = {"tied": np.eye(d), "diag": np.ones((k, d)), "spherical": np.ones(k)}
    for covariance_type, covariances in unit_covariances.items():
        start = (weights, means, covariances)
        _compare_gaussian_fit(
            x, start, LARGE_FIT_STEP_COUNT, LARGE_GAUSSIAN_FIT_GOAL, covariance_type
        )

    x, start = simulate_clusters(10**5, 50, k)
    _compare_gaussian_fit(x, start, LARGE_FIT_STEP_COUNT, min_speedup=None)


def _compare_gaussian_fit(x, start, step_count, min_speedup, covariance_type="full"):
    n, d = x.shape
    k = len(start[0])

    def run_emlib():
        model = emlib.GaussianMixture(x, k, covariance_type)
        return emlib.fit(model, start, max_iter=step_count, tol=0)

    def run_peer():
        return peers.fit_sklearn_mixture(x, start, step_count, covariance_type)

    timing, peer_timing = time_against_peer(run_emlib, run_peer, budget_seconds=4)
    assert_allclose(timing.result.theta.means, peer_timing.result.means_, atol=1e-7)
    workload = f"{n:,} × {d}, k = {k}, {covariance_type}, {step_count} steps"
    print_speedup(workload, timing.seconds, peer_timing.seconds, min_speedup)


def _compare_gaussian_sweep(x, base_start, start_count):
    weights, means, covariances = base_start
    rng = np.random.default_rng(0)
    starts = [
        (weights, means + rng.normal(0, 0.5, means.shape), covariances) for _ in range(start_count)
    ]

    def run_emlib():
        model = emlib.GaussianMixture(x, len(weights))
        return emlib.sweep(model, stack_starts(starts), max_iter=SMALL_FIT_STEP_COUNT, tol=0)

    def run_peer():
        return [
            peers.fit_sklearn_mixture(x, start, SMALL_FIT_STEP_COUNT).means_ for start in starts
        ]

    timing, peer_timing = time_against_peer(run_emlib, run_peer, budget_seconds=4)
    assert_allclose(timing.result.theta.means, peer_timing.result, atol=1e-7)
    workload = f"the same, {start_count} starts"
    print_speedup(workload, timing.seconds, peer_timing.seconds, GAUSSIAN_SWEEP_GOAL)


def benchmark_latent_classes():
    title = f"Latent classes, {SMALL_FIT_STEP_COUNT} steps, against StepMix"
    print_header(title, *COMPARISON_COLUMNS)
    for n, d, k in [(118, 7, 3), (5_000, 12, 4), (100_000, 30, 5)]:
        _compare_latent_class_fit(n, d, k)


def _compare_latent_class_fit(n, d, k):
    x, start = simulate_binary_items(n, d, k)

    def run_emlib():
        model = emlib.BinomialMixture(x, 1, k)
        return emlib.fit(model, start, max_iter=SMALL_FIT_STEP_COUNT, tol=0)

    def run_peer():
        return peers.fit_stepmix(x, start, SMALL_FIT_STEP_COUNT)

    timing, peer_timing = time_against_peer(run_emlib, run_peer)
    assert_allclose(timing.result.theta.p, peer_timing.result, atol=1e-7)
    print_speedup(f"{n:,} × {d}, k = {k}", timing.seconds, peer_timing.seconds)


def benchmark_hmms():
    title = f"HMMs, {HMM_STEP_COUNT} steps, against hmmlearn's scaling implementation"
    print_header(title, *COMPARISON_COLUMNS)
    for model_class in (emlib.PoissonHMM, emlib.CoinHMM):
        for length, k in [(100, 2), (100, 3), (1000, 2), (10**4, 3), (10**5, 2), (10**5, 4)]:
            _compare_hmm_runs(model_class, length, k, start_count=1)
        for length, k in [(100, 2), (1000, 3)]:
            _compare_hmm_runs(model_class, length, k, start_count=50)


def _compare_hmm_runs(model_class, length, k, start_count):
    is_coin_hmm = model_class is emlib.CoinHMM
    x, (initial, transitions, emissions) = simulate_series(length, k, is_coin_hmm)
    scales = np.linspace(1, 0.8, start_count)
    starts = [(initial, transitions, scale * emissions) for scale in scales]
    stacked_starts = stack_starts(starts)

    def run_emlib():
        model = model_class(x, k)
        if start_count == 1:
            return emlib.fit(model, starts[0], max_iter=HMM_STEP_COUNT, tol=0)
        return emlib.sweep(model, stacked_starts, max_iter=HMM_STEP_COUNT, tol=0)

    def run_peer():
        return [
            peers.fit_hmmlearn(x, start, HMM_STEP_COUNT, is_coin_hmm).transmat_ for start in starts
        ]

    timing, peer_timing = time_against_peer(run_emlib, run_peer)
    assert_allclose(timing.result.theta.transitions, np.squeeze(peer_timing.result), atol=1e-7)
    workload = f"{model_class.__name__}, length {length:,}, k = {k}"
    if start_count > 1:
        workload += f", {start_count} starts"
    min_speedup = None if is_coin_hmm and length < COIN_HMM_GOAL_MIN_LENGTH else HMM_GOAL
    print_speedup(workload, timing.seconds, peer_timing.seconds, min_speedup)

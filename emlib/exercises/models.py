"""The exercises of lessons 05, 07, 08 and 09: reference answers, test inputs and known mistakes."""

from functools import partial
from typing import Any

import numpy as np
from numpy import array, exp, log
from numpy.random import Generator

from ..api.gaussian import GaussianMixture
from .exercise import Arguments, Exercise
from .random_inputs import sample_distribution, sample_integer, sample_probabilities


def _run_gaussian_step(x: Any, weights: Any, means: Any, variances: Any) -> Any:
    model = GaussianMixture(x, len(means))
    return model.m_step(model.e_step((weights, means, variances)))


def _run_gaussian_step_about_old_means(x: Any, weights: Any, means: Any, variances: Any) -> Any:
    theta = _run_gaussian_step(x, weights, means, variances)
    return theta.weights, theta.means, theta.covariances + (theta.means - means) ** 2


def _run_blood_step(
    counts: Any, theta: Any, heterozygote_factor: int = 2, alleles_per_person: int = 2
) -> Any:
    """One gene-counting step. The defaults give the correct result."""
    n_a, n_b, n_ab, _ = counts
    a, b, o = theta
    n_aa = n_a * a / (a + heterozygote_factor * o)
    n_bb = n_b * b / (b + heterozygote_factor * o)
    new_a = (n_a + n_aa + n_ab) / 2 / sum(counts)
    new_b = (n_b + n_bb + n_ab) / 2 / sum(counts)
    return array([new_a, new_b, 1 - new_a - new_b]) * 2 / alleles_per_person


def _sample_log_sum_exp_argument(rng: Generator) -> Any:
    values = rng.integers(-6, 7, sample_integer(rng, 2, 5)) / 2
    offset = rng.choice([0, 0, -1000, 1000])
    return values + offset


def _sample_gaussian_step_arguments(rng: Generator, scale: float = 1.0) -> Arguments:
    k = sample_integer(rng, 2, 3)
    grid = np.arange(-5.0, 6.0) * scale
    x = rng.choice(grid, k + 2, replace=False)
    means = rng.choice(grid, k, replace=False)
    weights = sample_distribution(rng, k)
    variances = rng.integers(3, 10, k) * scale**2
    return x, weights, means, variances


def _sample_blood_step_arguments(rng: Generator) -> Arguments:
    counts = tuple(rng.integers(1, 60, 4).tolist())
    theta = tuple(sample_distribution(rng, 3).tolist())
    return counts, theta


def _sample_bulb_step_arguments(rng: Generator) -> Arguments:
    failure_times = rng.integers(1, 10, sample_integer(rng, 1, 5)).astype(float)
    mean = float(sample_integer(rng, 1, 20))
    censored_count = sample_integer(rng, 1, 6)
    end_time = float(sample_integer(rng, 10, 15))
    return mean, failure_times, censored_count, end_time


def _sample_next_belief_arguments(rng: Generator) -> Arguments:
    k = sample_integer(rng, 2, 4)
    belief = sample_distribution(rng, k)
    transitions = sample_distribution(rng, k, row_count=k)
    return belief, transitions


def _sample_transition_counts(rng: Generator) -> Any:
    k = sample_integer(rng, 2, 4)
    return rng.integers(1, 99, (k, k)) / 10


def _sample_transition_matrix(rng: Generator) -> Any:
    k = sample_integer(rng, 2, 4)
    return sample_distribution(rng, k, row_count=k)


def _sample_best_k_arguments(rng: Generator) -> Arguments:
    """Each gain in loglik is near the BIC penalty, so another penalty may select another k."""
    n = sample_integer(rng, 20, 2000)
    parameters_per_component = sample_integer(rng, 2, 6)
    max_k = sample_integer(rng, 2, 5)
    gains = rng.uniform(0.2, 1.8, max_k) * parameters_per_component * log(n) / 2
    logliks = (sample_integer(rng, -300, 100) + gains.cumsum()).round(1)
    parameter_counts = parameters_per_component * np.arange(1, max_k + 1) - 1
    return logliks, parameter_counts, n


def _sample_count_unsure_arguments(rng: Generator) -> Arguments:
    k = sample_integer(rng, 2, 4)
    row_count = sample_integer(rng, 1, 5)
    r = sample_distribution(rng, k, row_count)
    threshold = sample_probabilities(rng, 1)[0]
    return r, threshold


# A lambda's parameters are named as in the exercise's statement.
EXERCISES = {
    # Lesson 05
    "log_sum_exp": Exercise(
        right=np.logaddexp.reduce,
        inputs=[
            array([0.0, 0.0]),
            array([-25.5]),
            array([-5000.0, -5001.0]),
            array([800.0, 799.0]),
            array([-9000.0, -5000.0]),
            array([0.0, -5000.0, 1.0]),
        ],
        mistakes={
            "exp underflows or overflows: take the largest value out first": (
                lambda v: log(exp(v).sum())
            ),
            "the largest value is taken out but not put back": (
                lambda v: log(exp(v - v.max()).sum())
            ),
        },
        random=_sample_log_sum_exp_argument,
    ),
    "gaussian_step": Exercise(
        right=_run_gaussian_step,
        inputs=[_sample_gaussian_step_arguments(np.random.default_rng(1), scale=1 / 128)],
        mistakes={
            "the variances are taken about the old means, not the new": (
                _run_gaussian_step_about_old_means
            ),
            "the E-step ignores the weights": lambda x, weights, means, variances: (
                _run_gaussian_step(x, np.full(len(means), 1 / len(means)), means, variances)
            ),
        },
        random=_sample_gaussian_step_arguments,
    ),
    "free_parameters": Exercise(
        right=lambda k, d: k - 1 + k * d + k * d * (d + 1) // 2,
        inputs=[(2, 2), (1, 1)],
        mistakes={
            "all k weights are counted, though they sum to one": (
                lambda k, d: k + k * d + k * d * (d + 1) // 2
            ),
            "each covariance is counted twice, though the matrix is symmetric": (
                lambda k, d: k - 1 + k * d + k * d * d
            ),
        },
        random=lambda rng: (sample_integer(rng, 1, 9), sample_integer(rng, 1, 9)),
    ),
    # Lesson 07
    "blood_step": Exercise(
        right=_run_blood_step,
        inputs=[((40, 12, 4, 44), (0.3, 0.2, 0.5)), ((10, 0, 0, 15), (0.25, 0.25, 0.5))],
        mistakes={
            "AO and BO have lost their factor 2": partial(_run_blood_step, heterozygote_factor=1),
            "these frequencies sum to two: each person has two alleles": (
                partial(_run_blood_step, alleles_per_person=1)
            ),
        },
        random=_sample_blood_step_arguments,
    ),
    "bulb_step": Exercise(
        right=lambda mean, seen, alive, end: (
            (seen.sum() + alive * (end + mean)) / (len(seen) + alive)
        ),
        inputs=[(5.0, array([1.0, 3, 8]), 0, 10.0), (12.5, array([]), 16, 100.0)],
        mistakes={
            "the bulbs still alight are taken to fail as the test ends": (
                lambda mean, seen, alive, end: (seen.sum() + alive * end) / (len(seen) + alive)
            ),
            "the hours that those bulbs have already burned are forgotten": (
                lambda mean, seen, alive, end: (seen.sum() + alive * mean) / (len(seen) + alive)
            ),
        },
        random=_sample_bulb_step_arguments,
    ),
    # Lesson 08
    "next_belief": Exercise(
        right=lambda belief, transitions: belief @ transitions,
        inputs=[(array([1.0, 0]), array([[0.9, 0.1], [0.3, 0.7]]))],
        mistakes={
            "the matrix is transposed: row i holds the moves out of state i": (
                lambda belief, transitions: transitions @ belief
            )
        },
        random=_sample_next_belief_arguments,
    ),
    "new_transitions": Exercise(
        right=lambda moves: moves / moves.sum(1, keepdims=True),
        inputs=[array([[3.0, 0], [6, 2]]), array([[0.1, 0.3], [5, 5]])],
        mistakes={
            "the whole matrix sums to one, not each row": lambda moves: moves / moves.sum(),
            "the columns sum to one, not the rows": lambda moves: moves / moves.sum(0),
            "the row sums are spread along the wrong axis; try keepdims=True": (
                lambda moves: moves / moves.sum(1)
            ),
        },
        random=_sample_transition_counts,
    ),
    "mean_stay": Exercise(
        right=lambda transitions: 1 / (1 - transitions.diagonal()),
        inputs=[array([[0.0, 1], [0.5, 0.5]]), array([[0.999, 0.001], [0.3, 0.7]])],
        mistakes={
            "the first step of the stay is not counted": (
                lambda transitions: 1 / (1 - transitions.diagonal()) - 1
            )
        },
        random=_sample_transition_matrix,
    ),
    # Lesson 09
    "best_k": Exercise(
        right=lambda logliks, free, n: 1 + np.argmin(-2 * logliks + free * log(n)),
        inputs=[(array([-524.5, -317.3, -293.7, -289.3]), array([7, 15, 23, 31]), 118)],
        mistakes={
            "you return a position, which starts from 0; k starts from 1": (
                lambda logliks, free, n: np.argmin(-2 * logliks + free * log(n))
            ),
            "the likelihood alone decides, and it always prefers more components": (
                lambda logliks, free, n: 1 + np.argmax(logliks)
            ),
        },
        random=_sample_best_k_arguments,
    ),
    "count_unsure": Exercise(
        right=lambda r, level: (r.max(1) < level).sum(),
        inputs=[(array([[0.8, 0.2], [0.4, 0.6]]), 0.8), (array([[0.5, 0.5], [0.5, 0.5]]), 0.9)],
        mistakes={
            "only the first component is looked at": lambda r, level: (r[:, 0] < level).sum(),
            "the sure rows are counted": lambda r, level: (r.max(1) >= level).sum(),
        },
        random=_sample_count_unsure_arguments,
    ),
}

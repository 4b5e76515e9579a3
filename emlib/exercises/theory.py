"""The exercises of lessons 03, 06 and 10: reference answers, test inputs and known mistakes."""

import math
from typing import Any

import numpy as np
from numpy import array, exp, log
from numpy.random import Generator

from ..api.linkage import Linkage
from .exercise import Arguments, Exercise
from .random_inputs import sample_distribution, sample_integer, sample_probabilities


def _run_linkage_step(t: float, x: Any) -> Any:
    model = Linkage(x)
    return model.m_step(model.e_step(t)).t


def _compute_elbo(r: Any, log_joint: Any) -> float:
    log_r = log(np.where(r == 0, 1, r))  # 0 log 0 counts as 0
    return (r * (log_joint - log_r)).sum()


def _compute_softmax(log_weights: Any) -> Any:
    return exp(log_weights - np.logaddexp.reduce(log_weights))


def _normalize_weights(weights: Any) -> Any:
    return weights / weights.sum()


def _sample_linkage_step_arguments(rng: Generator) -> Arguments:
    t = sample_probabilities(rng, 1)[0]
    class_counts = tuple(rng.integers(1, 99, 4).tolist())
    return t, class_counts


def _sample_steps_needed_arguments(rng: Generator) -> Arguments:
    rate = sample_integer(rng, 11, 99) / 100
    digits = sample_integer(rng, 1, 9)
    return rate, digits


def _sample_guess_limit_arguments(rng: Generator) -> Arguments:
    """Three successive terms of a sequence that converges geometrically."""
    limit = sample_integer(rng, -9, 9)
    initial_error = rng.choice([-2, -1, 1, 3])
    rate = sample_integer(rng, 1, 9) / 10
    terms = limit + initial_error * rate ** np.arange(3)
    return tuple(terms.round(2).tolist())


def _sample_log_joint(rng: Generator, row_count: int, column_count: int) -> Any:
    return rng.integers(-12, 0, (row_count, column_count)) / 2


def _sample_mixture_elbo_arguments(rng: Generator) -> Arguments:
    k = sample_integer(rng, 2, 3)
    row_count = sample_integer(rng, 1, 4)
    r = sample_distribution(rng, k, row_count)
    return r, _sample_log_joint(rng, row_count, k)


def _sample_other_factor_arguments(rng: Generator) -> Arguments:
    row_count = sample_integer(rng, 2, 3)
    r = sample_distribution(rng, row_count)
    column_count = sample_integer(rng, 2, 4)
    return r, _sample_log_joint(rng, row_count, column_count)


def _sample_gaussian_kl_arguments(rng: Generator) -> Arguments:
    dimension_count = sample_integer(rng, 1, 4)
    mean = rng.integers(-6, 7, dimension_count) / 2
    sd = rng.integers(1, 9, dimension_count) / 4
    return mean, sd


EXERCISES = {
    # Lesson 03
    "kl_divergence": Exercise(
        right=lambda r, s: r @ log(r / s),
        inputs=[
            (array([0.5, 0.5]), array([0.5, 0.5])),
            (array([0.5, 0.5]), array([1e-9, 1 - 1e-9])),
        ],
        mistakes={
            "the logs are to base 2; the lesson's are natural": lambda r, s: r @ np.log2(r / s),
            "r and s have changed places": lambda r, s: s @ log(s / r),
            "the ratio is upside down: KL is never negative": lambda r, s: r @ log(s / r),
        },
        random=lambda rng: tuple(sample_distribution(rng, sample_integer(rng, 2, 5), row_count=2)),
    ),
    "linkage_step": Exercise(
        right=_run_linkage_step,
        inputs=[(0.5, (125, 18, 20, 34)), (0.2, (14, 0, 1, 5)), (0.55, (0, 12, 13, 0))],
        mistakes={
            "all of class 1 is counted, not just its expected t/4 part": (
                lambda t, x: (x[0] + x[3]) / sum(x)
            ),
            "the denominator includes the animals in the ½ part, which say nothing about t": (
                lambda t, x: (x[0] * t / (2 + t) + x[3]) / sum(x)
            ),
        },
        random=_sample_linkage_step_arguments,
    ),
    "entropy": Exercise(
        right=lambda r: -r @ log(r),
        inputs=[array([0.5, 0.5]), array([1.0]), array([0.9995, 0.0005])],
        mistakes={
            "the minus sign is missing": lambda r: r @ log(r),
            "the logs are to base 2; the lesson's are natural": lambda r: -r @ np.log2(r),
        },
        random=lambda rng: sample_distribution(rng, sample_integer(rng, 2, 6)),
    ),
    # Lesson 06
    "steps_needed": Exercise(
        right=lambda rate, digits: math.ceil(-digits / np.log10(rate)),
        inputs=[(0.1328, 6), (0.9957, 6), (0.9995, 8), (0.001953, 1), (0.5, 0)],
        mistakes={
            "a natural log is mixed with decimal digits": (
                lambda rate, digits: math.ceil(-digits / log(rate))
            ),
            "the result is not rounded up to a whole number": (
                lambda rate, digits: -digits / np.log10(rate)
            ),
        },
        random=_sample_steps_needed_arguments,
    ),
    "guess_limit": Exercise(
        right=lambda t0, t1, t2: t0 - (t1 - t0) ** 2 / (t2 - 2 * t1 + t0),
        inputs=[(0.5, 0.608247, 0.624321), (0.0, 1.0, 1.999), (4.0, -2.0, 1.0), (0.0, 2e-6, 3e-6)],
        mistakes={
            "only one more step is added, not all that remain": (
                lambda t0, t1, t2: t2 + (t2 - t1) ** 2 / (t1 - t0)
            )
        },
        random=_sample_guess_limit_arguments,
    ),
    "honest_error": Exercise(
        right=lambda naive, rate: naive / (1 - rate) ** 0.5,
        inputs=[(0.0479, 0.1328), (0.25, 0.0), (0.01, 0.9957)],
        mistakes={
            "the standard error is scaled as if it were a variance": (
                lambda naive, rate: naive / (1 - rate)
            ),
            "missing information makes your error smaller": (
                lambda naive, rate: naive * (1 - rate) ** 0.5
            ),
        },
        random=lambda rng: tuple(sample_probabilities(rng, 2)),
    ),
    # Lesson 10
    "mixture_elbo": Exercise(
        right=_compute_elbo,
        inputs=[
            (array([[1.0, 0], [0.5, 0.5]]), array([[-1.0, -2], [-3, -1]])),
            (array([[1 - 1e-5, 1e-5]]), array([[-0.001, -12]])),
            (array([[0.25, 0.75]]), array([[-900.0, -901]])),
        ],
        mistakes={
            "the entropy is missing: this is Q": lambda r, log_joint: (r * log_joint).sum(),
            "0 log 0 gives nan; it should count as 0": (
                lambda r, log_joint: (r * (log_joint - log(r))).sum()
            ),
            "the entropy is subtracted, and not added": (
                lambda r, log_joint: 2 * (r * log_joint).sum() - _compute_elbo(r, log_joint)
            ),
        },
        random=_sample_mixture_elbo_arguments,
    ),
    "other_factor": Exercise(
        right=lambda r, log_joint: _compute_softmax(r @ log_joint),
        inputs=[
            (array([1.0, 0]), array([[-1.0, -2], [-3, -1]])),
            (array([0.5, 0.5]), array([[-900.0, -901], [-903, -900]])),
            (array([0.5, 0.5]), array([[-900.0, -1], [-950, -2]])),
        ],
        mistakes={
            "the probabilities are averaged, and not their logs": (
                lambda r, log_joint: _normalize_weights(r @ exp(log_joint))
            ),
            "exp underflows: take the largest value out first": (
                lambda r, log_joint: _normalize_weights(exp(r @ log_joint))
            ),
            "the result is not scaled to sum to one": lambda r, log_joint: exp(r @ log_joint),
        },
        random=_sample_other_factor_arguments,
    ),
    "gaussian_kl": Exercise(
        right=lambda mean, sd: ((mean**2 + sd**2 - 1) / 2 - log(sd)).sum(),
        inputs=[
            (array([0.0, 0]), array([1.0, 1])),
            (array([0.25, -1]), array([1e-6, 30])),
            (np.zeros(400), np.full(400, 0.1)),
        ],
        mistakes={
            "sd is used where the variance belongs": (
                lambda mean, sd: (mean**2 + sd - 1 - log(sd)).sum() / 2
            ),
            "the sign is wrong: KL is never negative": (
                lambda mean, sd: (log(sd) - (mean**2 + sd**2 - 1) / 2).sum()
            ),
            "the dimensions are averaged, and not added": (
                lambda mean, sd: ((mean**2 + sd**2 - 1) / 2 - log(sd)).mean()
            ),
        },
        random=_sample_gaussian_kl_arguments,
    ),
}

"""The exercises of lessons 00, 01, 02 and 04: reference answers, test inputs and known mistakes."""

import math
from typing import Any

import numpy as np
from numpy import array, exp, log
from numpy.random import Generator

from ..api.binomial import BinomialMixture
from ..api.three_coins import ThreeCoins
from ..api.two_coins import TwoCoins
from .exercise import Arguments, Exercise
from .random_inputs import sample_integer, sample_probabilities


def _compute_responsibility_of_a(heads: int, tails: int, a: float, b: float) -> float:
    return TwoCoins([heads], heads + tails).responsibilities((a, b))[0, 0]


def _run_weighted_step(heads: Any, tosses: int, w: float, a: float, b: float) -> Any:
    model = BinomialMixture(heads, tosses, 2)
    weights, p = model.m_step(model.e_step(([w, 1 - w], [a, b])))
    return weights[0], *p


def _run_step_with_fixed_weight(heads: Any, tosses: int, w: float, a: float, b: float) -> Any:
    _, new_a, new_b = _run_weighted_step(heads, tosses, w, a, b)
    return w, new_a, new_b


def _compute_responsibility_of_b(y: int, pi: float, p: float, q: float) -> float:
    return ThreeCoins([y]).responsibilities((pi, p, q))[0, 0]


def _compute_single_coin_likelihood(y: Any, pi: float, p: float, q: float) -> float:
    """The likelihood if one hidden coin produced the whole sequence."""
    likelihood_b = np.where(y, p, 1 - p).prod()
    likelihood_c = np.where(y, q, 1 - q).prod()
    return pi * likelihood_b + (1 - pi) * likelihood_c


def _sample_toss_string(rng: Generator) -> str:
    return "".join(rng.choice(["H", "T"], sample_integer(rng, 2, 12)))


def _sample_chance_of_a_arguments(rng: Generator) -> Arguments:
    heads = sample_integer(rng, 1, 12)
    tails = sample_integer(rng, 0, 12)
    a, b = sample_probabilities(rng, 2)
    return heads, tails, a, b


def _sample_new_estimate_arguments(rng: Generator) -> Arguments:
    set_count = sample_integer(rng, 2, 6)
    tosses = rng.integers(1, 21, set_count)
    r = array(sample_probabilities(rng, set_count))
    heads = rng.integers(0, tosses + 1)
    return r, heads, tosses


def _sample_step_with_weight_arguments(rng: Generator) -> Arguments:
    tosses = sample_integer(rng, 2, 12)
    distinct_heads = rng.permutation(tosses + 1)
    set_count = sample_integer(rng, 2, 6)
    w, a, b = sample_probabilities(rng, 3)
    return distinct_heads[:set_count], tosses, w, a, b


def _sample_chance_of_b_arguments(rng: Generator) -> Arguments:
    y = sample_integer(rng, 0, 1)
    pi, p, q = sample_probabilities(rng, 3)
    return y, pi, p, q


def _sample_sequence_likelihood_arguments(rng: Generator) -> Arguments:
    y = rng.integers(0, 2, sample_integer(rng, 1, 10))
    pi, p, q = sample_probabilities(rng, 3)
    return y, pi, p, q


def _sample_same_answer_arguments(rng: Generator) -> Arguments:
    """Differences lie on both sides of 0.001, but none so close that rounding could decide."""
    scale = 10_000
    first = rng.integers(500, 9500, 2)
    differences = rng.choice([0, 2, 7, 9, 12, 16, 400], 2, p=[0.2, 0.1, 0.2, 0.2, 0.1, 0.1, 0.1])
    signs = rng.choice([-1, 1], 2)
    second = rng.permutation(first + differences * signs)
    return tuple((first / scale).tolist()), tuple((second / scale).tolist())


def _sample_restarts_needed_arguments(rng: Generator) -> Arguments:
    share = sample_integer(rng, 1, 90) / 100
    risk = float(rng.choice([0.003, 0.013, 0.07]))
    return share, risk


def _sample_map_estimate_arguments(rng: Generator) -> Arguments:
    heads, tails = (rng.integers(1, 99, 2) / 10).tolist()
    alpha, beta = (rng.integers(2, 12, 2) / 2).tolist()
    return heads, tails, alpha, beta


EXERCISES = {
    # Lesson 00
    "share_of_heads": Exercise(
        right=lambda tosses: tosses.count("H") / len(tosses),
        inputs=["HHHT", "THTTT", "H", "TT"],
        mistakes={
            "this is the number of heads, not their share": lambda tosses: tosses.count("H"),
            "tails are being counted": lambda tosses: tosses.count("T") / len(tosses),
        },
        random=_sample_toss_string,
    ),
    # Lesson 01
    "chance_of_a": Exercise(
        right=_compute_responsibility_of_a,
        inputs=[
            (9, 1, 0.6, 0.5),
            (0, 3, 0.2, 0.9),
            (4, 0, 0.0, 0.5),
            (3, 0, 1.0, 0.5),
            (30, 30, 0.6, 0.5),
        ],
        mistakes={
            "the two coins' chances do not sum to one: divide by their total": (
                lambda heads, tails, a, b: a**heads * (1 - a) ** tails
            ),
            "this is the chance of coin B": (
                lambda heads, tails, a, b: _compute_responsibility_of_a(heads, tails, b, a)
            ),
            "the tails are ignored": lambda heads, tails, a, b: a**heads / (a**heads + b**heads),
        },
        random=_sample_chance_of_a_arguments,
    ),
    "new_estimate": Exercise(
        right=lambda r, heads, tosses: r @ heads / (r @ tosses),
        inputs=[
            (array([1.0, 0.0]), array([3, 8]), array([4, 16])),
            (array([0.01, 0.02]), array([1, 4]), array([2, 5])),
        ],
        mistakes={
            "you divide by all the tosses, not by this coin's share of them": (
                lambda r, heads, tosses: r @ heads / tosses.sum()
            ),
            "every set is still taken to have ten tosses": (
                lambda r, heads, tosses: r @ heads / (10 * r.sum())
            ),
            "short sets count as much as long ones": (
                lambda r, heads, tosses: r @ (heads / tosses) / r.sum()
            ),
            "you divide by the number of sets, not of tosses": (
                lambda r, heads, tosses: r @ heads / r.sum()
            ),
        },
        random=_sample_new_estimate_arguments,
    ),
    "step_with_weight": Exercise(
        right=_run_weighted_step,
        inputs=[(array([5, 9, 8, 4, 7]), 10, 0.5, 0.6, 0.5), (array([0, 6, 6]), 6, 0.8, 0.4, 0.4)],
        mistakes={
            "the E-step still picks each coin with probability ½": (
                lambda heads, tosses, w, a, b: _run_weighted_step(heads, tosses, 0.5, a, b)
            ),
            "w is never updated": _run_step_with_fixed_weight,
        },
        random=_sample_step_with_weight_arguments,
    ),
    # Lesson 02
    "chance_of_b": Exercise(
        right=_compute_responsibility_of_b,
        inputs=[(1, 0.4, 0.6, 0.7), (0, 0.4, 0.6, 0.7), (1, 1.0, 0.25, 0.75), (0, 0.25, 1.0, 0.25)],
        mistakes={
            "π is left out, or is used for both coins and cancels": (
                lambda y, pi, p, q: _compute_responsibility_of_b(y, 0.5, p, q)
            ),
            "coin B's term has (1 − q) where (1 − p) belongs": (
                lambda y, pi, p, q: _compute_responsibility_of_b(1, pi, p, q) if y else pi
            ),
            "this is the chance of coin C": (
                lambda y, pi, p, q: _compute_responsibility_of_b(y, 1 - pi, q, p)
            ),
        },
        random=_sample_chance_of_b_arguments,
    ),
    "sequence_likelihood": Exercise(
        right=lambda y, pi, p, q: exp(ThreeCoins(y).loglik((pi, p, q))),
        inputs=[(array([1, 1]), 0.25, 1.0, 0.0), (np.zeros(30, int), 0.4, 0.6, 0.7)],
        mistakes={
            "one coin is picked for the whole sequence: the sum belongs inside the product": (
                _compute_single_coin_likelihood
            ),
            "coin B's term has (1 − q) where (1 − p) belongs": (
                lambda y, pi, p, q: np.where(y, pi * p + (1 - pi) * q, 1 - q).prod()
            ),
            "both bugs are still there": lambda y, pi, p, q: (
                pi * np.where(y, p, 1 - q).prod() + (1 - pi) * np.where(y, q, 1 - q).prod()
            ),
            "this is the log of the likelihood": (
                lambda y, pi, p, q: ThreeCoins(y).loglik((pi, p, q))
            ),
        },
        random=_sample_sequence_likelihood_arguments,
    ),
    "q_on_ridge": Exercise(
        right=lambda pi, p, share: (share - pi * p) / (1 - pi),
        inputs=[(0.2, 0.9, 0.6), (0.0, 0.35, 0.65), (0.9, 0.1, 0.6)],
        mistakes={"the division by 1 − π is missing": lambda pi, p, share: share - pi * p},
        random=lambda rng: tuple(sample_probabilities(rng, 3)),
    ),
    # Lesson 04
    "same_answer": Exercise(
        right=lambda first, second: np.allclose(sorted(first), sorted(second), rtol=0, atol=0.001),
        inputs=[
            ((0.8, 0.52), (0.52, 0.8)),
            ((0.9, 0.3), (0.7, 0.5)),
            ((0.3, 0.3), (0.3, 0.6)),
            ((0.3, 0.6), (0.3, 0.3)),
            ((0.5, 0.5), (0.5, 0.5)),
            ((0.8004, 0.5), (0.8006, 0.5)),
        ],
        mistakes={
            "swapped labels count as a different answer": (
                lambda first, second: np.allclose(first, second, rtol=0, atol=0.001)
            ),
            "the numbers must match exactly; allow 0.001": (
                lambda first, second: sorted(first) == sorted(second)
            ),
        },
        random=_sample_same_answer_arguments,
    ),
    "restarts_needed": Exercise(
        right=lambda share, risk: math.ceil(log(risk) / log(1 - share)),
        inputs=[(0.25, 0.01), (0.5, 0.25), (0.9, 0.5), (0.001, 0.01)],
        mistakes={
            "you round down, which leaves the risk too high": (
                lambda share, risk: math.floor(log(risk) / log(1 - share))
            ),
            "the result is not rounded up to a whole number": (
                lambda share, risk: log(risk) / log(1 - share)
            ),
            "you use the chance of success where that of failure belongs": (
                lambda share, risk: math.ceil(log(risk) / log(share))
            ),
        },
        random=_sample_restarts_needed_arguments,
    ),
    "map_estimate": Exercise(
        right=lambda heads, tails, alpha, beta: (
            (heads + alpha - 1) / (heads + tails + alpha + beta - 2)
        ),
        inputs=[(20.0, 0.0, 2, 2), (3.0, 1.0, 1, 1), (0.0, 2.5, 1, 4), (0.0, 0.0, 2, 3)],
        mistakes={
            "this is the posterior's mean, not its peak": (
                lambda heads, tails, alpha, beta: (heads + alpha) / (heads + tails + alpha + beta)
            )
        },
        random=_sample_map_estimate_arguments,
    ),
}

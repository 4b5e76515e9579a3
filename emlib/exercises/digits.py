"""The stages of lesson 11's assignment: reference answers, test inputs and known mistakes.

As in the lesson, x holds binary images, w the weights, p each component's pixel probabilities,
r the responsibilities, and c the prior's pseudocount. Keyword defaults give the correct result.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy import exp, log
from numpy.random import Generator, default_rng

from ..models.binomial import BinomialMixtureModel, Theta
from ..models.mixture import compute_log_marginals, compute_responsibilities
from .exercise import Arguments, Exercise
from .random_inputs import sample_distribution, sample_integer

UNDERFLOW_PIXEL_COUNT = 1500  # a product of this many probabilities underflows


def _compute_log_joint(x: Any, w: Any, p: Any) -> Any:
    return BinomialMixtureModel(x, np.ones(len(x))).log_joint(Theta(w, p))


def _e_step(x: Any, w: Any, p: Any) -> Any:
    log_joint = _compute_log_joint(x, w, p)
    r = compute_responsibilities(log_joint)
    loglik = compute_log_marginals(log_joint).sum()
    return r, loglik


def _e_step_with_underflow(x: Any, w: Any, p: Any) -> Any:
    joint = exp(_compute_log_joint(x, w, p))
    return joint / joint.sum(1, keepdims=True), log(joint.sum(1)).sum()


def _e_step_with_mean_loglik(x: Any, w: Any, p: Any) -> Any:
    r, loglik = _e_step(x, w, p)
    return r, loglik / len(x)


def _m_step(x: Any, r: Any, c: float, outcome_count: int = 2) -> Any:
    component_sizes = r.sum(0)
    w = component_sizes / r.sum()
    p = (r.T @ x + c) / (component_sizes[:, None] + outcome_count * c)
    return w, p


def _run_em(
    x: Any,
    w: Any,
    p: Any,
    c: float,
    steps: int,
    include_log_prior: bool = True,
    record_before_m_step: bool = False,
) -> Any:
    """Return the final w and p, and the objective of each iteration."""
    objectives = []  # at the start, and then after each M-step
    for step in range(steps + 1):
        r, objective = _e_step(x, w, p)
        if include_log_prior:
            objective += c * log(p * (1 - p)).sum()
        objectives.append(objective)
        if step < steps:
            w, p = _m_step(x, r, c)
    if record_before_m_step:
        return w, p, objectives[:-1]
    return w, p, objectives[1:]


def _select_best_run(
    x: Any, starts: Any, c: float, steps: int, include_log_prior: bool = True
) -> Any:
    thetas = []
    final_objectives = []
    for start_w, start_p in starts:
        w, p, objectives = _run_em(x, start_w, start_p, c, steps, include_log_prior)
        thetas.append((w, p))
        final_objectives.append(objectives[-1])
    return thetas[final_objectives.index(max(final_objectives))]


def _run_semi_supervised_em(
    x: Any, labels: Any, k: int, c: float, steps: int, clamp_labels: bool = True
) -> Any:
    is_labelled = labels[:, None] >= 0
    one_hot_labels = np.equal.outer(labels, range(k))
    w, p = _m_step(x, one_hot_labels, c)
    for _ in range(steps):
        r, _ = _e_step(x, w, p)
        if clamp_labels:
            r = np.where(is_labelled, one_hot_labels, r)
        w, p = _m_step(x, r, c)
    return w, p


def _sample_images(rng: Generator, pixel_count: int | None = None, min_row_count: int = 2) -> Any:
    row_count = min_row_count + sample_integer(rng, 0, 3)
    if pixel_count is None:
        pixel_count = sample_integer(rng, 2, 4)
    return rng.integers(0, 2, (row_count, pixel_count))


def _sample_theta(rng: Generator, k: int, pixel_count: int) -> Arguments:
    w = sample_distribution(rng, k)
    p = rng.integers(1, 20, (k, pixel_count)) / 20
    return w, p


def _sample_c_and_steps(rng: Generator, max_steps: int = 4) -> tuple[float, int]:
    c = float(rng.choice([0.1, 0.5, 2]))
    steps = sample_integer(rng, 1, max_steps)
    return c, steps


def _sample_e_step_arguments(rng: Generator, pixel_count: int | None = None) -> Arguments:
    x = _sample_images(rng, pixel_count)
    k = sample_integer(rng, 2, 3)
    w, p = _sample_theta(rng, k, x.shape[1])
    return x, w, p


def _sample_m_step_arguments(rng: Generator) -> Arguments:
    x = _sample_images(rng)
    k = sample_integer(rng, 2, 3)
    r = sample_distribution(rng, k, len(x))
    c, _ = _sample_c_and_steps(rng)
    return x, r, c


def _sample_em_arguments(rng: Generator) -> Arguments:
    x, w, p = _sample_e_step_arguments(rng)
    c, steps = _sample_c_and_steps(rng)
    return x, w, p, c, steps


def _sample_best_run_arguments(rng: Generator, pixel_count: int | None = None) -> Arguments:
    x = _sample_images(rng, pixel_count, min_row_count=4)
    k = sample_integer(rng, 2, 3)
    start_count = sample_integer(rng, 1, 4)
    starts = [_sample_theta(rng, k, x.shape[1]) for _ in range(start_count)]
    # With more steps, two runs could converge to the same maximum and tie.
    c, steps = _sample_c_and_steps(rng, max_steps=2)
    return x, starts, c, steps


def _sample_guided_em_arguments(rng: Generator, pixel_count: int | None = None) -> Arguments:
    """Each component has a labelled row, and at least one row is unlabelled."""
    k = sample_integer(rng, 2, 3)
    required_labels = [*range(k), -1]
    x = _sample_images(rng, pixel_count, min_row_count=len(required_labels))
    extra_labels = rng.integers(-1, k, len(x) - len(required_labels))
    labels = rng.permutation([*required_labels, *extra_labels])
    c, steps = _sample_c_and_steps(rng)
    return x, labels, k, c, steps


def _create_separated_arguments(first_p: float, second_p: float) -> Arguments:
    """Return x, w and p whose log joint differs by thousands between rows and components."""
    x = np.repeat([[0], [1], [0]], UNDERFLOW_PIXEL_COUNT, axis=1)
    w = np.array([0.5, 0.5])
    p = np.repeat([[first_p], [second_p]], UNDERFLOW_PIXEL_COUNT, axis=1)
    return x, w, p


E_STEP_EDGE_CASES = [
    # One row, and probabilities near 0.
    (
        np.array([[1, 0, 1]]),
        np.array([0.25, 0.75]),
        np.array([[1e-30, 0.5, 0.5], [1e-20, 0.5, 0.25]]),
    ),
    _sample_e_step_arguments(default_rng(1), pixel_count=1),
    _sample_e_step_arguments(default_rng(1), UNDERFLOW_PIXEL_COUNT),
    _create_separated_arguments(0.1, 0.2),
    _create_separated_arguments(0.9, 0.1),
]

# Two blank images and three random ones, whose log-likelihoods are far apart.
LARGE_IMAGES = np.vstack(
    [
        np.zeros((2, UNDERFLOW_PIXEL_COUNT), int),
        default_rng(0).integers(0, 2, (3, UNDERFLOW_PIXEL_COUNT)),
    ]
)
LARGE_STARTS = [_sample_theta(default_rng(seed), 3, UNDERFLOW_PIXEL_COUNT) for seed in range(3)]

EXERCISES = {
    "pixel_log_joint": Exercise(
        right=_compute_log_joint,
        inputs=E_STEP_EDGE_CASES,
        mistakes={
            "the weights are left out": lambda x, w, p: _compute_log_joint(x, np.ones(len(w)), p),
            "the pixels that are off are left out": lambda x, w, p: log(w) + x @ log(p).T,
            "the product underflows before its log is taken: add logs": (
                lambda x, w, p: log(exp(_compute_log_joint(x, w, p)))
            ),
        },
        random=_sample_e_step_arguments,
    ),
    "pixel_e_step": Exercise(
        right=_e_step,
        inputs=E_STEP_EDGE_CASES,
        mistakes={
            "exp underflows: take each row's largest value out first": _e_step_with_underflow,
            "the log-likelihood is averaged over the rows, and not added": _e_step_with_mean_loglik,
        },
        random=_sample_e_step_arguments,
    ),
    "pixel_m_step": Exercise(
        right=_m_step,
        inputs=[
            (np.array([[1, 0], [1, 1]]), np.array([[1.0, 0], [1, 0]]), c) for c in (0.5, 1e-12)
        ],
        mistakes={
            "the prior is left out": lambda x, r, c: _m_step(x, r, 0),
            "the imaginary tails are not among the tosses: there are 2c": (
                partial(_m_step, outcome_count=1)
            ),
        },
        random=_sample_m_step_arguments,
    ),
    "pixel_em": Exercise(
        right=_run_em,
        inputs=[
            (*_sample_e_step_arguments(default_rng(1), UNDERFLOW_PIXEL_COUNT), 0.5, 2),
            (*_sample_e_step_arguments(default_rng(1), pixel_count=4), 0.1, 200),
            (*_create_separated_arguments(0.1, 0.2), 0.5, 1),
        ],
        mistakes={
            "the heights leave out the log prior": partial(_run_em, include_log_prior=False),
            "each height is taken before its M-step, and not after": (
                partial(_run_em, record_before_m_step=True)
            ),
        },
        random=_sample_em_arguments,
    ),
    "best_run": Exercise(
        right=_select_best_run,
        inputs=[
            _sample_best_run_arguments(default_rng(1), pixel_count=64),
            (LARGE_IMAGES, LARGE_STARTS, 0.5, 1),
            (LARGE_IMAGES, LARGE_STARTS[::-1], 0.5, 1),
        ],
        mistakes={
            "the runs are ranked by ℓ alone, without the log prior": (
                partial(_select_best_run, include_log_prior=False)
            ),
            "the last run is kept, and not the best": (
                lambda x, starts, c, steps: _select_best_run(x, starts[-1:], c, steps)
            ),
        },
        random=_sample_best_run_arguments,
    ),
    "guided_em": Exercise(
        right=_run_semi_supervised_em,
        inputs=[
            (np.array([[1, 0], [0, 1], [1, 1]]), np.array([1, 0, 1]), 2, 1.0, 2),
            _sample_guided_em_arguments(default_rng(1), UNDERFLOW_PIXEL_COUNT),
            (LARGE_IMAGES, np.array([0, -1, 1, 1, -1]), 2, 0.1, 1),
        ],
        mistakes={
            "the labels give only the start; hold them in every E-step": (
                partial(_run_semi_supervised_em, clamp_labels=False)
            ),
            "the unlabelled rows are never used": (
                lambda x, labels, k, c, steps: _run_semi_supervised_em(x, labels, k, c, steps=0)
            ),
        },
        random=_sample_guided_em_arguments,
    ),
}

"""For each hint, an answer with the mistake that it describes.

They are model-written from the hint's text and the exercise's statement, and share no code with
the catalogue in `emlib.exercises`. Keyword defaults give the correct result.
"""

import math
from functools import partial
from itertools import count

import numpy as np


def sum_products(first, second):
    return sum(a * b for a, b in zip(first, second))


def normalize_weights(weights):
    return [weight / sum(weights) for weight in weights]


def compute_coin_likelihood(heads, tails, p):
    return math.prod([p] * heads + [1 - p] * tails)


def compute_coin_posterior(heads, tails, a, b):
    return normalize_weights([compute_coin_likelihood(heads, tails, p) for p in (a, b)])


def run_weighted_step(heads, tosses, w, a, b, use_weight=True, update_weight=True):
    r_a = a**heads * (1 - a) ** (tosses - heads)
    r_b = b**heads * (1 - b) ** (tosses - heads)
    if use_weight:
        r_a = w * r_a
        r_b = (1 - w) * r_b
    r_a, r_b = normalize_weights([r_a, r_b])
    if update_weight:
        w = r_a.mean()
    return w, np.average(heads, weights=r_a) / tosses, np.average(heads, weights=r_b) / tosses


def compute_three_coin_joint(y, pi, p, q, b_tails_use_q=False):
    """Return the joint probabilities of `y` with coin B and with coin C."""
    b_tails = 1 - q if b_tails_use_q else 1 - p
    return pi * p**y * b_tails ** (1 - y), (1 - pi) * q**y * (1 - q) ** (1 - y)


def compute_chance_of_b_with_pi_twice(y, pi, p, q):
    """The statement's faulty code."""
    through_b = pi * p**y * (1 - p) ** (1 - y)
    through_c = pi * q**y * (1 - q) ** (1 - y)
    return through_b / (through_b + through_c)


def compute_likelihood_with_one_coin(y, pi, p, q, b_tails_use_q=False):
    """The statement's faulty code, with or without its error in coin B's term."""
    b_tails = 1 - q if b_tails_use_q else 1 - p
    through_b = np.prod(p**y * b_tails ** (1 - y))
    through_c = np.prod(q**y * (1 - q) ** (1 - y))
    return pi * through_b + (1 - pi) * through_c


def count_restarts(miss_probability, risk):
    return next(n for n in count() if miss_probability**n <= risk)


def estimate_t_from_all_animals(x, class_1_fraction):
    x1, x2, x3, x4 = x
    successes = class_1_fraction * x1 + x4
    return successes / (x1 + x2 + x3 + x4)


def run_gaussian_step(x, weights, means, variances, use_weights=True, use_new_means=True):
    densities = []
    for weight, mean, variance in zip(weights, means, variances):
        density = np.exp(-((x - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
        densities.append(weight * density if use_weights else density)
    r = normalize_weights(densities)
    new_weights = [r_j.mean() for r_j in r]
    new_means = [np.average(x, weights=r_j) for r_j in r]
    centres = new_means if use_new_means else means
    new_variances = [np.average((x - centre) ** 2, weights=r_j) for centre, r_j in zip(centres, r)]
    return new_weights, new_means, new_variances


def extrapolate_one_step(t0, t1, t2):
    last_step = t2 - t1
    rho = last_step / (t1 - t0)
    return t2 + rho * last_step


def count_alleles(counts, theta, heterozygote_factor=2):
    n_a, n_b, n_ab, n_o = counts
    a, b, o = theta
    n_aa, n_ao = n_a * np.array(normalize_weights([a * a, heterozygote_factor * a * o]))
    n_bb, n_bo = n_b * np.array(normalize_weights([b * b, heterozygote_factor * b * o]))
    return np.array([2 * n_aa + n_ao + n_ab, 2 * n_bb + n_bo + n_ab, 2 * n_o + n_ao + n_bo])


def find_min_bic_index(logliks, free, n):
    bics = [size * math.log(n) - 2 * loglik for loglik, size in zip(logliks, free)]
    return bics.index(min(bics))


def compute_entropy(r):
    return -sum(p * math.log(p) for p in r.flat if p > 0)


def compute_kl_terms(mean, variance):
    return 0.5 * (variance + mean * mean - 1 - np.log(variance))


def compute_pixel_probabilities(x, p):
    """Return each pixel's probability under each component, with shape (n, k, d)."""
    return np.where(x[:, None, :] == 1, p, 1 - p)


def compute_pixel_logliks(x, p):
    return np.log(compute_pixel_probabilities(x, p)).sum(axis=2)


def compute_log_joint_of_on_pixels(x, w, p):
    return np.log(w) + np.where(x[:, None, :] == 1, np.log(p), 0).sum(axis=2)


def run_pixel_e_step(x, w, p, reduce_rows=np.sum):
    log_joint = np.log(w) + compute_pixel_logliks(x, p)
    row_logliks = np.logaddexp.reduce(log_joint, axis=1, keepdims=True)
    return np.exp(log_joint - row_logliks), reduce_rows(row_logliks)


def run_pixel_e_step_without_logs(x, w, p):
    joint = w * compute_pixel_probabilities(x, p).prod(axis=2)
    totals = joint.sum(axis=1)
    return joint / totals[:, None], np.log(totals).sum()


def run_pixel_m_step(x, r, extra_heads, extra_tails):
    heads = np.einsum("ij,id->jd", r, x) + extra_heads
    tails = np.einsum("ij,id->jd", r, 1 - x) + extra_tails
    return r.mean(axis=0), heads / (heads + tails)


def compute_objective(x, w, p, c):
    _, loglik = run_pixel_e_step(x, w, p)
    return loglik + c * (np.log(p) + np.log(1 - p)).sum()


def run_pixel_em(x, w, p, c, steps, include_log_prior=True, record_after_m_step=True):
    prior_weight = c if include_log_prior else 0
    objectives = []
    for _ in range(steps):
        if not record_after_m_step:
            objectives.append(compute_objective(x, w, p, prior_weight))
        r, _ = run_pixel_e_step(x, w, p)
        w, p = run_pixel_m_step(x, r, c, c)
        if record_after_m_step:
            objectives.append(compute_objective(x, w, p, prior_weight))
    return w, p, objectives


def select_run_by_loglik(x, starts, c, steps):
    thetas = [run_pixel_em(x, w, p, c, steps)[:2] for w, p in starts]
    logliks = [run_pixel_e_step(x, w, p)[1] for w, p in thetas]
    return thetas[np.argmax(logliks)]


def select_last_run(x, starts, c, steps):
    best_objective = -math.inf  # never updated
    for start in starts:
        w, p, objectives = run_pixel_em(x, *start, c, steps)
        if objectives[-1] > best_objective:
            best_theta = (w, p)
    return best_theta


def fit_labelled_rows(x, labels, k, c):
    is_labelled = labels != -1
    return run_pixel_m_step(x[is_labelled], np.eye(k)[labels[is_labelled]], c, c)


def run_em_from_labels(x, labels, k, c, steps):
    w, p = fit_labelled_rows(x, labels, k, c)
    return run_pixel_em(x, w, p, c, steps)[:2]


ANSWERS_BY_HINT = {
    "share_of_heads": {
        "this is the number of heads, not their share": (
            lambda tosses: sum(toss == "H" for toss in tosses)
        ),
        "tails are being counted": lambda tosses: np.mean([toss == "T" for toss in tosses]),
    },
    "chance_of_a": {
        "the two coins' chances do not sum to one: divide by their total": (
            lambda heads, tails, a, b: compute_coin_likelihood(heads, tails, a)
        ),
        "this is the chance of coin B": (
            lambda heads, tails, a, b: compute_coin_posterior(heads, tails, a, b)[1]
        ),
        "the tails are ignored": (
            lambda heads, tails, a, b: compute_coin_posterior(heads, 0, a, b)[0]
        ),
    },
    "new_estimate": {
        "you divide by all the tosses, not by this coin's share of them": (
            lambda r, heads, tosses: sum_products(r, heads) / sum(tosses)
        ),
        "every set is still taken to have ten tosses": (
            lambda r, heads, tosses: sum_products(r, heads) / sum_products(r, [10] * len(r))
        ),
        "short sets count as much as long ones": (
            lambda r, heads, tosses: np.average(heads / tosses, weights=r)
        ),
        "you divide by the number of sets, not of tosses": (
            lambda r, heads, tosses: np.average(heads, weights=r)
        ),
    },
    "step_with_weight": {
        "the E-step still picks each coin with probability ½": (
            partial(run_weighted_step, use_weight=False)
        ),
        "w is never updated": partial(run_weighted_step, update_weight=False),
    },
    "chance_of_b": {
        "π is left out, or is used for both coins and cancels": compute_chance_of_b_with_pi_twice,
        "coin B's term has (1 − q) where (1 − p) belongs": lambda y, pi, p, q: normalize_weights(
            compute_three_coin_joint(y, pi, p, q, b_tails_use_q=True)
        )[0],
        "this is the chance of coin C": (
            lambda y, pi, p, q: normalize_weights(compute_three_coin_joint(y, pi, p, q))[1]
        ),
    },
    "sequence_likelihood": {
        "one coin is picked for the whole sequence: the sum belongs inside the product": (
            compute_likelihood_with_one_coin
        ),
        "coin B's term has (1 − q) where (1 − p) belongs": lambda y, pi, p, q: np.prod(
            sum(compute_three_coin_joint(y, pi, p, q, b_tails_use_q=True))
        ),
        "both bugs are still there": partial(compute_likelihood_with_one_coin, b_tails_use_q=True),
        "this is the log of the likelihood": (
            lambda y, pi, p, q: np.log(sum(compute_three_coin_joint(y, pi, p, q))).sum()
        ),
    },
    "q_on_ridge": {"the division by 1 − π is missing": lambda pi, p, share: -p * pi + share},
    "kl_divergence": {
        "the logs are to base 2; the lesson's are natural": (
            lambda r, s: sum(a * math.log2(a / b) for a, b in zip(r, s))
        ),
        "r and s have changed places": (
            lambda r, s: sum(b * math.log(b / a) for a, b in zip(r, s))
        ),
        "the ratio is upside down: KL is never negative": (
            lambda r, s: sum(a * math.log(b / a) for a, b in zip(r, s))
        ),
    },
    "linkage_step": {
        "all of class 1 is counted, not just its expected t/4 part": (
            lambda t, x: estimate_t_from_all_animals(x, class_1_fraction=1)
        ),
        "the denominator includes the animals in the ½ part, which say nothing about t": (
            lambda t, x: estimate_t_from_all_animals(x, (t / 4) / (1 / 2 + t / 4))
        ),
    },
    "entropy": {
        "the minus sign is missing": lambda r: sum(p * math.log(p) for p in r),
        "the logs are to base 2; the lesson's are natural": (
            lambda r: sum(p * math.log2(1 / p) for p in r)
        ),
    },
    "same_answer": {
        "swapped labels count as a different answer": (
            lambda one, other: abs(one[0] - other[0]) <= 0.001 and abs(one[1] - other[1]) <= 0.001
        ),
        "the numbers must match exactly; allow 0.001": (
            lambda one, other: one in (other, other[::-1])
        ),
    },
    "restarts_needed": {
        "you round down, which leaves the risk too high": (
            lambda share, risk: int(math.log(risk, 1 - share))
        ),
        "the result is not rounded up to a whole number": (
            lambda share, risk: math.log(risk, 1 - share)
        ),
        "you use the chance of success where that of failure belongs": (
            lambda share, risk: count_restarts(miss_probability=share, risk=risk)
        ),
    },
    "map_estimate": {
        "this is the posterior's mean, not its peak": (
            lambda heads, tails, alpha, beta: normalize_weights([alpha + heads, beta + tails])[0]
        ),
    },
    "log_sum_exp": {
        "exp underflows or overflows: take the largest value out first": (
            lambda v: np.log(sum(np.exp(value) for value in v))
        ),
        "the largest value is taken out but not put back": (
            lambda v: math.log(sum(math.exp(value - max(v)) for value in v))
        ),
    },
    "gaussian_step": {
        "the variances are taken about the old means, not the new": (
            partial(run_gaussian_step, use_new_means=False)
        ),
        "the E-step ignores the weights": partial(run_gaussian_step, use_weights=False),
    },
    "free_parameters": {
        "all k weights are counted, though they sum to one": (
            lambda k, d: k * (1 + d + math.comb(d + 1, 2))
        ),
        "each covariance is counted twice, though the matrix is symmetric": (
            lambda k, d: k * (1 + d + d**2) - 1
        ),
    },
    "steps_needed": {
        "a natural log is mixed with decimal digits": (
            lambda rho, digits: math.ceil(digits / math.log(1 / rho))
        ),
        "the result is not rounded up to a whole number": (
            lambda rho, digits: math.log(10**-digits, rho)
        ),
    },
    "guess_limit": {"only one more step is added, not all that remain": extrapolate_one_step},
    "honest_error": {
        "the standard error is scaled as if it were a variance": (
            lambda naive, rho: naive * (1 + rho / (1 - rho))
        ),
        "missing information makes your error smaller": (
            lambda naive, rho: math.sqrt(naive**2 * (1 - rho))
        ),
    },
    "blood_step": {
        "AO and BO have lost their factor 2": lambda counts, theta: (
            count_alleles(counts, theta, heterozygote_factor=1) / (2 * sum(counts))
        ),
        "these frequencies sum to two: each person has two alleles": (
            lambda counts, theta: count_alleles(counts, theta) / sum(counts)
        ),
    },
    "bulb_step": {
        "the bulbs still alight are taken to fail as the test ends": (
            lambda mean, seen, alive, end: np.append(seen, np.full(alive, end)).mean()
        ),
        "the hours that those bulbs have already burned are forgotten": (
            lambda mean, seen, alive, end: np.append(seen, np.full(alive, mean)).mean()
        ),
    },
    "next_belief": {
        "the matrix is transposed: row i holds the moves out of state i": (
            lambda belief, transitions: [sum_products(row, belief) for row in transitions]
        ),
    },
    "new_transitions": {
        "the whole matrix sums to one, not each row": lambda moves: moves / sum(moves.flat),
        "the columns sum to one, not the rows": (
            lambda moves: np.transpose([normalize_weights(column) for column in moves.T])
        ),
        "the row sums are spread along the wrong axis; try keepdims=True": (
            lambda moves: moves / [sum(row) for row in moves]
        ),
    },
    "mean_stay": {
        "the first step of the stay is not counted": (
            lambda transitions: [p / (1 - p) for p in np.diag(transitions)]
        ),
    },
    "best_k": {
        "you return a position, which starts from 0; k starts from 1": find_min_bic_index,
        "the likelihood alone decides, and it always prefers more components": (
            lambda logliks, free, n: list(logliks).index(max(logliks)) + 1
        ),
    },
    "count_unsure": {
        "only the first component is looked at": (
            lambda r, level: len([row for row in r if row[0] < level])
        ),
        "the sure rows are counted": (
            lambda r, level: len([row for row in r if not max(row) < level])
        ),
    },
    "mixture_elbo": {
        "the entropy is missing: this is Q": (
            lambda r, log_joint: sum_products(r.flat, log_joint.flat)
        ),
        "0 log 0 gives nan; it should count as 0": (
            lambda r, log_joint: np.sum(r * log_joint) - np.sum(r * np.log(r))
        ),
        "the entropy is subtracted, and not added": (
            lambda r, log_joint: sum_products(r.flat, log_joint.flat) - compute_entropy(r)
        ),
    },
    "other_factor": {
        "the probabilities are averaged, and not their logs": (
            lambda r, log_joint: normalize_weights(sum_products(r, np.exp(log_joint)))
        ),
        "exp underflows: take the largest value out first": (
            lambda r, log_joint: normalize_weights(np.exp(sum_products(r, log_joint)))
        ),
        "the result is not scaled to sum to one": (
            lambda r, log_joint: np.exp(sum_products(r, log_joint))
        ),
    },
    "gaussian_kl": {
        "sd is used where the variance belongs": lambda mean, sd: sum(compute_kl_terms(mean, sd)),
        "the sign is wrong: KL is never negative": (
            lambda mean, sd: -sum(compute_kl_terms(mean, sd**2))
        ),
        "the dimensions are averaged, and not added": (
            lambda mean, sd: sum(compute_kl_terms(mean, sd**2)) / len(mean)
        ),
    },
    "pixel_log_joint": {
        "the weights are left out": lambda x, w, p: compute_pixel_logliks(x, p),
        "the pixels that are off are left out": compute_log_joint_of_on_pixels,
        "the product underflows before its log is taken: add logs": (
            lambda x, w, p: np.log(w * compute_pixel_probabilities(x, p).prod(axis=2))
        ),
    },
    "pixel_e_step": {
        "exp underflows: take each row's largest value out first": run_pixel_e_step_without_logs,
        "the log-likelihood is averaged over the rows, and not added": (
            partial(run_pixel_e_step, reduce_rows=np.mean)
        ),
    },
    "pixel_m_step": {
        "the prior is left out": (
            lambda x, r, c: run_pixel_m_step(x, r, extra_heads=0, extra_tails=0)
        ),
        "the imaginary tails are not among the tosses: there are 2c": (
            lambda x, r, c: run_pixel_m_step(x, r, extra_heads=c, extra_tails=0)
        ),
    },
    "pixel_em": {
        "the heights leave out the log prior": partial(run_pixel_em, include_log_prior=False),
        "each height is taken before its M-step, and not after": (
            partial(run_pixel_em, record_after_m_step=False)
        ),
    },
    "best_run": {
        "the runs are ranked by ℓ alone, without the log prior": select_run_by_loglik,
        "the last run is kept, and not the best": select_last_run,
    },
    "guided_em": {
        "the labels give only the start; hold them in every E-step": run_em_from_labels,
        "the unlabelled rows are never used": (
            lambda x, labels, k, c, steps: fit_labelled_rows(x, labels, k, c)
        ),
    },
}

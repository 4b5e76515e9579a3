"""Correct and incorrect answers for lessons 00 to 09, model-written from the statements alone.

The functions are test data. They keep their original, student-style names and bodies.
"""

import math
from functools import partial

import numpy as np


def bayes(one, other):
    return one / (one + other)


def coin(h, t, p):
    return p**h * (1 - p) ** t


def weight_step(heads, n, w, a, b, box=tuple, prior=True, hard=False, late=False, flip=False):
    like_a, like_b = coin(heads, n - heads, a), coin(heads, n - heads, b)
    joint = np.array([w * like_a, (1 - w) * like_b] if prior else [like_a, like_b])
    r, rest = joint / joint.sum(axis=0)
    w = np.mean(r > 0.5) if hard else r.mean()
    if late:
        r = bayes(w * like_a, (1 - w) * like_b)
        rest = 1 - r
    a, b = (s @ heads / (n * s.sum()) for s in (r, rest))
    return box([1 - w, b, a] if flip and a < b else [w, a, b])


def weight_loop(heads, n, w, a, b):
    r = [bayes(w * coin(h, n - h, a), (1 - w) * coin(h, n - h, b)) for h in heads]
    rest = [bayes((1 - w) * coin(h, n - h, b), w * coin(h, n - h, a)) for h in heads]
    to_a = sum(s * h for s, h in zip(r, heads))
    to_b = sum(s * h for s, h in zip(rest, heads))
    return [sum(r) / len(r), to_a / (n * sum(r)), to_b / (n * sum(rest))]


def close(one, other):
    return all(abs(u - v) <= 0.001 for u, v in zip(one, other))


def first(done, n=0):
    while not done(n):
        n += 1
    return n


def gauss_step(x, w, m, v, box=tuple, prior=True, root=True, old=False, floor=0, sort=False):
    dens = np.exp(-((x[:, None] - m) ** 2) / (2 * v)) / (np.sqrt(v) if root else 1)
    joint = dens * w if prior else dens
    r = joint / joint.sum(axis=1, keepdims=True)
    n = r.sum(axis=0)
    means = x @ r / n
    spread = np.maximum((r * (x[:, None] - (m if old else means)) ** 2).sum(axis=0) / n, floor)
    order = np.argsort(means) if sort else slice(None)
    return box([n[order] / len(x), means[order], spread[order]])


def gauss_loop(x, weights, means, variances):
    rows, new = [], []
    for y in x:
        parts = zip(weights, means, variances)
        row = [w * math.exp(-((y - m) ** 2) / (2 * v)) / math.sqrt(v) for w, m, v in parts]
        rows.append([p / sum(row) for p in row])
    for r in zip(*rows):
        mean = sum(s * y for s, y in zip(r, x)) / sum(r)
        spread = sum(s * (y - mean) ** 2 for s, y in zip(r, x)) / sum(r)
        new.append((sum(r) / len(x), mean, spread))
    return tuple(list(column) for column in zip(*new))


def aitken(t0, t1, t2, rate=float):
    return t2 if t1 == t0 else t1 + (t2 - t1) / (1 - rate((t2 - t1) / (t1 - t0)))


def blood(counts, theta, box=tuple, two=2, whole=False, ab=1, total=None, copied=False):
    (n_a, n_b, n_ab, n_o), (a, b, o) = counts, theta
    aa = n_a * a / (a + two * o) if n_a else 0
    bb = n_b * (a / (a + two * o) if copied else b / (b + two * o)) if n_b else 0
    if whole:
        aa, bb = round(aa), round(bb)
    genes = [n_a + aa + ab * n_ab, n_b + bb + ab * n_ab, n_a - aa + n_b - bb + 2 * n_o]
    return box([g / (2 * (total or sum(counts))) for g in genes])


def bic(logliks, free, n, log=np.log):
    return free * log(n) - 2 * logliks


CORRECT_ANSWERS = {
    "share_of_heads": [
        lambda s: s.count("H") / len(s),
        lambda s: np.mean([c == "H" for c in s]),
    ],
    "chance_of_a": [
        lambda h, t, a, b: bayes(coin(h, t, a), coin(h, t, b)),
        lambda h, t, a, b: bayes(*(0.5 * math.comb(h + t, h) * coin(h, t, np.array([a, b])))),
    ],
    "new_estimate": [
        lambda r, h, n: r @ h / (r @ n),
        lambda r, h, n: sum(s * k for s, k in zip(r, h)) / sum(s * k for s, k in zip(r, n)),
    ],
    "step_with_weight": [weight_step, weight_loop, partial(weight_step, box=np.array)],
    "chance_of_b": [
        lambda y, pi, p, q: bayes(pi * coin(y, 1 - y, p), (1 - pi) * coin(y, 1 - y, q)),
        lambda y, pi, p, q: bayes(pi * (p if y else 1 - p), (1 - pi) * (q if y else 1 - q)),
    ],
    "sequence_likelihood": [
        lambda y, pi, p, q: np.prod(pi * coin(y, 1 - y, p) + (1 - pi) * coin(y, 1 - y, q)),
        lambda y, pi, p, q: coin(sum(y), len(y) - sum(y), pi * p + (1 - pi) * q),
    ],
    "q_on_ridge": [
        lambda pi, p, s: (s - pi * p) / (1 - pi),
        lambda pi, p, s: p + (s - p) / (1 - pi),
    ],
    "kl_divergence": [
        lambda r, s: r @ (np.log(r) - np.log(s)),
        lambda r, s: sum(u * math.log(u / v) for u, v in zip(r, s)),
    ],
    "linkage_step": [
        lambda t, x: bayes(x[0] * t / (2 + t) + x[3], x[1] + x[2]),
        lambda t, x: 1 - (x[1] + x[2]) / np.dot(x, [bayes(t / 4, 0.5), 1, 1, 1]),
    ],
    "entropy": [
        lambda r: -sum(p * math.log(p) for p in r if p > 0),
        lambda r: -r[r > 0] @ np.log(r[r > 0]),
    ],
    "same_answer": [
        lambda u, v: close(u, v) or close(u, v[::-1]),
        lambda u, v: np.abs(np.sort(u) - np.sort(v)).max() <= 0.001,
    ],
    "restarts_needed": [
        lambda s, risk: first(lambda n: (1 - s) ** n <= risk),
        lambda s, risk: int(risk < 1) if s == 1 else math.ceil(math.log(risk, 1 - s) - 1e-9),
    ],
    "map_estimate": [
        lambda h, t, a, b: (h + a - 1) / (h + t + a + b - 2),
        lambda h, t, a, b: bayes(*(np.array([h, t]) + [a - 1, b - 1])),
    ],
    "log_sum_exp": [
        lambda v: v.max() + np.log(np.exp(v - v.max()).sum()),
        lambda v: max(v) + math.log(sum(math.exp(u - max(v)) for u in v)),
        np.logaddexp.reduce,
    ],
    "gaussian_step": [gauss_step, gauss_loop, partial(gauss_step, box=np.array)],
    "free_parameters": [
        lambda k, d: k - 1 + k * d + k * d * (d + 1) / 2,
        lambda k, d: k * math.comb(d + 2, 2) - 1,
    ],
    "steps_needed": [
        lambda rho, d: first(lambda n: rho**n <= 10.0**-d),
        lambda rho, d: math.ceil(-d / math.log10(rho)) if rho else int(d > 0),
    ],
    "guess_limit": [
        aitken,
        lambda a, b, c: c if b == c else c - (c - b) ** 2 / (c - 2 * b + a),
    ],
    "honest_error": [
        lambda se, rho: se / math.sqrt(1 - rho),
        lambda se, rho: np.sqrt(se**2 * (1 + rho / (1 - rho))),
    ],
    "blood_step": [blood, partial(blood, box=list), partial(blood, box=np.array)],
    "bulb_step": [
        lambda m, seen, k, end: (sum(seen) + k * (end + m)) / (len(seen) + k),
        lambda m, seen, k, end: np.mean(list(seen) + [end + m] * k),
    ],
    "next_belief": [
        lambda b, a: b @ a,
        lambda b, a: [sum(p * row[j] for p, row in zip(b, a)) for j in range(len(b))],
    ],
    "new_transitions": [
        lambda m: m / m.sum(axis=1, keepdims=True),
        lambda m: [[v / sum(row) for v in row] for row in m],
    ],
    "mean_stay": [
        lambda a: 1 / (1 - np.diag(a)),
        lambda a: np.array([1 / (1 - r[i]) if r[i] < 1 else math.inf for i, r in enumerate(a)]),
    ],
    "best_k": [
        lambda ll, f, n: np.argmin(bic(ll, f, n)) + 1,
        lambda ll, f, n: 1 + max(range(len(f)), key=lambda i: ll[i] - f[i] * math.log(n) / 2),
    ],
    "count_unsure": [
        lambda r, level: (r.max(axis=1) < level).sum(),
        lambda r, level: len([row for row in r if all(p < level for p in row)]),
    ],
}

INCORRECT_ANSWERS = {
    "share_of_heads": {
        "commoner side": lambda s: max(s.count("H"), s.count("T")) / len(s),
        "always four tosses": lambda s: s.count("H") / 4,
        "rounded": lambda s: round(s.count("H") / len(s), 3),
        "leading heads only": lambda s: len(s.split("T")[0]) / len(s),
    },
    "chance_of_a": {
        "always ten tosses": lambda h, t, a, b: bayes(coin(h, 10 - h, a), coin(h, 10 - h, b)),
        "b taken as 1 - a": lambda h, t, a, b: bayes(coin(h, t, a), coin(t, h, a)),
        "likelier coin": lambda h, t, a, b: bayes(*sorted([coin(h, t, a), coin(h, t, b)])[::-1]),
        "padded divisor": lambda h, t, a, b: bayes(coin(h, t, a), coin(h, t, b) + 1e-12),
    },
    "new_estimate": {
        "mean of shares": lambda r, h, n: r @ (h / n) / r.sum(),
        "first length": lambda r, h, n: r @ h / (r.sum() * n[0]),
        "mean length": lambda r, h, n: r @ h / (r.sum() * n.mean()),
        "divisor at least one": lambda r, h, n: r @ h / max(r @ n, 1),
    },
    "step_with_weight": {
        "no weight in E-step": partial(weight_step, prior=False),
        "weight from hard labels": partial(weight_step, hard=True),
        "E-step redone with new weight": partial(weight_step, late=True),
        "coins sorted": partial(weight_step, flip=True),
        "always ten tosses": lambda h, n, w, a, b: weight_step(h, 10, w, a, b),
    },
    "chance_of_b": {
        "bug kept": lambda y, pi, p, q: bayes(coin(y, 1 - y, p), coin(y, 1 - y, q)),
        "priors swapped": lambda y, pi, p, q: bayes(
            (1 - pi) * coin(y, 1 - y, p), pi * coin(y, 1 - y, q)
        ),
        "heads only": lambda y, pi, p, q: bayes(pi * p, (1 - pi) * q),
        "tails as complement": lambda y, pi, p, q: abs(1 - y - bayes(pi * p, (1 - pi) * q)),
    },
    "sequence_likelihood": {
        "one coin throughout": lambda y, pi, p, q: np.dot(
            [pi, 1 - pi], coin(sum(y), sum(1 - y), np.array([p, q]))
        ),
        "typo kept": lambda y, pi, p, q: np.prod(np.where(y, pi * p + (1 - pi) * q, 1 - q)),
        "always ten tosses": lambda y, pi, p, q: coin(sum(y), 10 - sum(y), pi * p + (1 - pi) * q),
        "equal priors": lambda y, pi, p, q: coin(sum(y), sum(1 - y), (p + q) / 2),
        "floored": lambda y, pi, p, q: max(coin(sum(y), sum(1 - y), pi * p + (1 - pi) * q), 1e-12),
    },
    "q_on_ridge": {
        "share fixed at 0.6": lambda pi, p, s: (0.6 - pi * p) / (1 - pi),
        "divides by pi": lambda pi, p, s: (s - pi * p) / pi,
        "fails at pi = 0": lambda pi, p, s: (s / pi - p) / (1 / pi - 1),
        "rounded": lambda pi, p, s: round((s - pi * p) / (1 - pi), 3),
    },
    "kl_divergence": {
        "swapped": lambda r, s: s @ np.log(s / r),
        "absolute terms": lambda r, s: r @ np.abs(np.log(r / s)),
        "two outcomes only": lambda r, s: r[:2] @ np.log(r[:2] / s[:2]),
        "padded divisor": lambda r, s: r @ np.log(r / (s + 1e-10)),
    },
    "linkage_step": {
        "125 fixed": lambda t, x: bayes(125 * t / (2 + t) + x[3], x[1] + x[2]),
        "38 fixed": lambda t, x: bayes(x[0] * t / (2 + t) + x[3], 38),
        "second class twice": lambda t, x: bayes(x[0] * t / (2 + t) + x[3], 2 * x[1]),
        "whole animals": lambda t, x: bayes(round(x[0] * t / (2 + t)) + x[3], x[1] + x[2]),
    },
    "entropy": {
        "bits": lambda r: -sum(p * math.log2(p) for p in r if p > 0),
        "small terms dropped": lambda r: -sum(p * math.log(p) for p in r if p > 0.001),
        "equal terms merged": lambda r: -sum(p * math.log(p) for p in set(r) if p > 0),
    },
    "same_answer": {
        "no swap": close,
        "rounds first": lambda u, v: sorted(np.round(u, 3)) == sorted(np.round(v, 3)),
        "no absolute value": lambda u, v: max(np.sort(u) - np.sort(v)) <= 0.001,
        "gaps summed": lambda u, v: np.abs(np.sort(u) - np.sort(v)).sum() <= 0.001,
        "matches one value twice": lambda u, v: all(any(abs(p - q) <= 0.001 for q in v) for p in u),
        "relative tolerance": lambda u, v: np.allclose(sorted(u), sorted(v), 0.001),
    },
    "restarts_needed": {
        "strictly below": lambda s, risk: first(lambda n: (1 - s) ** n < risk),
        "rounds to nearest": lambda s, risk: 1 if s == 1 else round(math.log(risk, 1 - s)),
        "stops at 1000": lambda s, risk: first(lambda n: (1 - s) ** n <= risk or n == 1000),
        "Poisson shortcut": lambda s, risk: math.ceil(-math.log(risk) / s),
    },
    "map_estimate": {
        "posterior mean": lambda h, t, a, b: bayes(h + a, t + b),
        "alpha twice": lambda h, t, a, b: bayes(h + a - 1, t + a - 1),
        "prior swapped": lambda h, t, a, b: bayes(h + b - 1, t + a - 1),
        "whole counts": lambda h, t, a, b: bayes(round(h) + a - 1, round(t) + b - 1),
        "clipped": lambda h, t, a, b: np.clip(bayes(h + a - 1, t + b - 1), 0.001, 0.999),
    },
    "log_sum_exp": {
        "shifts by the least": lambda v: v.min() + np.log(np.exp(v - v.min()).sum()),
        "shifts by the mean": lambda v: v.mean() + np.log(np.exp(v - v.mean()).sum()),
        "shifts by the first": lambda v: v[0] + np.log(np.exp(v - v[0]).sum()),
        "ties dropped": lambda v: v.max() + np.log1p(np.exp(v[v < v.max()] - v.max()).sum()),
        "largest only": max,
    },
    "gaussian_step": {
        "no weights in E-step": partial(gauss_step, prior=False),
        "density not scaled": partial(gauss_step, root=False),
        "spread about old means": partial(gauss_step, old=True),
        "variance floor": partial(gauss_step, floor=0.001),
        "components sorted": partial(gauss_step, sort=True),
        "two components only": lambda x, w, m, v: gauss_step(x, w[:2], m[:2], v[:2]),
    },
    "free_parameters": {
        "one free weight": lambda k, d: 1 + k * d + k * d * (d + 1) // 2,
        "one correlation": lambda k, d: k - 1 + k * d + k * (d + 1),
        "halves too early": lambda k, d: k - 1 + k * d + k * (d // 2) * (d + 1),
        "k and d swapped": lambda k, d: d - 1 + k * d + d * k * (k + 1) // 2,
    },
    "steps_needed": {
        "floor plus one": lambda rho, d: int(-d / math.log10(rho)) + 1,
        "rounds to nearest": lambda rho, d: round(-d / math.log10(rho)),
        "rounds up each digit": lambda rho, d: d * math.ceil(-1 / math.log10(rho)),
        "stops at 10000": lambda rho, d: first(lambda n: rho**n <= 10.0**-d or n == 10000),
    },
    "guess_limit": {
        "absolute rate": partial(aitken, rate=abs),
        "rate capped": partial(aitken, rate=lambda rho: min(rho, 0.99)),
        "always rises": lambda a, b, c: b + abs(c - b) / (1 - (c - b) / (b - a)),
        "padded divisor": lambda a, b, c: c - (c - b) ** 2 / (c - 2 * b + a + 1e-10),
    },
    "honest_error": {
        "no square root": lambda se, rho: se / (1 - rho),
        "first order only": lambda se, rho: se * math.sqrt(1 + rho),
        "rho for 1 - rho": lambda se, rho: se / math.sqrt(rho),
        "rate capped": lambda se, rho: se / math.sqrt(max(1 - rho, 0.01)),
    },
    "blood_step": {
        "AO counted once": partial(blood, two=1),
        "whole people": partial(blood, whole=True),
        "AB gives half an allele": partial(blood, ab=0.5),
        "always 100 people": partial(blood, total=100),
        "A's split used for B": partial(blood, copied=True),
    },
    "bulb_step": {
        "survivors die at the end": lambda m, seen, k, end: (sum(seen) + k * end) / (len(seen) + k),
        "jumps to the limit": lambda m, seen, k, end: (sum(seen) + k * end) / len(seen),
        "nan if none failed": lambda m, seen, k, end: np.average(
            [seen.mean(), end + m], weights=[len(seen), k]
        ),
        "ends at last failure": lambda m, seen, k, end: np.mean(
            [*seen, *[max(seen, default=end) + m] * k]
        ),
    },
    "next_belief": {
        "transposed": lambda b, a: a @ b,
        "likeliest state only": lambda b, a: a[np.argmax(b)],
        "two states only": lambda b, a: b[0] * a[0] + b[1] * a[1],
        "belief ignored": lambda b, a: a.mean(axis=0),
    },
    "new_transitions": {
        "no keepdims": lambda m: m / m.sum(axis=1),
        "column totals": lambda m: m / m.sum(axis=0)[:, None],
        "divisor at least one": lambda m: m / np.maximum(m.sum(axis=1, keepdims=True), 1),
        "zeros padded": lambda m: np.array([bayes(row, row.sum() - row) for row in m + 1e-3]),
    },
    "mean_stay": {
        "first step left out": lambda a: np.diag(a) / (1 - np.diag(a)),
        "largest for diagonal": lambda a: 1 / (1 - a.max(axis=1)),
        "exits to next state only": lambda a: 1 / np.diag(np.roll(a, -1, axis=1)),
        "series cut short": lambda a: sum(np.diag(a) ** n for n in range(1000)),
    },
    "best_k": {
        "counts from zero": lambda ll, f, n: np.argmin(bic(ll, f, n)),
        "AIC": lambda ll, f, n: np.argmin(2 * f - 2 * ll) + 1,
        "base ten": lambda ll, f, n: np.argmin(bic(ll, f, n, np.log10)) + 1,
        "no factor of two": lambda ll, f, n: np.argmin(bic(ll / 2, f, n)) + 1,
        "first dip": lambda ll, f, n: np.argmax(np.diff(bic(ll, f, n), append=np.inf) > 0) + 1,
        "absolute log-likelihood": lambda ll, f, n: np.argmin(bic(-abs(ll), f, n)) + 1,
    },
    "count_unsure": {
        "at or below": lambda r, level: (r.max(axis=1) <= level).sum(),
        "two components only": lambda r, level: ((r[:, 0] < level) & (r[:, 1] < level)).sum(),
        "one minus the least": lambda r, level: (r.min(axis=1) > 1 - level).sum(),
        "level fixed at 0.9": lambda r, level: (r.max(axis=1) < 0.9).sum(),
        "equal rows merged": lambda r, level: len({max(row) for row in r if max(row) < level}),
    },
}

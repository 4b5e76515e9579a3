"""Correct and incorrect answers for lessons 10 and 11, model-written from the statements alone.

The functions are test data. They keep their original, student-style names and bodies.
"""

from functools import partial

import numpy as np


def elbo(r, log_joint, slip=""):
    if slip == "rows":
        keep = (r > 0).all(axis=1)
        r, log_joint = r[keep], log_joint[keep]
    if slip == "two":
        r, log_joint = r[:, :2], log_joint[:, :2]
    if slip == "clip":
        r = np.clip(r, 1e-6, 1)
    if slip == "exp":
        log_joint = np.log(np.exp(log_joint))
    keep = r >= 0 if slip == "zero" else r > 0
    return (r[keep] * (log_joint[keep] - np.log(r[keep]))).sum()


def elbo_by_loop(r, log_joint):
    return sum(a * (b - np.log(a)) for a, b in zip(r.flat, log_joint.flat, strict=True) if a)


def factor(r, log_joint, slip=""):
    logs = r @ log_joint
    if slip == "square" and len(r) == log_joint.shape[1]:
        logs = log_joint @ r
    if slip == "mix":
        logs = np.log(r @ np.exp(log_joint - log_joint.max()))
    if slip == "entropy":
        logs = logs - r @ np.log(r)
    shift = {"none": 0, "min": logs.min(), "900": -900}.get(slip, logs.max())
    return np.exp(logs - shift) / np.exp(logs - shift).sum()


def factor_by_logaddexp(r, log_joint):
    logs = np.average(log_joint, axis=0, weights=r)
    return np.exp(logs - np.logaddexp.reduce(logs))


def kl(mean, sd, total=np.sum):
    return total((mean**2 + sd**2 - 1) / 2 - np.log(sd))


def joint(x, w, p, slip=""):
    if slip == "product":
        return np.log(w * np.where(x[:, None] == 1, p, 1 - p).prod(axis=2))
    if slip == "clip":
        p = np.clip(p, 1e-6, 1 - 1e-6)
    if slip == "equal":
        w = np.full(len(w), 1 / len(w))
    tails = 0 if slip == "heads" else (1 - x) @ np.log(1 - p).T
    logs = np.log(w) + x @ np.log(p).T + tails
    return logs.squeeze() if slip == "squeeze" else logs


def joint_by_odds(x, w, p):
    return np.einsum("id,jd->ij", x, np.log(p) - np.log1p(-p)) + np.log1p(-p).sum(1) + np.log(w)


def e_step(x, w, p, slip=""):
    logs = joint(x, w, p, slip)
    top = logs.max(axis=1, keepdims=True)
    top = {"global": logs.max(), "none": 0, "mean": logs.mean(1)[:, None]}.get(slip, top)
    like = np.exp(logs - top)
    total = like.sum(axis=1, keepdims=True)
    return like / total, (top if slip == "top" else top + np.log(total)).sum()


def e_step_by_logaddexp(x, w, p):
    logs = joint_by_odds(x, w, p)
    each = np.logaddexp.reduce(logs, axis=1)
    return np.exp(logs.T - each).T, float(sum(each))


def m_step(x, r, c, slip=""):
    n = r.sum(axis=0)
    c = 1 if slip == "one" else c
    w = (n + c) / (n + c).sum() if slip == "weights" else n / len(x)
    heads = r.T @ x
    if slip == "average":
        heads = n[:, None] * (heads / n[:, None])
    p = (heads + c) / (n[:, None] + (c if slip == "single" else 2 * c))
    return w, np.clip(p, 1e-3, 1 - 1e-3) if slip == "clip" else p


def m_step_by_counts(x, r, c):
    heads, tails = r.T @ x + c, r.T @ (1 - x) + c
    return r.mean(axis=0), heads / (heads + tails)


def em(x, w, p, c, steps, slip="", e=e_step, m=m_step):
    heights = []
    for _ in range(steps):
        r, old = e(x, w, p)
        w, p = m(x, r, c)
        loglik = old if slip == "stale" else e(x, w, p)[1]
        prior = np.log((p * (1 - p)).prod()) if slip == "product" else np.log(p * (1 - p)).sum()
        heights.append(loglik + (0 if slip == "bare" else c * prior))
        if slip == "stop" and len(heights) > 1 and heights[-1] - heights[-2] < 1e-8:
            break
    return w, p, heights


def best(x, starts, c, steps, slip=""):
    runs = [em(x, w, p, c, steps) for w, p in starts]
    scores = [heights[0 if slip == "first" else -1] for _, _, heights in runs]
    if slip == "loglik":
        scores = [e_step(x, w, p)[1] for w, p, _ in runs]
    if slip == "stale":
        scores = [em(x, w, p, c, steps, "stale")[2][-1] for w, p in starts]
    if slip == "exp":
        scores = np.exp(scores)
    if slip == "skip":
        scores = scores[:-1] or scores
    return runs[np.argmax(scores)][:2]


def best_by_sorting(x, starts, c, steps):
    runs = (em(x, *start, c, steps, e=e_step_by_logaddexp) for start in starts)
    return sorted(runs, key=lambda run: -run[2][-1])[0][:2]


def guided(x, labels, k, c, steps, slip="", e=e_step, m=m_step):
    known = labels > 0 if slip == "zero" else labels >= 0
    sure = np.eye(k)[labels[known]]
    w, p = m(x[known], sure, c)
    if slip == "equal":
        w = np.full(k, 1 / k)
    for step in range(steps - (slip == "short")):
        r = e(x, w, p)[0]
        if slip != "once" or step == 0:
            r[known] = sure
        w, p = m(x, r, c)
    return w, p


def create_variants(function, **descriptions):
    """Map each description to `function`, with `slip` set to that description's keyword."""
    return {text: partial(function, slip=keyword) for keyword, text in descriptions.items()}


ALTERNATIVE_STEPS = {"e": e_step_by_logaddexp, "m": m_step_by_counts}
E_STEP_WITH_GLOBAL_SHIFT = partial(e_step, slip="global")
CORRECT_ANSWERS = {
    "mixture_elbo": [elbo, elbo_by_loop],
    "other_factor": [factor, factor_by_logaddexp],
    "gaussian_kl": [kl, lambda m, s: (m @ m + s @ s - len(m)) / 2 - sum(np.log(s))],
    "pixel_log_joint": [joint, joint_by_odds],
    "pixel_e_step": [e_step, e_step_by_logaddexp],
    "pixel_m_step": [m_step, m_step_by_counts],
    "pixel_em": [em, partial(em, **ALTERNATIVE_STEPS)],
    "best_run": [best, best_by_sorting],
    "guided_em": [guided, partial(guided, **ALTERNATIVE_STEPS)],
}
INCORRECT_ANSWERS = {
    "mixture_elbo": create_variants(elbo, rows="drops rows with a 0", two="two components only")
    | create_variants(elbo, clip="clips r", exp="leaves logs", zero="takes 0 log 0"),
    "other_factor": create_variants(
        factor, square="wrong axis if square", mix="averages probabilities"
    )
    | create_variants(factor, entropy="takes 0 log 0", none="no shift", min="shifts by the least")
    | {"always adds 900": partial(factor, slip="900")},
    "gaussian_kl": {
        "averages the entries": partial(kl, total=np.mean),
        "sd as variance": lambda m, s: kl(m, np.sqrt(s)),
        "takes 1 off once": lambda m, s: kl(m, s) + (len(m) - 1) / 2,
        "log of a product": lambda m, s: (m**2 + s**2 - 1).sum() / 2 - np.log(s.prod()),
        "reversed": lambda m, s: kl(m / s, 1 / s),
    },
    "pixel_log_joint": create_variants(joint, product="log of a product", clip="clips p")
    | create_variants(joint, equal="equal weights", heads="no tails", squeeze="squeezes"),
    "pixel_e_step": create_variants(
        e_step, none="no shift", mean="shifts by the mean", clip="clips p"
    )
    | create_variants(e_step, top="likeliest component only")
    | {"one shift for all rows": E_STEP_WITH_GLOBAL_SHIFT},
    "pixel_m_step": create_variants(
        m_step, one="c is always 1", weights="prior on w", clip="clips p"
    )
    | create_variants(m_step, average="divides by an empty count", single="c for 2c"),
    "pixel_em": create_variants(em, stale="old likelihood", product="prior as a product")
    | create_variants(em, bare="no prior in the height", stop="stops early")
    | {"one shift for all rows": partial(em, e=E_STEP_WITH_GLOBAL_SHIFT)},
    "best_run": create_variants(best, first="first height", loglik="ignores the prior")
    | create_variants(best, stale="old likelihood", exp="leaves logs", skip="skips the last start"),
    "guided_em": create_variants(guided, zero="label 0 as unknown", equal="equal first weights")
    | create_variants(guided, short="one step short", once="labels held once")
    | {"one shift for all rows": partial(guided, e=E_STEP_WITH_GLOBAL_SHIFT)},
}

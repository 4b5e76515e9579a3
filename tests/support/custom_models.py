"""Plain classes of the kind that a user writes, with no base class from emlib."""

import numpy as np
from scipy import stats


class CustomTwoCoins:
    """Lesson 01's three functions. θ is (a, b)."""

    def __init__(self, heads, tosses):
        self.heads = np.array(heads)
        self.tosses = tosses
        self.n = len(heads)

    def compute_likelihoods(self, theta):
        return [stats.binom.pmf(self.heads, self.tosses, p) for p in theta]

    def e_step(self, theta):
        likelihood_a, likelihood_b = self.compute_likelihoods(theta)
        return likelihood_a / (likelihood_a + likelihood_b)

    def m_step(self, r):
        a = r @ self.heads / r.sum() / self.tosses
        b = (1 - r) @ self.heads / (1 - r).sum() / self.tosses
        return a, b

    def loglik(self, theta):
        likelihood_a, likelihood_b = self.compute_likelihoods(theta)
        return np.log((likelihood_a + likelihood_b) / 2).sum()


class CustomMixture:
    """A subclass provides `m_step`, and `compute_joint`, which returns P(row and component)."""

    def e_step(self, theta):
        joint = self.compute_joint(theta)
        return joint / joint.sum(1, keepdims=True)

    def loglik(self, theta):
        return np.log(self.compute_joint(theta).sum(1)).sum()


class CustomGaussianMixture(CustomMixture):
    """Lesson 05's mixture for one column. θ is (weights, means, variances)."""

    def __init__(self, x):
        self.x = np.array(x)[:, None]
        self.n = len(x)

    def compute_joint(self, theta):
        weights, means, variances = map(np.array, theta)
        return weights * stats.norm.pdf(self.x, means, np.sqrt(variances))

    def m_step(self, r):
        means = (r * self.x).sum(0) / r.sum(0)
        return r.mean(0), means, self.estimate_variances(r, (self.x - means) ** 2)

    def estimate_variances(self, r, squared_deviations):
        return (r * squared_deviations).sum(0) / r.sum(0)


class BloodGroups:
    """ABO allele frequencies (a, b, o). A test overrides a constant to make one step wrong."""

    counts = np.array([186, 38, 13, 284])  # of the phenotypes A, B, AB and O
    n = 521
    heterozygote_factor = 2
    allele_count = 2 * 521

    def e_step(self, theta):
        a, b, o = theta
        expected_aa = 186 * a * a / (a * a + self.heterozygote_factor * a * o)
        expected_bb = 38 * b * b / (b * b + self.heterozygote_factor * b * o)
        return expected_aa, expected_bb

    def m_step(self, expected):
        expected_aa, expected_bb = expected
        a_count = 186 + expected_aa + 13
        b_count = 38 + expected_bb + 13
        o_count = 2 * 521 - a_count - b_count
        return a_count / self.allele_count, b_count / self.allele_count, o_count / self.allele_count

    def loglik(self, theta):
        a, b, o = theta
        return self.counts @ np.log([a * a + 2 * a * o, b * b + 2 * b * o, 2 * a * b, o * o])

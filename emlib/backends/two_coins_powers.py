"""Two coins from many starts.

For short sets, repeated multiplication gives p**heads * (1 - p)**tails several times faster than
logs and exponentials do. Arrays have shape (sets, starts), so NumPy's inner loops run over starts.
"""

import numpy as np

from ..models.logarithms import log, log_one_minus
from ..models.two_coins import Theta, TwoCoinsModel
from ..numerics import Array, IndexArray

MAX_POWER = 32  # for longer sets, logs are faster
MIN_LIKELIHOOD = 1e-100  # below this, the less likely coin's term may have underflowed


class TwoCoinsPowers:
    def __init__(self, core: TwoCoinsModel, counts: Array) -> None:
        self.outcomes = np.column_stack([core.heads, core.tails])
        self.heads, self.tails = self.outcomes.T.astype(np.intp)
        self.counts = counts
        self.heads_and_tosses = np.array([core.heads, core.heads + core.tails]) * counts
        self.log_constant = (np.log(0.5) + core.log_coefficients) @ counts

    def e_step(self, theta: Theta) -> tuple[Array, Array]:
        """Return r for coin A, and for coin B."""
        like_a, like_b, total, _ = self._compute_likelihoods(theta)
        like_a /= total
        like_b /= total
        return like_a, like_b

    def m_step(self, expected: tuple[Array, Array]) -> Theta:
        estimates = []
        for r in expected:
            heads, tosses = self.heads_and_tosses @ r.reshape(len(r), -1)
            p = np.minimum(heads / tosses, 1)  # rounding may exceed 1
            estimates.append(p.reshape(r.shape[1:]))
        return Theta(*estimates)

    def loglik(self, theta: Theta) -> Array:
        _, _, total, log_scale = self._compute_likelihoods(theta)
        return self.log_constant + np.tensordot(self.counts, np.log(total) + log_scale, 1)

    def _compute_likelihoods(self, theta: Theta) -> tuple[Array, Array, Array, Array | float]:
        """Return each coin's likelihood and their sum, all divided by a scale, and its log."""
        if self.outcomes.max() <= MAX_POWER:
            like_a, like_b = map(self._multiply_powers, theta)
            total = like_a + like_b
            if total.min(initial=1) > MIN_LIKELIHOOD:
                return like_a, like_b, total, 0
        log_a, log_b = (np.tensordot(self.outcomes, [log(p), log_one_minus(p)], 1) for p in theta)
        larger = np.maximum(log_a, log_b)
        like_a = np.exp(log_a - larger)
        like_b = np.exp(log_b - larger)
        return like_a, like_b, like_a + like_b, larger

    def _multiply_powers(self, p: Array) -> Array:
        likelihoods = _raise_to(p, self.heads)
        likelihoods *= _raise_to(1 - p, self.tails)
        return likelihoods


def _raise_to(base: Array, exponents: IndexArray) -> Array:
    """Return base**exponent for each exponent, along a new first axis."""
    powers = np.empty((exponents.max() + 1, *base.shape))
    powers[0] = 1
    for exponent in range(1, len(powers)):
        np.multiply(powers[exponent - 1], base, out=powers[exponent, ...])
    return powers.take(exponents, axis=0)

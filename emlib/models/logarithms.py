"""Logarithms of probabilities and of factorials."""

import math

import numpy as np
from numpy import ndarray

LOG_2PI = math.log(2 * math.pi)
LOG_ZERO = -1e200  # stands for log 0, so that 0 · log 0 is 0 and not NaN


def log(p: ndarray) -> ndarray:
    return np.maximum(np.log(p), LOG_ZERO)


def log_one_minus(p: ndarray) -> ndarray:
    """Return log(1 − p), with no digits lost when p is tiny."""
    return np.maximum(np.log1p(-p), LOG_ZERO)


def log_factorial(n: ndarray) -> ndarray:
    """Return log n!, evaluating it once for each distinct n."""
    distinct = np.unique(n)
    values = np.array([math.lgamma(each + 1) for each in distinct.tolist()])
    return values[distinct.searchsorted(n)]


def log_choose(tosses: ndarray, heads: ndarray) -> ndarray:
    """Return the log of the binomial coefficient."""
    return log_factorial(tosses) - log_factorial(heads) - log_factorial(tosses - heads)

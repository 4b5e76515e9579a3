"""`model.sample`, against the mixture's moments in closed form."""

import numpy as np

import emlib
from emlib import datasets
from tests.support.assertions import assert_close

SAMPLE_SIZE = 200_000
WEIGHTS = [0.25, 0.75]


def test_poisson_sample_has_the_mixture_mean_and_variance():
    x = emlib.PoissonMixture([0, 1], 2).sample((WEIGHTS, [2, 10]), SAMPLE_SIZE)
    assert_close([x.mean(), x.var()], [8, 8 + 12], 0.15)


def test_binomial_sample_repeats_the_tosses_of_the_data():
    model = emlib.BinomialMixture([1, 2], tosses=[4, 40], k=2, counts=[3, 1])
    x = model.sample((WEIGHTS, [0.2, 0.6]), SAMPLE_SIZE)
    assert_close(x.reshape(-1, 4).mean(0), [2, 2, 2, 20], 0.15)


def test_latent_class_sample_has_the_mixture_means():
    model = emlib.BinomialMixture([[0, 1], [1, 1]], 1, 2)
    x = model.sample((WEIGHTS, [[0.2, 0.9], [0.6, 0.1]]), SAMPLE_SIZE)
    assert_close(x.mean(0), [0.5, 0.3], 0.01)


def test_gaussian_sample_has_the_mixture_mean_and_covariance():
    model = emlib.GaussianMixture(datasets.faithful(), 2, "tied")
    x = model.sample((WEIGHTS, [[0, 0], [4, 0]], [[2, 1], [1, 1]]), SAMPLE_SIZE)
    assert_close(x.mean(0), [3, 0], 0.05)
    assert_close(np.cov(x.T), [[2 + 3, 1], [1, 1]], 0.05)


def test_two_coins_sample_has_no_heads_when_both_probabilities_are_tiny():
    model = emlib.TwoCoins([5, 9, 8, 4, 7], 10)
    assert (model.sample((1e-9, 1e-9), seed=1) == 0).all()

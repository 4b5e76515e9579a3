"""A user's plain class works with emlib, in each supported representation of θ."""

import math

import numpy as np
import pytest

import emlib
from tests.support.assertions import assert_close, fit_expecting_warning
from tests.support.custom_models import CustomGaussianMixture

# The maximum-likelihood allele frequencies (c, i, t) of the peppered moths, in closed form.
C_ESTIMATE = 1 - (537 / 622) ** 0.5
T_ESTIMATE = (341 / 622) ** 0.5
ESTIMATE = np.array([C_ESTIMATE, 1 - C_ESTIMATE - T_ESTIMATE, T_ESTIMATE])
UNIFORM_START = (1 / 3, 1 / 3, 1 / 3)


class Moths:
    """Uses Python floats and `math`, so that it raises an error if given a batch of θ."""

    def __init__(self, pack_theta=tuple, unpack_theta=tuple):
        self.pack_theta = pack_theta
        self.unpack_theta = unpack_theta

    def e_step(self, theta):
        c, i, t = self.unpack_theta(theta)
        assert min(c, i, t) > 0, f"e_step got theta={theta!r}, outside the parameter space"
        return 85 * c / (2 - c), 85 * 2 * i / (2 - c), 196 * i / (i + 2 * t)

    def m_step(self, expected):
        cc, ci, ii = expected
        c = (85 + cc) / 1244
        i = (196 + ii + ci) / 1244
        return self.pack_theta([c, i, 1 - c - i])

    def loglik(self, theta):
        c, i, t = self.unpack_theta(theta)
        return (
            85 * math.log(c * c + 2 * c * i + 2 * c * t)
            + 196 * math.log(i * i + 2 * i * t)
            + 682 * math.log(t)
        )


# (pack_theta, unpack_theta): from [c, i, t] to the representation, and back.
THETA_REPRESENTATIONS = {
    "tuple": (tuple, tuple),
    "list": (list, tuple),
    "array": (np.array, lambda theta: theta.tolist()),
    "free entries only": (lambda values: tuple(values[:2]), lambda theta: (*theta, 1 - sum(theta))),
    "tuple of one array": (lambda values: (np.array(values),), lambda theta: theta[0].tolist()),
}


@pytest.fixture(params=THETA_REPRESENTATIONS)
def representation(request):
    return request.param


@pytest.fixture
def moths(representation):
    return Moths(*THETA_REPRESENTATIONS[representation])


def test_fit_reaches_the_closed_form_estimate(moths):
    fit = emlib.fit(moths, moths.pack_theta(UNIFORM_START))
    assert_close(moths.unpack_theta(fit.path[1]), [0.08199357, 0.23740622, 0.68060021])
    assert_close(moths.unpack_theta(fit.theta), ESTIMATE)


def test_accelerated_fit_stays_in_the_parameter_space(moths):
    fit = emlib.fit(moths, moths.pack_theta([0.98, 0.01, 0.01]), accelerate=True)
    assert_close(moths.unpack_theta(fit.theta), ESTIMATE)


def test_standard_errors_respect_the_sum_to_one(moths, representation):
    """By the delta method, the square root of a proportion s of n has variance (1 − s) / 4n."""
    errors = np.ravel(emlib.standard_errors(emlib.fit(moths, moths.pack_theta(UNIFORM_START))))
    assert_close(errors[0], (85 / 622 / 4 / 622) ** 0.5)
    if representation != "free entries only":
        assert_close(errors[2], (281 / 622 / 4 / 622) ** 0.5)


@pytest.mark.parametrize("batch_shape", [(3,), (5,), (3, 3)])
def test_sweep_converges_from_every_start(moths, representation, batch_shape):
    starts = np.random.default_rng(0).dirichlet([1, 1, 1], batch_shape)
    if representation in ("array", "tuple of one array"):  # the array's own axis comes last
        packed_starts = moths.pack_theta(starts)
    else:
        packed_starts = moths.pack_theta(list(np.moveaxis(starts, -1, 0)))
    result = emlib.sweep(moths, packed_starts)
    assert result.converged.shape == batch_shape
    assert result.converged.all()
    assert_close(result.loglik, moths.loglik(moths.pack_theta(ESTIMATE)))


def test_explorer_refits_when_a_slider_moves(moths):
    explorer = emlib.explore(moths, moths.pack_theta(UNIFORM_START))
    first_slider = next(iter(explorer.controls.values()))
    first_slider.value = 0.6
    assert "0.0708" in explorer.status
    assert "Converged" in explorer.status


class MatrixThetaMixture(CustomGaussianMixture):
    """θ is one array, with a row (weight, mean, variance) for each component."""

    def compute_joint(self, theta):
        return super().compute_joint(theta.T)

    def m_step(self, r):
        return np.array(super().m_step(r)).T


def test_inference_finds_nonadjacent_weights_on_data_with_a_large_offset():
    x = emlib.datasets.faithful()[:, 1] + 10_000
    start = np.array([[0.5, 10_055, 25], [0.5, 10_080, 25]])
    custom_fit = emlib.fit(MatrixThetaMixture(x), start)
    builtin_fit = emlib.fit(emlib.GaussianMixture(x, 2))
    assert_close(custom_fit.bic, 2 * 1034.00174983 + 5 * np.log(272), 1e-5)
    assert_close(emlib.standard_errors(custom_fit).T, emlib.standard_errors(builtin_fit), 1e-3)


def test_sweep_broadcasts_when_only_one_field_has_a_leading_axis():
    model = CustomGaussianMixture([0, 1, 2, 10, 11, 12])
    result = emlib.sweep(model, ([0.5, 0.5], [[0, 9], [9, 0]], [1, 1]))
    assert_close(result.theta[1], [[1, 11], [11, 1]])


def test_theta_may_be_a_scalar():
    class Linkage:
        def e_step(self, t):
            return 125 * t / (2 + t)

        def m_step(self, z):
            return (z + 34) / (z + 72)

        def loglik(self, t):
            return 125 * math.log(2 + t) + 38 * math.log(1 - t) + 34 * math.log(t)

    fit = emlib.fit(Linkage(), 0.5)
    assert_close(fit.theta, 0.626821498)
    assert_close(emlib.rate(fit), 0.13277873)
    assert_close(emlib.standard_errors(fit), 0.05146735)
    assert_close(emlib.sweep(Linkage(), np.linspace(0.1, 0.9, 4)).theta, 0.626821498)


@pytest.mark.parametrize(
    ("pattern", "corrupt_theta"),
    [
        ("decreased from .* Usually the M-step", lambda theta: theta[::-1]),
        ("NaN .* Usually", lambda theta: (np.nan, *theta[1:])),
        ("m_step raised ZeroDivisionError .* Usually", lambda theta: (theta[0] / 0, *theta[1:])),
        ("loglik raised ValueError .* θ is outside its range", lambda theta: (*theta[:2], -0.1)),
        ("changed θ's shape.* Usually", lambda theta: theta[:2]),
        ("changed θ's shape.* Usually", lambda theta: None),
    ],
)
def test_step_error_is_reported_with_its_iteration(pattern, corrupt_theta):
    class FaultyMoths(Moths):
        def m_step(self, expected):
            theta = super().m_step(expected)
            if theta[2] > 0.735:  # first true at iteration 3
                return corrupt_theta(theta)
            return theta

    fit = fit_expecting_warning(f"iteration 3: .*{pattern}", FaultyMoths(), UNIFORM_START)
    assert not fit.converged
    assert fit.iterations == 2

    two_starts = np.transpose([UNIFORM_START] * 2).tolist()
    with pytest.warns(emlib.EMWarning, match=pattern):
        result = emlib.sweep(FaultyMoths(), two_starts)
    assert not result.converged.any()


def test_fit_names_a_missing_method():
    with pytest.raises(TypeError, match="has no e_step"):
        emlib.fit(object(), 0.5)


def test_fit_rejects_a_class_in_place_of_an_instance():
    with pytest.raises(TypeError, match="not the class itself"):
        emlib.fit(Moths, UNIFORM_START)


def test_fit_requires_a_start_for_a_custom_model():
    with pytest.raises(ValueError, match="needs a start"):
        emlib.fit(Moths())

"""Printed figures, closed forms, and values recomputed with R's mclust, norm, poLCA and SQUAREM."""

import numpy as np
import pytest

import emlib
from emlib import datasets
from tests.support.assertions import assert_close, fit_expecting_warning, fit_fixed_steps

TWO_COINS = emlib.TwoCoins.from_text(datasets.two_coins())
THREE_COINS = emlib.ThreeCoins(datasets.three_coins())
FAITHFUL = datasets.faithful()


def test_two_coins_first_e_step_matches_do_and_batzoglou():
    r = TWO_COINS.responsibilities((0.6, 0.5))
    assert_close(r[:, 0], [0.44914893, 0.80498552, 0.73346716, 0.35215613, 0.64721512])
    assert_close(r[0, 0] * 5, 2.2, 0.05)
    assert_close(TWO_COINS.heads @ r, [21.3, 11.7], 0.05)
    assert_close((10 - TWO_COINS.heads) @ r, [8.6, 8.4], 0.05)


def test_two_coins_path_rate_and_standard_errors_match_reference():
    fit = emlib.fit(TWO_COINS, (0.6, 0.5))
    expected_by_iteration = {  # a, b, loglik
        0: (0.6, 0.5, -11.32058658),
        1: (0.71301224, 0.58133931, -10.08598200),
        2: (0.74529204, 0.56925575, -9.94984014),
        10: (0.79674415, 0.51965866, -9.79692456),
        -1: (0.79678907, 0.51958312, -9.79692429),
    }
    for iteration, expected in expected_by_iteration.items():
        assert_close([*fit.path[iteration], fit.logliks[iteration]], expected, 2e-8)
    assert fit.converged
    assert len(fit.path) == fit.iterations + 1
    assert_close(TWO_COINS.loglik((0.8, 0.45)), -9.933837, 1e-6)
    assert_close(emlib.rate(fit), 0.409691, 1e-6)
    assert_close(emlib.standard_errors(fit), [0.101499, 0.130769], 1e-6)


def test_two_coins_with_free_weights_match_reference():
    fit = emlib.fit(emlib.BinomialMixture([5, 9, 8, 4, 7], 10, 2), ([0.5, 0.5], [0.6, 0.5]))
    assert_close([fit.theta.weights[0], *fit.theta.p], [0.52275132, 0.79336765, 0.51391659])
    assert_close(fit.loglik, -9.79541896)


def test_search_avoids_the_lower_local_maximum_for_every_seed():
    model = emlib.TwoCoins([2, 3, 10, 11, 10, 17, 18, 19], 20)
    local_fit = emlib.fit(model, (0.5, 0.05))
    assert_close([*local_fit.theta, local_fit.loglik], [0.708462, 0.125703, -29.196393], 1e-6)
    for seed in range(200):
        best_fit = emlib.fit(model, seed=seed)
        assert_close([*best_fit.theta, best_fit.loglik], [0.899822, 0.359949, -26.538017], 1e-6)


def test_equal_coins_stay_at_the_saddle_point():
    fit = fit_expecting_warning("stay equal", TWO_COINS, (0.3, 0.3))
    assert_close([*fit.theta, fit.loglik], [0.66, 0.66, -10.27849795])
    assert_close(fit_fixed_steps(TWO_COINS, (0.3, 0.3), 300).theta, [0.66, 0.66])


@pytest.mark.parametrize(
    ("start", "mu", "expected_theta"),
    [
        ((0.5, 0.5, 0.5), (1 / 2, 1 / 2), (0.5, 0.6, 0.6)),
        ((0.4, 0.6, 0.7), (4 / 11, 8 / 17), (76 / 187, 51 / 95, 119 / 185)),
        ((0.46, 0.55, 0.67), (1265 / 3074, 115 / 214), (0.46186284, 0.53459500, 0.65613464)),
    ],
)
def test_three_coins_converge_in_one_step_to_the_closed_form(start, mu, expected_theta):
    assert_close(THREE_COINS.responsibilities(start)[1:3, 0], mu)
    fit = emlib.fit(THREE_COINS, start)
    assert fit.iterations == 1
    assert fit.converged
    assert_close(fit.theta, expected_theta)
    assert_close(fit_fixed_steps(THREE_COINS, start, 50).theta, expected_theta)
    assert_close(fit.loglik, 6 * np.log(0.6) + 4 * np.log(0.4))


@pytest.mark.parametrize("start", [None, ([0.5, 0.5], [-67, 75], [1329.662222] * 2)])
def test_maize_estimate_matches_reference(start):
    fit = emlib.fit(emlib.GaussianMixture(datasets.maize(), 2), start)
    assert_close(fit.theta.weights, [0.13317228, 0.86682772], 1e-5)
    assert_close(fit.theta.means, [-57.51107686, 32.98488732], 1e-5)
    assert_close(fit.theta.covariances, [90.24987768, 429.45834272], 1e-5)
    assert_close(fit.loglik, -71.06336186)


def test_linkage_matches_the_printed_path_and_the_closed_form():
    fit = emlib.fit(emlib.Linkage(datasets.linkage()), 0.5)
    printed_path = [0.608247423, 0.624321050, 0.626488879, 0.626777322, 0.626815632]
    assert_close(np.ravel(fit.path[1:6]), printed_path, 1e-9)
    assert_close([fit.theta.t, fit.loglik], [(15 + 53809**0.5) / 394, -7.54865752])
    assert_close([emlib.rate(fit), emlib.standard_errors(fit).t], [0.13277873, 0.05146735])


def test_death_notices_estimate_and_step_counts_match_squarem():
    deaths, days = datasets.death_notices()
    model = emlib.PoissonMixture(deaths, 2, days)
    start = ([0.3, 0.7], [1, 2.5])
    plain_fit = emlib.fit(model, start)
    accelerated_fit = emlib.fit(model, start, accelerate=True)
    for fit in (plain_fit, accelerated_fit, emlib.fit(model)):
        assert_close([fit.theta.weights[0], *fit.theta.rates], [0.35988540, 1.25609510, 2.66340436])
        assert_close(fit.loglik, -1989.94585988)

    free_entries = [[weights[0], *rates] for weights, rates in plain_fit.path]
    step_sizes = np.linalg.norm(np.diff(free_entries, axis=0), axis=1)
    assert 1 + np.argmax(step_sizes < 1e-8) == 2586
    assert accelerated_fit.iterations <= 100
    assert_close(emlib.rate(accelerated_fit), 0.99566622)


def test_faithful_waiting_times_match_reference():
    fit = emlib.fit(emlib.GaussianMixture(FAITHFUL[:, 1], 2), ([0.5, 0.5], [55, 80], [25, 25]))
    assert_close(fit.logliks[[0, 1, -1]], [-1051.08964142, -1034.17863952, -1034.00174983])
    assert_close(fit.theta.means, [54.61485614, 80.09106940], 2e-6)
    assert_close(fit.theta.covariances, [34.47121739, 34.43030727], 2e-6)


@pytest.mark.parametrize(
    ("covariance_type", "loglik", "bic"),
    [
        ("full", -1130.26396018, 2322.191743),
        ("tied", -1140.18675944, 2325.219935),
        ("diag", -1147.80635254, 2346.064924),
        ("spherical", -1709.52928218, 3458.299179),
    ],
)
@pytest.mark.parametrize("unit", [1, 1440, 1e-6])
def test_faithful_loglik_and_bic_match_reference_in_any_unit(covariance_type, loglik, bic, unit):
    fit = emlib.fit(emlib.GaussianMixture(FAITHFUL / unit, 2, covariance_type))
    log_jacobian = FAITHFUL.size * np.log(unit)
    assert_close(fit.loglik - log_jacobian, loglik, 1e-6)
    assert_close(fit.bic + 2 * log_jacobian, bic, 1e-6)


def test_faithful_path_matches_reference():
    start = ([0.5, 0.5], [[2, 55], [4.5, 80]], [np.diag([1, 25])] * 2)
    fit = emlib.fit(emlib.GaussianMixture(FAITHFUL, 2), start)
    assert_close(fit.logliks[:3], [-1328.76195425, -1142.61045565, -1131.54342326])
    assert_close(fit.theta.means, [[2.03638845, 54.47851638], [4.28966197, 79.96811517]], 1e-6)
    assert_close(emlib.fit(emlib.GaussianMixture(FAITHFUL, 1)).loglik, -1289.79674505)
    for covariance_type, loglik in [("tied", -1140.18675944), ("diag", -1147.80635254)]:
        model = emlib.GaussianMixture(FAITHFUL, 2, covariance_type)
        assert_close(emlib.fit(model, start).loglik, loglik)


def test_murray_data_have_a_saddle_point_and_two_maxima():
    model = emlib.MissingNormal(datasets.murray())
    saddle_fit = emlib.fit(model, ([0, 0], np.eye(2)))
    assert_close(saddle_fit.theta.covariance, [[2.5, 0], [0, 2.5]])
    assert_close(saddle_fit.loglik, -30.03334239)
    assert_close(emlib.rate(saddle_fit), 16 / 15, 1e-6)
    for sign in (1, -1):
        fit = emlib.fit(model, ([0, 0], [[1, sign / 10], [sign / 10, 1]]))
        assert_close(fit.theta.covariance, np.array([[8, 4 * sign], [4 * sign, 8]]) / 3, 1e-6)
    assert_close(emlib.fit(model).loglik, -29.97428641)


def test_airquality_estimate_matches_reference():
    fit = emlib.fit(emlib.MissingNormal(datasets.airquality()))
    mean, covariance = fit.theta
    expected_variances = [1044.01864306, 8090.70166121, 12.33041736, 89.00576701]
    assert_close(mean, [41.87117302, 184.84680625, 9.95751634, 77.88235294], 1e-6)
    assert_close(covariance.diagonal(), expected_variances, 1e-4)
    assert_close([covariance[0, 1], fit.loglik], [942.52984181, -2326.69738280], 1e-4)


@pytest.mark.parametrize(
    ("start_rates", "logliks", "first_step_rates", "final_rates"),
    [
        (
            [10, 30],
            [-413.275420, -343.760234, -341.878701],
            [13.741930, 24.169137],
            [15.420762, 26.018236],
        ),
        (
            [10, 20, 30],
            [-342.907808, -332.121430, -328.527483],
            [11.698693, 19.030433, 29.740755],
            [13.133762, 19.713164, 29.709723],
        ),
    ],
)
def test_earthquake_hmm_matches_reference(start_rates, logliks, first_step_rates, final_rates):
    k = len(start_rates)
    _, earthquake_counts = datasets.earthquakes()
    model = emlib.PoissonHMM(earthquake_counts, k)
    transitions = 0.1 + (1 - 0.1 * k) * np.eye(k)
    fit = emlib.fit(model, ([1 / k] * k, transitions, start_rates))
    assert_close(fit.logliks[[0, 1, -1]], logliks, 1e-6)
    assert_close(fit.path[1].rates, first_step_rates, 5e-6)
    assert_close(fit.theta.rates, final_rates, 5e-6)
    assert_close(emlib.fit(model).theta.rates, final_rates, 5e-6)


@pytest.mark.parametrize("seed", range(3))
def test_carcinoma_latent_classes_match_polca(seed):
    expected_logliks = {1: -524.46481794, 2: -317.25683730, 3: -293.70497878, 4: -289.28584879}
    fits = {}
    for k, expected_loglik in expected_logliks.items():
        fits[k] = emlib.fit(emlib.BinomialMixture(datasets.carcinoma(), 1, k), seed=seed)
        assert_close(fits[k].loglik, expected_loglik, 1e-6)
    assert_close(fits[3].bic, 697.135704, 1e-5)

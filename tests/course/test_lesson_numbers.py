"""The numbers that the lessons compute or quote, against emlib or an independent computation."""

import re

import numpy as np
from scipy import optimize, special, stats
from sklearn.datasets import load_digits

import emlib
from emlib import datasets
from tests.support import lessons
from tests.support.assertions import assert_close


@lessons.group_by_lesson("05")
def test_lesson_05_quotes_the_prior_variance():
    """With c = 1, each of the two components adds −(log σ² + ψ / σ²) / 2 to `log_prior`."""
    x = lessons.run_lesson("05").namespace["tiny"].x
    psi = -emlib.GaussianMixture(x, 2, prior=1).log_prior(([0.5, 0.5], [1, 7], [1, 1]))
    assert f"here it is {psi:.2f}." in lessons.get_markdown("05")


@lessons.group_by_lesson("07")
def test_lesson_07_quotes_the_probability_of_negative_ozone():
    mean, covariance = lessons.run_lesson("07").namespace["pair"].theta
    probability = stats.norm.cdf(0, mean[1], covariance[1, 1] ** 0.5)
    assert f"negative values a probability of {probability:.0%}." in lessons.get_markdown("07")


def maximize_stationary_loglik(fit):
    """Maximize an HMM's log-likelihood with `initial` tied to the stationary distribution."""
    k = len(fit.theta.rates)

    def compute_negative_loglik(vector):
        transitions = special.softmax(vector[k:].reshape(k, k), axis=1)
        stationary = np.linalg.solve((np.eye(k) - transitions + 1).T, np.ones(k))
        return -fit.model.loglik((stationary, transitions, np.exp(vector[:k])))

    positive_transitions = fit.theta.transitions + 1e-3
    start = np.log([*fit.theta.rates, *positive_transitions.ravel()])
    return -optimize.minimize(compute_negative_loglik, start).fun


def test_lesson_08_quotes_the_bic_of_free_and_stationary_hmms():
    _, counts = datasets.earthquakes()
    free_bics = []
    stationary_logliks = []
    stationary_bics = []
    for k, start_rates in [(2, [10, 30]), (3, [10, 20, 30])]:
        start = ([1 / k] * k, 0.1 + (1 - 0.1 * k) * np.eye(k), start_rates)
        fit = emlib.fit(emlib.PoissonHMM(counts, k), start)
        loglik = maximize_stationary_loglik(fit)
        parameter_count = k * (k - 1) + k  # transitions and rates
        free_bics.append(fit.bic)
        stationary_logliks.append(loglik)
        stationary_bics.append(-2 * loglik + parameter_count * np.log(len(counts)))

    assert_close(stationary_logliks, [-342.318, -329.460], 1e-3)  # Zucchini & MacDonald
    markdown = lessons.get_markdown("08").replace("−", "-")
    assert "{:.1f} against {:.1f}".format(*free_bics) in markdown
    assert "{:.1f} and {:.1f}".format(*stationary_logliks) in markdown
    assert "{:.1f} against {:.1f}".format(*stationary_bics) in markdown


@lessons.group_by_lesson("10")
def test_lesson_10_linkage_elbo_matches_a_sum_over_the_latent_count():
    compute_elbo = lessons.run_lesson("10").namespace["F"]
    assert_close(compute_elbo(0.2, 0.5), -10.30301513)
    assert_close(compute_elbo(0.2, 59 / 97), -8.01172027)

    rho = 0.4
    t = 0.3
    latent_counts = np.arange(126)
    complete_counts = [[125 - z, z, 18, 20, 34] for z in latent_counts]
    probabilities = [0.5, t / 4, (1 - t) / 4, (1 - t) / 4, t / 4]
    log_joint = stats.multinomial.logpmf(complete_counts, 197, probabilities)
    r = stats.binom.pmf(latent_counts, 125, rho)
    assert_close(compute_elbo(rho, t), r @ (log_joint - np.log(r)))


@lessons.group_by_lesson("10")
def test_lesson_10_coin_elbo_matches_reference():
    namespace = lessons.run_lesson("10").namespace
    compute_elbo = namespace["coin_elbo"]
    model = namespace["coins"]
    r = model.e_step((0.6, 0.5))[:, 0]
    assert_close(compute_elbo(np.full(5, 0.5), 0.6, 0.5), -11.77249758)
    assert_close(compute_elbo(r, 0.6, 0.5), -11.32058658)
    assert_close(compute_elbo(r, *model.m_step(r)), -10.2239483)
    assert_close(compute_elbo(namespace["hard"], 0.8, 0.45), -10.46730894)
    assert_close(namespace["heights"][-1], -9.79692429)


@lessons.group_by_lesson("10")
def test_lesson_10_autoencoder_step_follows_the_elbo_gradient():
    namespace = lessons.run_lesson("10").namespace
    assert_close([namespace["u"], namespace["v"]], [1.287973, -8.604097], 1e-5)

    compute_elbo = namespace["vae_elbo"]
    point = np.array([0.3, -1, 0.7, 0.4])
    learning_rates = [0.025, 1, 0.004, 0.004]
    gradient = []
    for offset in 1e-6 * np.eye(4):
        gradient.append((compute_elbo(*(point + offset)) - compute_elbo(*(point - offset))) / 2e-6)
    assert_close((namespace["vae_step"](*point) - point) / learning_rates, gradient, 1e-6)


@lessons.group_by_lesson("10")
def test_lesson_10_mean_field_matches_reference():
    _, r, loglik, elbo = lessons.run_lesson("10").namespace["compare"](0.7)
    assert_close([loglik, elbo], [-7.02258837, -7.60641569])
    assert_close(r, [0.92, 0.99, 0.99, 0.91, 0.98, 0.83, 0.16, 0.02, 0.01, 0.07], 0.005)


def test_digits_dataset_matches_sklearn():
    pixels, labels = datasets.digits()
    expected = load_digits()
    assert (pixels == expected.data).all()
    assert (labels == expected.target).all()


def test_search_reaches_the_best_known_fit_of_three_digits():
    pixels, labels = datasets.digits()
    x = pixels[np.isin(labels, [2, 3, 4])] >= 8
    assert emlib.fit(emlib.BinomialMixture(x, 1, 3)).loglik > -10331.409686 - 1e-4


@lessons.group_by_lesson("11")
def test_lesson_11_best_fit_and_seeds_are_as_described():
    namespace, (explorer,), _ = lessons.run_lesson("11")
    assert namespace["best"] is namespace["fits"][40, 0.1]
    for seed, finds_every_digit in [(0, False), (1, False), (5, True)]:
        explorer.set(k=10, seed=seed, iteration=None)
        assert ("None for" not in explorer.status) == finds_every_digit


@lessons.group_by_lesson("11")
def test_lesson_11_worked_answer_reproduces_its_table():
    cells = lessons.get_cells("11", "markdown")
    (answer,) = [cell.source for cell in cells if "Worked answer" in cell.source]
    answer_code = re.search("```python(.*)```", answer, re.DOTALL)[1]
    table = np.array(re.findall(r"\| (0\.\d+) \| (0\.\d+) \|", answer), float)

    namespace = dict(lessons.run_lesson("11").namespace)
    lessons.run_cell("\n".join([*lessons.get_solutions("11"), answer_code]), namespace)

    assert_close(list(namespace["right"].values()), table, 0.0051)

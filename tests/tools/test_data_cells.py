"""Lessons 01 and 02 give correct results with other data in their data cells."""

import numpy as np
import pytest

from tests.support import lessons
from tests.support.assertions import assert_close

SIX_SETS = ["HTTTHHTHTH", "HHHHTHHHHH", "HTHHHHHTHH", "HTHTTTHHTT", "THHHTHHHTH", "TTTTHTTTTT"]


def run_reference_em(toss_sets, start, step_count):
    heads = np.array([toss_set.count("H") for toss_set in toss_sets])
    tosses = np.array([len(toss_set) for toss_set in toss_sets])
    theta = np.array(start)
    for _ in range(step_count):
        p = theta[:, None]
        likelihoods = p**heads * (1 - p) ** (tosses - heads)
        r = likelihoods / likelihoods.sum(axis=0)
        theta = (r @ heads) / (r @ tosses)
    return theta


@pytest.mark.parametrize(
    ("toss_sets", "labels", "expect_labels_ignored", "expected_coin_a_count"),
    [
        pytest.param(SIX_SETS, "BAABA", True, "0/0", id="too_few_labels"),
        pytest.param(
            ["HHHHHHHHHT", "HTTTTTTTTT", "HHHHHHHHHH"],
            "a, b, a",
            False,
            "19/20",
            id="fast_convergence",
        ),
        pytest.param(
            ["HHT", "H" * 60 + "T" * 40, "TTTTH", "T"],
            "AAAA",
            False,
            "63/109",
            id="unequal_lengths",
        ),
        pytest.param(["HT", "TH"], "", True, "0/0", id="equal_counts"),
        pytest.param(["HHH"], "B", False, "0/0", id="all_heads"),
    ],
)
def test_lesson_01_runs_on_custom_data(
    toss_sets, labels, expect_labels_ignored, expected_coin_a_count
):
    start = (0.35, 0.724)
    data = "\n".join(toss_sets).lower()
    data_cell_source = f"data = {data!r}\nstart = {start!r}\nlabels = {labels!r}"

    namespace, explorers, cell_outputs = lessons.run_lesson("01", data_cell_source)

    assert_close(namespace["path"][-1], run_reference_em(toss_sets, start, 10))
    fit = namespace["fit"]
    assert_close(namespace["loglik"](*fit.theta), fit.loglik)
    stdout = "".join(cell_outputs)
    assert ("none is used" in stdout) == expect_labels_ignored
    assert f"coin A: {expected_coin_a_count} " in stdout
    for explorer in explorers:
        assert (explorer.values["a"], explorer.values["b"]) == start
        assert "alert" not in explorer.status
    assert len(explorers[0].canvas.table.lines) == len(toss_sets) + 2


@pytest.mark.parametrize("tosses", ["HHHT" * 40, "TTT", "H"], ids=["long", "all_tails", "one_toss"])
def test_lesson_02_runs_on_custom_data(tosses):
    data_cell_source = f"data = {tosses!r}\nstart = (0.2, 0.9, 0.3)"

    namespace, explorers, _ = lessons.run_lesson("02", data_cell_source)

    assert_close(namespace["s"], np.full(1000, tosses.count("H") / len(tosses)))
    assert [explorer.values["pi"] for explorer in explorers[:3]] == [0.2, 0.2, 0.2]
    for explorer in explorers:
        assert "alert" not in explorer.status

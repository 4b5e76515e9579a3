"""Test the verdicts of `check`, on answers that share no code with its catalogue."""

import functools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from emlib.exercises import EXERCISES, Exercise, check
from tests.exercises import sample_answers_00_to_09, sample_answers_10_to_11
from tests.exercises.hinted_answers import ANSWERS_BY_HINT
from tests.support.exercises import get_verdict, run_check_cell

CORRECT_ANSWERS = sample_answers_00_to_09.CORRECT_ANSWERS | sample_answers_10_to_11.CORRECT_ANSWERS
INCORRECT_ANSWERS = (
    sample_answers_00_to_09.INCORRECT_ANSWERS | sample_answers_10_to_11.INCORRECT_ANSWERS
)


def list_hint_cases():
    """Return a parameter set for every hint in the catalogue."""
    cases = []
    for name, exercise in EXERCISES.items():
        for index, hint in enumerate(exercise.mistakes):
            cases.append(pytest.param(name, hint, id=f"{name}-{index}"))
    return cases


@pytest.mark.parametrize("name", EXERCISES)
def test_check_accepts_correct_answers(name):
    for answer in CORRECT_ANSWERS[name]:
        assert get_verdict(answer, name).startswith("✓")


@pytest.mark.parametrize("name", EXERCISES)
def test_check_rejects_incorrect_answers(name):
    assert len(INCORRECT_ANSWERS[name]) >= 3
    for description, answer in INCORRECT_ANSWERS[name].items():
        assert get_verdict(answer, name).startswith("✗"), description


@pytest.mark.parametrize("name", EXERCISES)
def test_exercise_has_fixed_and_random_inputs(name):
    assert EXERCISES[name].inputs
    assert EXERCISES[name].random


@pytest.mark.parametrize("name", EXERCISES)
def test_hinted_answers_cover_exactly_the_catalogued_hints(name):
    assert ANSWERS_BY_HINT[name].keys() == EXERCISES[name].mistakes.keys()


@pytest.mark.parametrize(("name", "hint"), list_hint_cases())
def test_check_gives_matching_hint_for_independent_answer(name, hint):
    verdict = get_verdict(ANSWERS_BY_HINT[name][hint], name)
    assert verdict.splitlines()[0] == f"✗ Not yet. It looks as if {hint}."


@pytest.mark.parametrize(
    ("name", "lambda_source"),
    [
        ("steps_needed", "rho, d: round(-d / np.log10(rho))"),
        ("same_answer", "u, v: (np.sort(u).round(3) == np.sort(v).round(3)).all()"),
        ("same_answer", "u, v: np.abs(np.sort(u) - np.sort(v)).mean() <= 0.001"),
        ("same_answer", "u, v: abs(np.mean(u) - np.mean(v)) <= 0.001"),
        ("log_sum_exp", "v: v[0] + np.log(np.exp(v - v[0]).sum())"),
        ("count_unsure", "r, level: (r.min(axis=1) > 1 - level).sum()"),
    ],
)
def test_check_rejects_nearly_correct_answer(name, lambda_source):
    assert run_check_cell(f"{name} = lambda {lambda_source}\ncheck({name})").startswith("✗")


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ("...", "○ Not attempted"),
        ("'To do.'\n    pass", "○ Not attempted"),
        ("...\n    return share", "✓ Right"),
        ("print(share)", "It prints, but returns nothing"),
        ("return print(share)", "It prints, but returns nothing"),
        ("share", "Is a return missing?"),
        ("return share or None", "Is a return missing?\nshare_of_heads('TT')"),
        ("return [share]", "it is of shape (1,), and should be a single value"),
        ("return str(share)", "It returns text"),
        ("return round(share, 2)", "is rounded"),
        ("return round(share, 5)", "is rounded"),
        ("return 0.1", "share_of_heads('H')\n  gave 0.1\n  but should give 1.0"),
        ("return 1 / 0", "raised ZeroDivisionError"),
        ("print('here'); return 2", "It printed: here"),
        ("print('here'); return Fraction(share)", "✓ Right"),
    ],
)
def test_check_diagnoses_common_programming_errors(body, expected_text):
    if "share" in body:
        body = f"share = tosses.count('H') / len(tosses)\n    {body}"
    source = f"def share_of_heads(tosses):\n    {body}\ncheck(share_of_heads)"
    verdict = run_check_cell(source, Fraction=Fraction)
    assert expected_text in verdict
    assert len(verdict.splitlines()) <= 5


def test_reported_call_reproduces_reported_value():
    answer = INCORRECT_ANSWERS["new_estimate"]["mean of shares"]
    _, call, actual_line, _ = get_verdict(answer, "new_estimate").splitlines()
    value = eval(call, {"new_estimate": answer, "np": np})
    assert value == pytest.approx(float(actual_line.split()[-1]), 1e-5)


def test_check_shows_only_first_mismatch_of_long_value():
    exercise = Exercise(lambda x: (x, [1, 2]), [np.arange(999)])
    lines = get_verdict(lambda x: (x, [1, 3]), exercise).splitlines()
    assert lines[1:] == [
        "f(<an array of shape (999,)>)[1][1]",
        "  gave 3",
        "  but should give 2",
    ]


def test_check_reports_wrong_signature_as_error_not_stub():
    assert "raised TypeError" in run_check_cell("def chance_of_a(h): return 1\ncheck(chance_of_a)")


def test_check_finds_exercise_by_variable_name_or_argument():
    answer = "lambda s: s.count('H') / len(s)"
    assert run_check_cell(f"share_of_heads = {answer}\ncheck(share_of_heads)").startswith("✓")
    assert run_check_cell(f"check({answer}, 'share_of_heads')").startswith("✓")
    assert get_verdict(functools.partial(np.logaddexp.reduce), "log_sum_exp").startswith("✓")


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("check(lambda s: s.count('H') / len(s))", "name the exercise"),
        ("check(0.5)", "not 0.5.* no parentheses"),
    ],
)
def test_check_rejects_unknown_exercise_and_non_callable(source, pattern):
    with pytest.raises(ValueError, match=pattern):
        run_check_cell(source)


@pytest.mark.parametrize(
    ("correct_answer", "incorrect_answer"),
    [
        (lambda n: "H" * n, lambda n: "T" * n),
        (lambda n: {"h": n / 3}, lambda n: {"t": n / 3}),
        (lambda n: (n, np.ones(n)), lambda n: (n, np.ones(n + 1))),
        (lambda n: pd.Series([n, np.nan]), lambda n: [n, 0]),
        (lambda n: {n, 0}, lambda n: {n}),
        (lambda n: np.inf, lambda n: 1e300),
        (lambda n: 10**400 + n, lambda n: 0.5),
        (lambda n: 10**9 + n, lambda n: 10**9),
    ],
)
def test_custom_exercise_compares_any_return_type(correct_answer, incorrect_answer):
    exercise = Exercise(
        right=correct_answer,
        inputs=[1],
        mistakes={"it is so": incorrect_answer},
        random=lambda rng: int(rng.integers(1, 9)),
    )
    assert get_verdict(correct_answer, exercise) == "✓ Right on all 8 test inputs.\n"
    assert get_verdict(incorrect_answer, exercise).startswith("✗")


def test_invalid_exercise_raises_instead_of_failing_the_answer():
    with pytest.raises(ValueError, match="needs inputs"):
        Exercise(abs)
    with pytest.raises(ValueError, match="right= must be a function, not 3"):
        Exercise(3, [1])
    with pytest.raises(ValueError, match=r"mistakes\['a hint'\] must be a function, not 3"):
        Exercise(abs, [1], {"a hint": 3})
    with pytest.raises(ValueError, match=r"right= .* abs\(0\) raised ZeroDivisionError"):
        check(abs, Exercise(lambda x: 1 / x, [0, 1]))

"""The docs' examples, links, button labels and arithmetic."""

import doctest
import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import emlib
from tests.support import lessons
from tests.support.assertions import assert_close, fit_fixed_steps

ROOT = Path(__file__).parents[2]
MARKDOWN_PATHS = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

# The buttons that the plans in docs/teaching.md name, by the lesson that has them. With this table,
# no test needs more than one lesson, so each lesson runs in only one xdist worker.
TEACHING_PLAN_BUTTONS = {
    "01": {"E-step", "M-step", "Far away", "Mirror image", "Equal coins", "Nearly equal"},
    "02": {"Book: all 0.5", "Book: 0.4, 0.6, 0.7", "1 toss", "2 tosses", "3 tosses"},
    "03": {"M-step", "Published start", "Timid", "Well tuned", "Too bold"},
    "04": {
        "Swapped labels",
        "Saddle",
        "Ridge",
        "Worse maximum",
        "Best basin",
        "Worse basin",
        "On a border",
        "From 0.9, 0.8",
        "Strong prior",
    },
    "05": {"Both on the right"},
    "06": {"Run to the end"},
    "07": {"Correlation 0", "Correlation 0.5"},
    "08": {"No memory", "Never swaps"},
    "10": {"A fifth", "Lesson 8", "No memory", "1 draw", "1,000 draws", "Far apart"},
    "11": {"Seed 1", "Seed 5"},
}


@pytest.mark.parametrize("name", ["README", "docs/reference", "docs/contributing", "docs/adapting"])
def test_examples_pass(name):
    result = doctest.testfile(str(ROOT / f"{name}.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize(
    "path", [*MARKDOWN_PATHS, *lessons.ALL_PATHS.values()], ids=lambda path: path.name
)
def test_links_point_to_existing_files(path):
    text = path.read_text(encoding="utf-8")
    for target in re.findall(r"\]\(([\w./-]+\.(?:md|ipynb|gif|py))", text):
        assert (path.parent / target).exists()


def test_teaching_plans_name_only_the_listed_buttons():
    text = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    plan_rows = re.findall(r"^\| \d+–\d+ \|.*", text, re.MULTILINE)
    labels = set(re.findall(r"\*\*(.*?)\*\*", "".join(plan_rows)))
    assert labels == set().union(*TEACHING_PLAN_BUTTONS.values())


@pytest.mark.parametrize("number", TEACHING_PLAN_BUTTONS)
def test_lesson_has_the_buttons_that_the_teaching_plans_name(number):
    labels = set()
    for explorer in lessons.run_lesson(number).explorers:
        labels.update(explorer.buttons)
    assert TEACHING_PLAN_BUTTONS[number] <= labels


class Question(NamedTuple):
    table: list  # the numbers in each table row that has any
    fractions: list  # the fractions outside the table


def parse_numbers(text):
    return [float(Fraction(number)) for number in re.findall(r"\d+(?:[./]\d+)?", text)]


def parse_questions(file_name):
    """Map each question's number, from 1, to its Question."""
    text = (ROOT / "docs" / file_name).read_text(encoding="utf-8")
    _, *sections = re.split(r"^\*\*\d\.", text, flags=re.MULTILINE)
    questions = {}
    for number, section in enumerate(sections, start=1):
        rows = [parse_numbers(line) for line in section.splitlines() if line.startswith("|")]
        prose = re.sub(r"^\|.*", "", section, flags=re.MULTILINE)
        fractions = parse_numbers(" ".join(re.findall(r"\d+/\d+", prose)))
        questions[number] = Question([row for row in rows if row], fractions)
    return questions


def test_worksheet_key_matches_emlib():
    key = parse_questions("worksheet-key.md")
    assert len(key) == 6
    model = emlib.TwoCoins.from_text("HHH\nHTH\nTTT")
    start = (2 / 3, 1 / 3)
    binomial_coefficients = np.array([1, 3, 1])  # the worksheet omits them; emlib includes them

    r = model.e_step(start)
    counts = model.expected_counts(start)
    likelihoods = 2 * np.exp(model.log_joint(start)) / binomial_coefficients[:, None]
    assert_close(key[1].table[:3], np.column_stack([likelihoods, r[:, 0], counts]))
    assert_close(key[1].table[3], counts.sum(0))

    estimate = key[3].fractions[:2]
    assert_close(estimate, model.m_step(r))

    for row, theta in zip(key[4].table, [start, estimate], strict=True):
        assert_close(row[:3], np.exp(model.log_joint(theta)).sum(1) / binomial_coefficients, 5e-5)
        assert_close(row[3], np.exp(model.loglik(theta)) / binomial_coefficients.prod(), 5e-6)

    swapped_estimate = fit_fixed_steps(model, start[::-1], 1).theta
    equal_coins_limit = fit_fixed_steps(model, (0.5, 0.5), 100).theta.a
    assert_close(key[5].fractions, [*swapped_estimate, equal_coins_limit])


def test_worksheet_examples_match_the_key():
    worksheet = parse_questions("worksheet.md")
    key = parse_questions("worksheet-key.md")
    assert worksheet[1].table == key[1].table[:1]
    assert worksheet[4].table == [key[4].table[0][:1]]

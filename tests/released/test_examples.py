"""The doctest examples in each release's README and docs still pass."""

import doctest

import pytest

from tests.released import find_records

EXAMPLE_PATHS = find_records("examples.txt")


@pytest.mark.parametrize("commit", EXAMPLE_PATHS)
def test_released_examples_pass(commit):
    result = doctest.testfile(str(EXAMPLE_PATHS[commit]), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0

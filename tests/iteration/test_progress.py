"""The progress line appears for a long fit, and never in the outputs that nbval compares."""

import itertools
import time

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import emlib

COINS = emlib.TwoCoins([5, 9, 8, 4, 7], 10)
SLOW_FIT_CELL = """
import itertools, os
from unittest import mock
import emlib

def run_slow_fit():
    clocks = {name: itertools.count(step=60).__next__ for name in ("monotonic", "thread_time")}
    with mock.patch("emlib.iteration.progress.time", **clocks):
        emlib.fit(emlib.TwoCoins([5, 9], 10), (0.6, 0.5))

run_slow_fit()
"""


def accelerate_clocks(monkeypatch, *clock_names):
    """Enable the progress line, and make each reading of these clocks one second later."""
    monkeypatch.delenv("EMLIB_PROGRESS")
    for name in clock_names:
        monkeypatch.setattr(time, name, itertools.count().__next__)


def test_a_long_fit_shows_a_line_and_erases_it(monkeypatch, capsys):
    accelerate_clocks(monkeypatch, "monotonic", "thread_time")
    emlib.fit(COINS, (0.6, 0.5), max_iter=5, tol=0)
    *_, last_line, blank_line, remainder = capsys.readouterr().err.split("\r")
    assert "step 5 " in last_line
    assert blank_line == " " * len(last_line)
    assert remainder == ""


def test_waiting_for_a_busy_machine_shows_no_line(monkeypatch, capsys):
    accelerate_clocks(monkeypatch, "monotonic")
    emlib.fit(COINS, (0.6, 0.5))
    assert capsys.readouterr() == ("", "")


def test_a_kernel_started_by_the_tests_shows_no_line_unless_it_is_enabled():
    sources = [SLOW_FIT_CELL, 'del os.environ["EMLIB_PROGRESS"]\nrun_slow_fit()']
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    by_default, enabled = NotebookClient(notebook).execute().cells
    assert by_default.outputs == []
    assert "interrupt to stop" in enabled.outputs[0].text


def test_an_interrupt_restores_numpys_settings_and_ends_the_reports(monkeypatch, capsys):
    class Interrupted:
        def e_step(self, theta):
            raise KeyboardInterrupt

        def m_step(self, expected): ...

        def loglik(self, theta):
            return 0.0

    settings = np.geterr()
    accelerate_clocks(monkeypatch, "monotonic", "thread_time")
    with pytest.raises(KeyboardInterrupt):
        emlib.fit(Interrupted(), 1.0)
    assert np.geterr() == settings
    capsys.readouterr()
    emlib.rate(emlib.fit(COINS, (0.6, 0.5)))
    assert capsys.readouterr().err.endswith(" \r")  # rate's own steps add nothing after the fit's

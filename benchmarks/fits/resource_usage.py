"""The absolute run time and peak memory of `fit` and `sweep`, with no peer."""

import subprocess
import sys
from functools import partial

import numpy as np

import emlib
from tests.support.simulated_data import (
    simulate_binary_items,
    simulate_clusters,
    simulate_missing_values,
    simulate_series,
)

from ..memory import parse_peak_memory_mb
from ..tables import format_duration, print_header, print_row
from ..timing import time_function

SWEEP_START_COUNT = 20
SWEEP_STEP_COUNT = 20
LATENCY_BUDGET_SECONDS = 0.5

SWEEP_PROGRAM_TEMPLATE = """
import numpy as np
import emlib
axis = np.linspace(0.01, 0.99, {grid_size})
emlib.sweep(emlib.TwoCoins([5, 9, 8, 4, 7], 10), np.meshgrid(axis, axis), max_iter=30, tol=0)
"""
FIT_PROGRAM_TEMPLATE = """
import numpy as np
import emlib
rng = np.random.default_rng(0)
n = {row_count}
x = 4 * rng.normal(size=(5, 2))[rng.integers(5, size=n)] + rng.normal(size=(n, 2))
assert emlib.fit(emlib.GaussianMixture(x, 5)).converged
"""
PRINT_STATUS_STATEMENT = "print(open('/proc/self/status').read())"


def benchmark_latency():
    sweep_column = f"`sweep`, {SWEEP_START_COUNT} starts × {SWEEP_STEP_COUNT} steps"
    print_header("Latency of each model", "model and data", "`fit(model)`", sweep_column)
    rng = np.random.default_rng(4)
    argument_factories = {
        emlib.TwoCoins: lambda n: (rng.binomial(20, rng.choice([0.3, 0.6], n)), 20),
        emlib.ThreeCoins: lambda n: (rng.integers(2, size=n),),
        emlib.BinomialMixture: lambda n: (simulate_binary_items(n, 10, 3)[0], 1, 3),
        emlib.PoissonMixture: lambda n: (simulate_series(n, 3, False)[0], 3),
        emlib.GaussianMixture: lambda n: (simulate_clusters(n, 3, 3, seed=9)[0], 3),
        emlib.MissingNormal: lambda n: (simulate_missing_values(n, 6),),
        emlib.PoissonHMM: lambda n: (simulate_series(n, 3, False)[0], 3),
        emlib.CoinHMM: lambda n: (simulate_series(n, 2, True)[0], 2),
    }
    for model_class, create_arguments in argument_factories.items():
        for row_count in (300, 100_000):
            create_model = partial(model_class, *create_arguments(row_count))
            _print_latency(f"{model_class.__name__}, {row_count:,} rows", create_model, rng)


def _sample_starts(model, rng, start_count):
    with np.errstate(all="ignore"):
        return model.sample_starts(rng, start_count)


def _print_latency(workload, create_model, rng):
    starts = _sample_starts(create_model(), rng, SWEEP_START_COUNT)

    def run_fit():
        return emlib.fit(create_model())

    def run_sweep():
        return emlib.sweep(create_model(), starts, max_iter=SWEEP_STEP_COUNT, tol=0)

    fit_timing = time_function(run_fit, LATENCY_BUDGET_SECONDS)
    sweep_timing = time_function(run_sweep, LATENCY_BUDGET_SECONDS)
    print_row(workload, format_duration(fit_timing.seconds), format_duration(sweep_timing.seconds))


def benchmark_peak_memory():
    print_header("Time and peak memory of a new process (Linux)", "workload", "time", "memory")
    _print_process_usage("`import numpy`", "import numpy")
    _print_process_usage("`import emlib`", "import emlib")
    for grid_size in (201, 636):
        program = SWEEP_PROGRAM_TEMPLATE.format(grid_size=grid_size)
        _print_process_usage(f"`sweep`, {grid_size} × {grid_size} starts", program)
    for row_count in (250_000, 500_000, 1_000_000):
        program = FIT_PROGRAM_TEMPLATE.format(row_count=row_count)
        _print_process_usage(f"`fit`, no start, {row_count:,} × 2, k = 5", program)


def _print_process_usage(workload, program):
    command = [sys.executable, "-c", f"{program}\n{PRINT_STATUS_STATEMENT}"]
    seconds, process = time_function(
        lambda: subprocess.run(command, capture_output=True, check=True, text=True)
    )
    peak_memory_mb = parse_peak_memory_mb(process.stdout)
    print_row(workload, format_duration(seconds), f"{peak_memory_mb:.0f} MB")

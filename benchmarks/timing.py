"""Time function calls with a fixed number of BLAS threads."""

import statistics
import time
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

MAX_REPEAT_COUNT = 300
MAX_ROUND_COUNT = 11
ROUND_SECONDS = 0.1  # for each side
THREAD_IDLE_SECONDS = 0.3  # BLAS threads busy-wait for up to this long after the previous call


class Timing(NamedTuple):
    seconds: float  # the median over the repeats
    result: Any  # of the last call


def time_function(function, budget_seconds=2.0, thread_count=1):
    """Call `function` at least once, and repeat until the calls have taken `budget_seconds`."""
    durations = []
    with threadpool_limits(thread_count):
        for _ in range(MAX_REPEAT_COUNT):
            start_time = time.perf_counter()
            result = function()
            durations.append(time.perf_counter() - start_time)
            if sum(durations) >= budget_seconds:
                break
    if thread_count > 1:
        time.sleep(THREAD_IDLE_SECONDS)
    return Timing(statistics.median(durations), result)


def time_against_peer(run_emlib, run_peer, budget_seconds=2.0):
    """Return the Timing of each function.

    emlib gets one thread, as on Binder. The peer gets the faster of one thread and two. They take
    turns, so that a change in the machine's speed affects both. The result is from the round with
    the median ratio.
    """
    rounds = []
    deadline = time.perf_counter() + 3 * budget_seconds
    while len(rounds) < MAX_ROUND_COUNT and time.perf_counter() < deadline:
        emlib_timing = time_function(run_emlib, ROUND_SECONDS)
        one_thread = time_function(run_peer, ROUND_SECONDS)
        two_threads = time_function(run_peer, ROUND_SECONDS, thread_count=2)
        rounds.append((emlib_timing, one_thread, two_threads))
    _, *peer_columns = zip(*rounds)
    peer_timings = min(
        peer_columns, key=lambda column: statistics.median(t.seconds for t in column)
    )
    pairs = [(timings[0], peer_timing) for timings, peer_timing in zip(rounds, peer_timings)]
    pairs.sort(key=lambda pair: pair[1].seconds / pair[0].seconds)
    return pairs[(len(pairs) - 1) // 2]

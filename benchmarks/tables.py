"""Print benchmark results as Markdown tables."""

COMPARISON_COLUMNS = ("workload", "emlib", "peer", "speedup", "goal")
SLOWDOWN_COLUMNS = ("workload", "emlib", "peer", "slowdown", "goal")
MISSED_GOAL_SUFFIX = ", **missed**"


def print_header(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_speedup(workload, emlib_seconds, peer_seconds, min_speedup=None):
    speedup = peer_seconds / emlib_seconds
    goal = ""
    if min_speedup is not None:
        goal = f"{min_speedup}×"
        if speedup < min_speedup:
            goal += MISSED_GOAL_SUFFIX
    _print_comparison(workload, emlib_seconds, peer_seconds, speedup, goal)


def print_slowdown(workload, emlib_seconds, peer_seconds, max_slowdown):
    slowdown = emlib_seconds / peer_seconds
    goal = f"at most {max_slowdown}×"
    if slowdown > max_slowdown:
        goal += MISSED_GOAL_SUFFIX
    _print_comparison(workload, emlib_seconds, peer_seconds, slowdown, goal)


def format_duration(seconds):
    decimals = 0 if seconds >= 0.01 else 1
    return f"{1000 * seconds:,.{decimals}f} ms"


def _print_comparison(workload, emlib_seconds, peer_seconds, ratio, goal):
    decimals = 2 if ratio < 5 else 1
    durations = format_duration(emlib_seconds), format_duration(peer_seconds)
    print_row(workload, *durations, f"{ratio:.{decimals}f}×", goal)

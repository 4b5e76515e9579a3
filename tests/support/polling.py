"""Wait for a state change in another process."""

import time

POLL_INTERVAL_SECONDS = 0.1


def wait_until(condition, description, timeout_seconds=120):
    """Call `condition` until it returns a true value, and return that value."""
    deadline = time.monotonic() + timeout_seconds
    while time.monotonic() < deadline:
        result = condition()
        if result:
            return result
        time.sleep(POLL_INTERVAL_SECONDS)
    raise TimeoutError(f"Timed out after {timeout_seconds} s waiting for {description}.")

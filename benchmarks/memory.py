"""Units and parsing for memory measurements on Linux."""

BYTES_PER_MB = 2**20
BYTES_PER_GB = 2**30


def parse_peak_memory_mb(process_status):
    """Return the peak resident set size from the text of /proc/<pid>/status."""
    kilobytes = int(process_status.split("VmHWM:")[1].split()[0])
    return kilobytes / 1024

"""Time each lesson's Run All, and 30 concurrent kernels: python -m benchmarks.lessons (Linux)"""

import asyncio
import os
import statistics
import subprocess
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil
from nbclient import NotebookClient

from tools.paths import ENGLISH_LESSONS, NOTEBOOK_DIRECTORY
from tools.run_notebooks import is_widget_output

from .memory import BYTES_PER_GB, BYTES_PER_MB, parse_peak_memory_mb
from .tables import print_header, print_row

CONCURRENT_KERNEL_COUNT = 30
KERNEL_STARTUP_TIMEOUT_SECONDS = 300


class LessonRun(NamedTuple):
    seconds: float  # from kernel launch to the last output
    cells: list
    client: NotebookClient  # its kernel is still running

    @property
    def kernel_pid(self):
        return self.client.km.provisioner.pid


async def execute_lesson(path):
    notebook = nbformat.read(path, as_version=4)
    start_time = time.perf_counter()
    client = NotebookClient(
        notebook,
        startup_timeout=KERNEL_STARTUP_TIMEOUT_SECONDS,
        resources={"metadata": {"path": str(NOTEBOOK_DIRECTORY)}},
    )
    await client.async_execute(cleanup_kc=False, stderr=subprocess.DEVNULL)
    return LessonRun(time.perf_counter() - start_time, notebook.cells, client)


async def shut_down_kernel(client):
    client.kc.stop_channels()
    await client.km.shutdown_kernel(now=True)


def get_execution_seconds(cell):
    timestamps = cell.metadata.execution
    start_time = datetime.fromisoformat(timestamps["iopub.status.busy"])
    end_time = datetime.fromisoformat(timestamps["iopub.status.idle"])
    return (end_time - start_time).total_seconds()


def has_widget_output(cell):
    return any(map(is_widget_output, cell.get("outputs", [])))


async def benchmark_each_lesson():
    columns = "lesson", "Run All, with kernel start", "peak memory", "each explorer's first frame"
    print_header("Lessons", *columns)
    for path in ENGLISH_LESSONS:
        run = await execute_lesson(path)
        peak_memory_mb = parse_peak_memory_mb(Path(f"/proc/{run.kernel_pid}/status").read_text())
        await shut_down_kernel(run.client)
        explorer_cells = filter(has_widget_output, run.cells)
        explorer_times = ", ".join(f"{get_execution_seconds(cell):.2f}" for cell in explorer_cells)
        print_row(
            path.name[:2], f"{run.seconds:.1f} s", f"{peak_memory_mb:.0f} MB", f"{explorer_times} s"
        )


async def benchmark_concurrent_kernels(kernel_count=CONCURRENT_KERNEL_COUNT):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as binder/start does
    columns = "median time", "maximum time", "memory per kernel", "total memory"
    print_header(f"{kernel_count} kernels run lesson 01 concurrently", *columns)
    runs = await asyncio.gather(*(execute_lesson(ENGLISH_LESSONS[1]) for _ in range(kernel_count)))
    durations = [run.seconds for run in runs]
    memory_infos = [psutil.Process(run.kernel_pid).memory_full_info() for run in runs]
    max_rss_mb = max(info.rss for info in memory_infos) / BYTES_PER_MB
    total_pss_gb = sum(info.pss for info in memory_infos) / BYTES_PER_GB
    print_row(
        f"{statistics.median(durations):.0f} s",
        f"{max(durations):.0f} s",
        f"{max_rss_mb:.0f} MB",
        f"{total_pss_gb:.1f} GB",
    )
    await asyncio.gather(*(shut_down_kernel(run.client) for run in runs))


async def main():
    await benchmark_each_lesson()
    await benchmark_concurrent_kernels()


if __name__ == "__main__":
    asyncio.run(main())

"""Settings for every test, including the notebook cells that nbval runs."""

import gc
import os

import pytest
from threadpoolctl import threadpool_limits

os.environ["EMLIB_PROGRESS"] = "0"  # a slow machine's progress line would differ from saved output

# One thread for each process, since xdist workers and kernels already use every core. Subprocesses
# read the variables. pytest has loaded NumPy here already, to resolve `filterwarnings`.
for variable in ("OPENBLAS", "OMP", "MKL"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
threadpool_limits(1)


def pytest_itemcollected(item):
    """Send all the cells of a notebook to one xdist worker, since they share a kernel."""
    if item.path.suffix == ".ipynb":
        notebook_id = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(notebook_id))


def pytest_collection_finish():
    """Exclude the imported modules and the collected tests from every later garbage collection."""
    gc.freeze()

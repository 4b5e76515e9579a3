"""Run a Jupyter server on a temporary copy of the lessons, for the tests and the benchmarks."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import nbformat

from tests.support.polling import wait_until
from tools import published_data
from tools.paths import CHINESE_LESSONS, ENGLISH_LESSONS, NOTEBOOK_DIRECTORY, ROOT

SINGLE_THREAD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}  # as `make lab` and Binder set
STATE_DIRECTORY_VARIABLES = (
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "IPYTHONDIR",
)
SHUTDOWN_TIMEOUT_SECONDS = 30


class JupyterServer(NamedTuple):
    """`token` and `pid` are None for a server that JupyterHub manages."""

    url: str
    notebook_directory: Path
    app: str = "jupyterlab"
    token: str | None = None
    pid: int | None = None

    def get_notebook_url(self, name):
        route = "lab/tree" if self.app == "jupyterlab" else "notebooks"
        return f"{self.url}{route}/notebooks/{name}?token={self.token}"


@contextlib.contextmanager
def run_jupyter_server(home_directory=None, app="jupyterlab", settings_directory="binder"):
    """Yield a JupyterServer that listens on 127.0.0.1 only, and requires a token.

    Its files persist in `home_directory`, if that is given. `app` is "jupyterlab" or "notebook".
    """
    with tempfile.TemporaryDirectory() as temporary_directory:
        home_directory = home_directory or Path(temporary_directory)
        notebook_directory = home_directory / "root/notebooks"
        _copy_missing_lessons(notebook_directory)
        token = secrets.token_hex(16)
        options = [
            "--no-browser",
            "--ip=127.0.0.1",
            f"--port={find_free_port()}",
            f"--IdentityProvider.token={token}",
            "--JupyterNotebookApp.expose_app_in_browser=True",
            *get_jupyterlab_options(settings_directory),
        ]
        state_directories = {name: str(home_directory / name) for name in STATE_DIRECTORY_VARIABLES}
        with open(home_directory / "log", "w") as log_file:
            process = subprocess.Popen(
                [sys.executable, "-m", app, *options],
                cwd=home_directory / "root",
                env=SINGLE_THREAD_ENVIRONMENT | os.environ | state_directories,
                stdout=log_file,
                stderr=log_file,
            )
        try:
            url = _wait_for_server_url(home_directory)
            yield JupyterServer(url, notebook_directory, app, token, process.pid)
        finally:
            process.terminate()
            process.wait(SHUTDOWN_TIMEOUT_SECONDS)


def get_jupyterlab_options(settings_directory="binder"):
    """Return options that expose `window.jupyterapp` and disable JupyterLab's network requests."""
    return [
        "--allow-root",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        f"--LabApp.app_settings_dir={ROOT / settings_directory}",
    ]


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _copy_missing_lessons(notebook_directory):
    (notebook_directory / "zh").mkdir(parents=True, exist_ok=True)
    for lesson_path in ENGLISH_LESSONS + CHINESE_LESSONS:
        copy_path = notebook_directory / lesson_path.relative_to(NOTEBOOK_DIRECTORY)
        if not copy_path.exists():
            nbformat.write(published_data.read_lesson(lesson_path), copy_path)


def _wait_for_server_url(home_directory):
    log_path = home_directory / "log"

    def read_url():
        if "is running at" not in log_path.read_text():
            return None
        for info_path in (home_directory / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json"):
            with contextlib.suppress(json.JSONDecodeError):  # the file is still being written
                return json.loads(info_path.read_text())["url"]
        return None

    try:
        return wait_until(read_url, "the Jupyter server to start")
    except TimeoutError as error:
        error.add_note(log_path.read_text())
        raise

"""Run JupyterHub on 127.0.0.1, with the course's settings and one server process per user."""

import contextlib
import os
import secrets
import subprocess
import sys
from pathlib import Path

import psutil

from tests.support.jupyter_server import (
    SHUTDOWN_TIMEOUT_SECONDS,
    JupyterServer,
    find_free_port,
    get_jupyterlab_options,
)
from tests.support.jupyterlab import VIEWPORT, JupyterLabDriver
from tests.support.polling import wait_until
from tools.paths import ROOT

PAGE_TIMEOUT_MS = 120_000
LOG_TAIL_LENGTH = 6000

# `binder/start` wraps the server's command, as it does in the image. This configuration does not
# isolate users' files from each other, so it must not be used in production.
CONFIG_TEMPLATE = """
load_subconfig({course_config_path!r})
c.JupyterHub.bind_url = "http://127.0.0.1:{public_port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_api_port}"
c.JupyterHub.authenticator_class = "shared-password"
c.SharedPasswordAuthenticator.user_password = {password!r}
c.Authenticator.allowed_users = {usernames!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {home_directory_template!r}
c.Spawner.ip = "127.0.0.1"
c.Spawner.environment = {{"REPO_DIR": {repository_directory!r}}}
c.Spawner.cmd = [{start_script_path!r}, *c.Spawner.cmd]
c.Spawner.args = {server_options!r}
"""


@contextlib.contextmanager
def run_jupyterhub(working_directory, usernames):
    """Yield a JupyterHubDriver. The log and the users' files stay in `working_directory`."""
    password = secrets.token_hex(16)
    public_port, hub_port, proxy_api_port = _find_distinct_free_ports(3)
    config = CONFIG_TEMPLATE.format(
        course_config_path=str(ROOT / "binder/hub.py"),
        public_port=public_port,
        hub_port=hub_port,
        proxy_api_port=proxy_api_port,
        password=password,
        usernames=set(usernames),
        home_directory_template=str(working_directory / "home/{username}"),
        repository_directory=str(ROOT),
        start_script_path=str(ROOT / "binder/start"),
        server_options=get_jupyterlab_options(),
    )
    config_path = working_directory / "jupyterhub_config.py"
    config_path.touch(0o600)
    config_path.write_text(config, encoding="utf-8")

    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    log_path = working_directory / "log"
    with open(log_path, "w") as log_file:
        process = psutil.Popen(
            [sys.executable, "-m", "jupyterhub"],
            cwd=working_directory,
            env=os.environ | {"PATH": search_path},
            stdout=log_file,
            stderr=subprocess.STDOUT,
        )

    def has_started():
        if process.poll() is not None:
            raise RuntimeError(f"JupyterHub exited with status {process.returncode} on startup.")
        return "is now running at" in log_path.read_text()

    try:
        wait_until(has_started, "JupyterHub to start")
        yield JupyterHubDriver(
            f"http://127.0.0.1:{public_port}/", password, working_directory, process
        )
    except Exception as error:
        error.add_note(log_path.read_text()[-LOG_TAIL_LENGTH:])
        raise
    finally:
        _terminate_process_tree(process)


def _find_distinct_free_ports(count):
    ports = set()
    while len(ports) < count:
        ports.add(find_free_port())
    return list(ports)


def _terminate_process_tree(hub_process):
    """The proxy, servers and kernels are session leaders, and would outlive an unresponsive hub."""
    if hub_process.poll() is not None:
        return
    processes = [hub_process, *hub_process.children(recursive=True)]
    hub_process.terminate()
    with contextlib.suppress(psutil.TimeoutExpired):
        hub_process.wait(SHUTDOWN_TIMEOUT_SECONDS)
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


class JupyterHubDriver:
    def __init__(self, url, password, working_directory, process):
        self.url = url
        self.password = password
        self.working_directory = working_directory
        self.process = process

    def get_notebook_directory(self, username):
        return self.working_directory / "home" / username / "notebooks"

    def log_in(self, browser, username):
        """Return a JupyterLabDriver in a new browser context. The server may still be starting."""
        page = browser.new_context(viewport=VIEWPORT).new_page()
        page.set_default_timeout(PAGE_TIMEOUT_MS)
        page.goto(self.url)
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(self.password)
        page.locator("#login_submit").click()
        server = JupyterServer(f"{self.url}user/{username}/", self.get_notebook_directory(username))
        return JupyterLabDriver(page, server)

    def get_listening_addresses(self):
        """Return the IP addresses on which the hub and its descendant processes listen."""
        addresses = set()
        for process in (self.process, *self.process.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                for connection in process.net_connections():
                    if connection.status == psutil.CONN_LISTEN:
                        addresses.add(connection.laddr.ip)
        return addresses

"""A minimal WebDriver BiDi client, because Playwright cannot drive an unpatched Firefox."""

import contextlib
import itertools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import websocket

from tests.support.jupyter_server import SHUTDOWN_TIMEOUT_SECONDS
from tests.support.jupyterlab import VIEWPORT
from tests.support.polling import wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
RESPONSE_TIMEOUT_SECONDS = 90
DRAG_DURATION_MS = 200


@contextlib.contextmanager
def open_firefox():
    """Yield a FirefoxTab in a headless browser with a temporary profile."""
    with tempfile.TemporaryDirectory() as profile_directory:
        process = subprocess.Popen(
            [FIREFOX, "--headless", "--remote-debugging-port=0", "--profile", profile_directory],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            port = wait_until(lambda: _read_webdriver_port(profile_directory), "Firefox to start")
            connection = websocket.create_connection(
                f"ws://127.0.0.1:{port}/session",
                timeout=RESPONSE_TIMEOUT_SECONDS,
                suppress_origin=True,
            )
            yield FirefoxTab(connection)
        finally:
            process.terminate()
            process.wait(SHUTDOWN_TIMEOUT_SECONDS)


def _read_webdriver_port(profile_directory):
    """Return None until Firefox has written the port to its profile."""
    info_path = Path(profile_directory, "WebDriverBiDiServer.json")
    if not info_path.exists():
        return None
    return json.loads(info_path.read_text() or "{}").get("ws_port")


class FirefoxTab:
    def __init__(self, connection):
        self._connection = connection
        self._command_ids = itertools.count()
        self._send_command("session.new", capabilities={})
        self._context = self._send_command("browsingContext.create", type="tab")["context"]
        self._send_command("browsingContext.setViewport", context=self._context, viewport=VIEWPORT)

    def open_url(self, url):
        self._send_command(
            "browsingContext.navigate", context=self._context, url=url, wait="complete"
        )

    def evaluate(self, expression):
        """Return the value of a JavaScript `expression`, serialized as JSON; None if it throws."""
        response = self._send_command(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self._context},
            awaitPromise=True,
        )
        return json.loads(response.get("result", {}).get("value", "null"))

    def drag_mouse(self, start, end):
        """Drag between two (x, y) points of the viewport."""
        actions = [
            {"type": "pointerMove", "x": round(start[0]), "y": round(start[1])},
            {"type": "pointerDown", "button": 0},
            {
                "type": "pointerMove",
                "x": round(end[0]),
                "y": round(end[1]),
                "duration": DRAG_DURATION_MS,
            },
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self._send_command("input.performActions", context=self._context, actions=[mouse])

    def _send_command(self, method, **params):
        command = {"id": next(self._command_ids), "method": method, "params": params}
        self._connection.send(json.dumps(command))
        response = json.loads(self._connection.recv())
        if response["type"] != "success":
            raise RuntimeError(f"WebDriver command {method} failed: {response}")
        return response["result"]

"""A TCP proxy on loopback that adds a fixed latency, for the tests and the benchmarks."""

import contextlib
import queue
import socket
import socketserver
import threading
import time
from urllib.parse import urlsplit

BUFFER_SIZE = 65_536


@contextlib.contextmanager
def run_latency_proxy(url, round_trip_seconds):
    """Yield a URL that forwards to the local port of `url`, with `round_trip_seconds` added."""
    upstream_address = ("127.0.0.1", urlsplit(url).port)
    delay_seconds = round_trip_seconds / 2

    class ForwardingHandler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(upstream_address) as upstream:
                _start_thread(_forward_with_delay, self.request, upstream, delay_seconds)
                _forward_with_delay(upstream, self.request, delay_seconds)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), ForwardingHandler) as proxy:
        proxy.daemon_threads = True
        proxy.block_on_close = False
        _start_thread(proxy.serve_forever)
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}/"
        finally:
            proxy.shutdown()


def _forward_with_delay(source, destination, delay_seconds):
    """Copy from one socket to the other until `source` closes."""
    chunks = queue.SimpleQueue()
    destination.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    sender = _start_thread(_send_chunks, chunks, destination)
    with contextlib.suppress(OSError):
        for data in iter(lambda: source.recv(BUFFER_SIZE), b""):
            chunks.put((time.monotonic() + delay_seconds, data))
    chunks.put(None)
    sender.join()


def _send_chunks(chunks, destination):
    """Send each (send time, data) pair in the queue `chunks` at its time. None ends the queue."""
    with contextlib.suppress(OSError):
        for send_time, data in iter(chunks.get, None):
            time.sleep(max(0, send_time - time.monotonic()))
            destination.sendall(data)
        destination.shutdown(socket.SHUT_WR)


def _start_thread(target, *arguments):
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread

"""Loopback ports that stand for a device or a service."""

import contextlib
import socket
import socketserver
import threading


@contextlib.contextmanager
def serving(server):
    """Has a `socketserver` server answer in a thread, and closes it afterwards."""
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def closed_port():
    """Bound but not listening: it refuses connections, and nothing else can take it."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


class Listener(socketserver.TCPServer):
    """Counts its callers and hangs up on each."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.port = self.server_address[1]
        self.calls = 0

    def verify_request(self, request, client_address):
        self.calls += 1
        return False

"""Stand-ins for show software, on loopback."""

import socketserver
from contextlib import contextmanager, suppress
from threading import Thread

from studio.sdk.outputs import Cue
from studio.sdk.plugin import plugin_from_url

AWKWARD = 'a/b "c" {value}&d=\r\nX: 挥手'


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True


@contextmanager
def tcp_server(talk, port=0):
    """`talk` is a request handler, or a function that is given each connection. Gives the port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                talk(self.request)

    with _Server(("127.0.0.1", port), talk if isinstance(talk, type) else Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@contextmanager
def opened(url):
    """Gives the connection, and a function that sends one of its messages."""
    output = plugin_from_url("output", url)
    connection = output.open()

    def send(message=None, cue=None, values=None, **more):
        fields = {"label": "wave", "similarity": 0.75} | (cue or {})
        return connection.send(Cue(**fields, message=message and output.message(message, values or more)))

    try:
        yield connection, send
    finally:
        connection.close()

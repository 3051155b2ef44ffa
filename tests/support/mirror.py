"""Real wheels on a loopback index that, like many mirrors, gives no upload dates or sizes."""

import functools
import http.server
import os
import threading
from contextlib import contextmanager, suppress


def only_index(url):
    """uv's settings for one index and nothing else."""
    cleared = {name: "" for name in os.environ if name.startswith("UV_") and ("INDEX" in name or "LINKS" in name)}
    return {**cleared, "UV_NO_CONFIG": "1", "UV_DEFAULT_INDEX": url}


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        self.server.asked.append(self.path)

    def copyfile(self, source, target):
        with suppress(ConnectionError):
            if self.server.fault and "paddlepaddle-" in self.path:
                target.write(source.read(1_000_000))
                if self.server.fault == "stall":
                    self.server.stalled.set()
                    self.rfile.read()  # until the client goes
            else:
                super().copyfile(source, target)


@contextmanager
def serving(folder):
    """Set `fault` to "drop" or "stall" to do that to the download of Paddle."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/simple"
        server.asked, server.fault, server.stalled = [], None, threading.Event()
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()

"""Runs a server for the other examples, on this machine's loopback, and asks it for pages."""

import contextlib
import http.client
import os
import socket
import subprocess
import sys
import time


def ask(port, path):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as client:
        client.request("GET", path)
        response = client.getresponse()
        assert (response.status, response.read()) == (200, b"ok"), path


def is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


def serve(command, *paths):
    """The command has {} for the port. gunicorn makes a socket in the home folder."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
    words = command.format(port).split()
    words[0] = os.path.join(os.path.dirname(sys.executable), words[0])
    variables = {**os.environ, "HOME": os.getcwd(), "XDG_RUNTIME_DIR": os.getcwd()}
    with subprocess.Popen(words, env=variables, stdout=sys.stderr) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None
                time.sleep(0.05)
            for path in paths:
                ask(port, path)
            time.sleep(0.2)  # a request ends a little after its response
        finally:
            server.terminate()

"""A real Redis server on loopback, for as long as a test needs it."""

import contextlib
import shutil
import socket
import subprocess
import time

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def redis_server(folder, *options):
    """Gives its port. It also listens at folder/socket."""
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    for _ in range(5):  # another process may take the port first
        port = free_port()
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        command += ["--unixsocket", "socket", *map(str, options)]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                while server.poll() is None and not (folder / "socket").exists():
                    time.sleep(0.01)
                if server.poll() is None:
                    yield port
                    return
            finally:
                server.kill()
    pytest.fail("redis-server did not start")

"""Real database servers on loopback, each started when a module's tests first ask for it."""

import contextlib
import functools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from interpreters import conda_install, made_once
from redis_server import free_port

# PostgreSQL refuses to run as root, and the others need not.
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
LOG = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT}


def conda_program(package, name):
    return made_once(package, lambda prefix: conda_install(prefix, package)) / "bin" / name


def postgresql(folder, start):
    """The system's, since nobody may be unable to reach one in the checkout."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not found[0]:
        pytest.skip("PostgreSQL is not installed")
    programs = Path(found[0]).resolve().parent
    if NOBODY:
        os.chown(folder, NOBODY["user"], NOBODY["group"])
    settings = ["--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
    start(programs / "initdb", *settings, "data", **NOBODY).wait()
    command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-k", "", "-p"]
    return lambda port: start(*command, str(port), **NOBODY), "ready to accept connections"


def mysql(folder, start):
    command = [conda_program("mysql-server", "mysqld"), "--no-defaults", f"--datadir={folder}/data"]
    command += ["--user=root"] * (os.geteuid() == 0) + ["--innodb-flush-method=nosync"]
    start(*command, "--initialize-insecure").wait()
    (folder / "first.sql").write_text("create database test;\n")
    command += [f"--init-file={folder}/first.sql", f"--socket={folder}/socket", "--mysqlx=OFF"]
    command += ["--bind-address=127.0.0.1", "--skip-log-bin"]
    return lambda port: start(*command, f"--port={port}"), "ready for connections"


def mongodb(folder, start):
    command = [conda_program("mongodb", "mongod"), "--dbpath", folder, "--nounixsocket"]
    command += ["--bind_ip", "127.0.0.1", "--replSet", "test", "--port"]
    return lambda port: start(*command, str(port)), "Waiting for connections"


@contextlib.contextmanager
def running(kind):
    """Gives its port."""
    with tempfile.TemporaryDirectory() as name, open(Path(name, "log"), "w") as log:

        def start(*command, **options):
            return subprocess.Popen(command, cwd=name, stdout=log, **LOG, **options)

        serve, ready = kind(Path(name), start)
        for _ in range(5):  # another process may take the port first
            with serve(port := free_port()) as server:
                try:
                    while server.poll() is None and ready not in Path(log.name).read_text():
                        time.sleep(0.05)
                    if server.poll() is None:
                        yield port
                        return
                finally:  # PostgreSQL has processes of its own to end
                    server.send_signal(signal.SIGQUIT if kind is postgresql else signal.SIGKILL)
        pytest.fail(f"{kind.__name__} did not start:\n{Path(log.name).read_text()}")


@pytest.fixture(scope="module")
def port_of():
    kinds = {kind.__name__: kind for kind in (postgresql, mysql, mongodb)}
    with contextlib.ExitStack() as servers:
        yield functools.cache(lambda name: servers.enter_context(running(kinds[name])))

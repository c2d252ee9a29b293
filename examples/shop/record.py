"""Remakes slow.samples and fixed.samples. It needs hotpickle, Django and gunicorn on PATH."""

from __future__ import annotations

import re
import socket
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
FIX = ("Order.objects.all()", 'Order.objects.select_related("customer")')
VISITS = ["orders/", *(f"price/sku{number}/" for number in range(5))] * 100


def record(source: str, folder: Path) -> str:
    """The worker's recording, with this machine's paths replaced."""
    (folder / "shop.py").write_text(source)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serve = ["gunicorn", "--bind", f"fd://{listener.fileno()}", "shop:application"]
        command = ["hotpickle", "record", "-o", "run", "--", *serve]
        with subprocess.Popen(command, cwd=folder, pass_fds=[listener.fileno()]) as server:
            for visit in VISITS:
                urllib.request.urlopen(
                    f"http://127.0.0.1:{listener.getsockname()[1]}/{visit}"
                ).read()
            server.terminate()
    (text,) = (t for t in map(Path.read_text, folder.glob("run/*.samples")) if "GET /" in t)
    text = text.replace(str(folder), "/srv/shop")
    return re.sub("|".join(map(re.escape, (sys.prefix, sys.base_prefix))), "/opt/python", text)


if __name__ == "__main__":
    slow = (HERE / "shop.py").read_text()
    for name, source in ("slow", slow), ("fixed", slow.replace(*FIX)):
        with tempfile.TemporaryDirectory() as folder:
            (HERE / f"{name}.samples").write_text(record(source, Path(folder).resolve()))

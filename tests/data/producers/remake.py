"""Records shop.py with the real profilers, which must be installed: remake.py [NAME...]

    pip install pyinstrument line_profiler scalene py-spy viztracer yappi pyprof2calltree pprofile
    pip install ddtrace pyroscope-io    # the agents upload to a server that this script runs

Paths of this machine are replaced, and the viewer is cut out of pyinstrument's page.
"""

import gzip
import http.server
import marshal
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
YAPPI = "import shop, yappi; yappi.start(True); shop.serve(20, 60); s = yappi.get_func_stats(); "
DATADOG = """
from ddtrace.profiling import Profiler
import shop
profiler = Profiler()
profiler.start()
shop.serve(1000, 60)
profiler.stop()
"""
DATADOG_ROUTES = """
from ddtrace.profiling import Profiler
from ddtrace.trace import tracer
import shop
profiler = Profiler()
profiler.start()
for route in ["GET /cart", "GET /prices"] * 20:
    with tracer.trace("request", resource=route, span_type="web"):
        shop.serve(50, 100 if route == "GET /cart" else 0)
profiler.stop()
"""
PYROSCOPE = """
import os, pyroscope, shop
pyroscope.configure(application_name="shop", server_address=os.environ["SERVER"])
for route in "/cart", "/prices":
    with pyroscope.tag_wrapper({"route": route}):
        shop.serve(500, 100 if route == "/cart" else 0)
pyroscope.shutdown()
"""
SHOW = "pyinstrument --load pyinstrument.pyisession"
COMMANDS = {
    "pyinstrument.pyisession": "pyinstrument -i 0.005 -r pyisession -o $OUT shop.py 300 60",
    "pyinstrument.json": f"{SHOW} -r json -o $OUT",
    "pyinstrument.html": f"{SHOW} -r html -o $OUT",
    "pyinstrument.speedscope.json": f"{SHOW} -r speedscope -o $OUT",
    "pyinstrument.txt": f"{SHOW} --unicode > $OUT",
    "pyinstrument-all.txt": f"{SHOW} --no-unicode --color --show-all > $OUT",
    "pyinstrument-flat.txt": f"{SHOW} -p flat=True > $OUT",
    "viztracer.json": "viztracer --quiet -o $OUT shop.py 1 3",
    "py-spy.trace.json": "py-spy record -f chrometrace -o $OUT -- python shop.py 300 60",
    "py-spy-top.txt": "script -qc 'stty cols 100 rows 24; py-spy top -- python shop.py 2500 60' "
    "/dev/null > $OUT",
    "yappi.txt": f"python -c '{YAPPI}s.print_all()' > $OUT",
    "yappi.callgrind": f'python -c \'{YAPPI}s.save("yappi.callgrind", "callgrind")\'',
    "cprofile.prof": "python -m cProfile -o $OUT shop.py 20 60",
    "pyprof2calltree.callgrind": "pyprof2calltree -i cprofile.prof -o $OUT",
    "pprofile.callgrind": "pprofile --format callgrind -o $OUT shop.py 2 60",
    "scalene.json": "scalene run --cpu-only -o $OUT shop.py --- 2000 60",
    "line_profiler.lprof": "kernprof -l -p shop.py -o $OUT shop.py 20 60",
    "line_profiler.txt": "python -m line_profiler line_profiler.lprof > $OUT",
    "datadog.pprof": 'python -c "$DATADOG" && zstd -dc dd.*.pprof > $OUT',
    "datadog-routes.pprof": 'rm -f dd.*; DD_PROFILING_MEMORY_ENABLED=0 python -c "$DATADOG_ROUTES" '
    "&& zstd -dc dd.*.pprof > $OUT",
    "pyroscope.pprof": 'python -c "$PYROSCOPE"',
}


class Receiver(http.server.BaseHTTPRequestHandler):
    """Pyroscope's agent sends a gzipped request, inside which is the gzipped profile."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if "push" in self.path.lower():
            Path("pyroscope.pprof").write_bytes(profile_in(gzip.decompress(body)))
        self.send_response(200)
        self.end_headers()


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def fields(data):
    """The number, the payload and the whole encoding of each."""
    at = 0
    while at < len(data):
        start = at
        tag, at = varint(data, at)
        value, payload = varint(data, at)
        at = payload + (value if tag & 7 == 2 else 0)
        yield tag >> 3, data[payload:at], data[start:at]


def profile_in(request):
    for number in 1, 2, 1:  # a series, its sample, and that one's profile
        request = next(payload for found, payload, _ in fields(request) if found == number)
    return zlib.decompress(request, 31) if request[:2] == b"\x1f\x8b" else request


def portable(data):
    for here, there in (
        (os.getcwd(), "/srv/app"),
        (sys.prefix, "/srv/env"),
        (sys.base_prefix, "/usr"),
    ):
        data = data.replace(here.encode(), there.encode())
    return data


def clean(name, data):
    if name.endswith(".pprof"):
        parts = []
        for number, payload, whole in fields(data):
            text = portable(payload)
            size = bytes(
                [len(text)] if len(text) < 128 else [len(text) & 127 | 128, len(text) >> 7]
            )
            parts.append(b"\x32" + size + text if number == 6 else whole)
        return gzip.compress(b"".join(parts), mtime=0)
    if name.endswith(".html"):
        viewer = rb"(var pyinstrumentHTMLRenderer).*</style>"
        data = re.sub(viewer, rb"\1</script>", data, flags=re.DOTALL)
    if name == "viztracer.json":  # it ends with the source of every file
        data = data[: data.index(b', "file_info"')] + b"}"
    if name.endswith((".prof", ".lprof")):
        return gzip.compress(rename_in_binary(name, data), mtime=0)
    return gzip.compress(portable(data), mtime=0) if len(data) > 8000 else portable(data)


def rename_in_binary(name, data):

    def renamed(key):
        return portable(key[0].encode()).decode(), *key[1:]

    if name.endswith(".prof"):
        rows = marshal.loads(data).items()
        return marshal.dumps(
            {renamed(k): (*row[:4], {renamed(c): v for c, v in row[4].items()}) for k, row in rows}
        )
    stats = pickle.loads(data)
    stats.timings = {renamed(key): lines for key, lines in stats.timings.items()}
    return pickle.dumps(stats)


def main(names):
    server = http.server.HTTPServer(("127.0.0.1", 0), Receiver)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "DATADOG": DATADOG,
        "DATADOG_ROUTES": DATADOG_ROUTES,
        "PYROSCOPE": PYROSCOPE,
        "SERVER": address,
        "DD_PROFILING_OUTPUT_PPROF": "dd",
        "DD_TRACE_AGENT_URL": address,
        "DD_INSTRUMENTATION_TELEMETRY_ENABLED": "0",
        "DD_REMOTE_CONFIGURATION_ENABLED": "0",
        "DD_CRASHTRACKING_ENABLED": "0",
    }
    with tempfile.TemporaryDirectory() as folder:
        deep = Path(
            folder, "services", "storefront"
        )  # so that a cut path keeps nothing of `folder`
        deep.mkdir(parents=True)
        os.chdir(deep)
        shutil.copy(HERE / "shop.py", ".")
        for name in names or COMMANDS:
            subprocess.run(COMMANDS[name], shell=True, env={**environment, "OUT": name})
            data = clean(name, Path(name).read_bytes())
            for old in HERE.glob(f"{name}*"):
                old.unlink()
            (HERE / (name + ".gz" * data.startswith(b"\x1f\x8b"))).write_bytes(data)


if __name__ == "__main__":
    main(sys.argv[1:])

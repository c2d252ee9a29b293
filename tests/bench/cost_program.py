"""Runs a block of a case for each line `CASE CALLS` of its input: cost_program.py TOOL

It answers with the block's CPU and wall time, and how much the tool has traced so far. Nothing is
exported: both SDKs hand their spans to a class here, which counts and drops them.
"""

import ctypes
import functools
import os
import sys
import threading
import time

import cost_cases

traced = 0


def count(spans):
    global traced
    traced += spans


def start_opentelemetry():
    from opentelemetry import trace
    from opentelemetry.instrumentation.django import DjangoInstrumentor
    from opentelemetry.instrumentation.flask import FlaskInstrumentor
    from opentelemetry.instrumentation.sqlite3 import SQLite3Instrumentor
    from opentelemetry.instrumentation.starlette import StarletteInstrumentor
    from opentelemetry.sdk.trace import TracerProvider, export

    class Nowhere(export.SpanExporter):
        def export(self, spans):
            count(len(spans))
            return export.SpanExportResult.SUCCESS

    provider = TracerProvider()
    provider.add_span_processor(export.BatchSpanProcessor(Nowhere()))
    trace.set_tracer_provider(provider)
    for library in (
        DjangoInstrumentor,
        SQLite3Instrumentor,
        FlaskInstrumentor,
        StarletteInstrumentor,
    ):
        library().instrument()
    return provider.force_flush


def start_sentry():
    import sentry_sdk.transport

    class Nowhere(sentry_sdk.transport.Transport):
        def capture_envelope(self, envelope):
            count(len(envelope.items))

    sentry_sdk.init(dsn="", spotlight=False, transport=Nowhere(), traces_sample_rate=1.0)
    return sentry_sdk.flush


def cpu_clocks(with_parent):
    clocks, parents = [time.CLOCK_PROCESS_CPUTIME_ID], ctypes.c_int()
    if with_parent:
        assert not ctypes.CDLL(None).clock_getcpuclockid(os.getppid(), ctypes.byref(parents))
        clocks.append(parents.value)
    return clocks


def main(tool):
    flush = {"opentelemetry": start_opentelemetry, "sentry": start_sentry}.get(tool, lambda: int)()
    if tool == "an idle thread":
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    clocks = cpu_clocks(with_parent=tool == "parent")
    # Cores differ in speed from moment to moment. This leaves a tool's own threads free.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    loop_of = functools.cache(lambda case: getattr(cost_cases, case)())
    for line in sys.stdin:
        case, calls = line.split()
        loop = loop_of(case)
        cpu, wall = sum(map(time.clock_gettime, clocks)), time.perf_counter()
        loop(int(calls))
        flush()  # or an SDK's thread would do this block's work in another's turn
        wall, cpu = time.perf_counter() - wall, sum(map(time.clock_gettime, clocks)) - cpu
        print(cpu, wall, traced, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])

"""Really loads a pickle, and times it and its alternatives. Runs only in the measuring child.

It sends each record at once, so that a crash can be placed:

    stage        what begins
    python       the Python whose environment is in use
    timing       operation, median, low and high seconds, runs
    alternative  id, operation, description, median, low and high ratio, seconds, bytes
    failure      something that could not be measured
    profile      a marshalled stats dictionary
"""

from __future__ import annotations

import array
import copy
import cProfile
import gc
import importlib
import io
import marshal
import pickle
import resource
import statistics
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from hotpickle_environment import adopt
from hotpickle_records import Records

Action = Callable[[], Any]

SAMPLE_SECONDS = 0.002  # quicker actions are repeated to fill a sample
COMPARISON_SECONDS = 2.0
FEWEST_RUNS, MOST_RUNS = 3, 9
LONG_LIST = 64


def waits() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


def sample(action: Action) -> float:
    """Seconds per call, without freeing the result, and without time lost to other processes."""
    gc.collect()
    spent, calls = 0.0, 0
    waits_before, cpu_before, began = waits(), time.process_time(), time.perf_counter()
    while spent < SAMPLE_SECONDS:
        start = time.perf_counter()
        result = action()
        spent += time.perf_counter() - start
        calls += 1
        del result
    running = (time.process_time() - cpu_before) / (time.perf_counter() - began)
    # An action that sleeps or reads files is meant to be off the processor.
    return spent / calls * (running if waits() == waits_before and 0 < running < 1 else 1)


def in_turn(*actions: Action) -> list[list[float]]:
    """Taking turns lets each pair of samples share whatever else the machine was doing."""
    rounds: list[list[float]] = []
    deadline = time.monotonic() + COMPARISON_SECONDS
    while len(rounds) < FEWEST_RUNS or (len(rounds) < MOST_RUNS and time.monotonic() < deadline):
        rounds.append([sample(action) for action in actions])
    return rounds


def spread(values: list[float]) -> tuple[float, float, float]:
    """The median, and the range of the middle half."""
    ordered, quarter = sorted(values), len(values) // 4
    return statistics.median(values), ordered[quarter], ordered[-1 - quarter]


def without_collector(action: Action) -> Any:
    gc.disable()
    try:
        result = action()
    finally:
        gc.enable()
    gc.collect()  # the work that was only put off
    return result


def load_appended(data: bytes, count: int, shared_memo: bool, encoding: str) -> list[Any]:
    file = io.BytesIO(data)
    shared = pickle.Unpickler(file, encoding=encoding)
    return [
        shared.load() if shared_memo else pickle.load(file, encoding=encoding) for _ in range(count)
    ]


def written(write: Callable[[io.BytesIO], object]) -> bytes:
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def library_codec(container: str, data: bytes) -> tuple[Action, Callable[[Any], bytes]]:
    """How to load and dump a file that only its own library can read."""
    if container == "joblib":
        joblib = importlib.import_module("joblib")
        return lambda: joblib.load(io.BytesIO(data)), lambda v: written(partial(joblib.dump, v))
    if container == "npy":
        numpy = importlib.import_module("numpy")
        return (
            lambda: numpy.load(io.BytesIO(data), allow_pickle=True, encoding="latin1"),
            lambda value: written(lambda file: numpy.save(file, value)),
        )
    torch = importlib.import_module("torch")
    return (
        lambda: torch.load(io.BytesIO(data), map_location="cpu", weights_only=False),
        lambda value: written(partial(torch.save, value)),
    )


def as_array(items: list[Any]) -> array.array[Any] | None:
    """The narrowest array that gives the same list back."""
    types = set(map(type, items))
    for code in "d" if types == {float} else "BbHhIiqQ" if types == {int} else "":
        try:
            return array.array(code, items)
        except OverflowError:
            continue
    return None


def with_arrays(value: object) -> tuple[Any, list[tuple[list[Any], array.array[Any]]]]:
    """A copy with arrays for its long lists of numbers, and each such list with its array."""
    packed: dict[int, tuple[list[Any], array.array[Any]]] = {}

    class Extractor(pickle.Pickler):
        def persistent_id(self, item: Any) -> int | None:
            if type(item) is list and len(item) >= LONG_LIST and id(item) not in packed:
                numbers = as_array(item)
                if numbers is not None:
                    packed[id(item)] = item, numbers
            return id(item) if id(item) in packed else None

    class Inserter(pickle.Unpickler):
        def persistent_load(self, key: int) -> object:
            return packed[key][1]

    data = written(lambda file: Extractor(file, pickle.HIGHEST_PROTOCOL).dump(value))
    return Inserter(io.BytesIO(data)).load() if packed else None, list(packed.values())


def describe(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return (
            f"the module {error.name} is missing from {sys.executable}; activate the environment "
            "that has it, give --python, or set PYTHONPATH"
        )
    if isinstance(error, AttributeError) and "'__main__'" in str(error):
        return (
            f"{str(error).split(' on ')[0]}: it was defined in the script that wrote the pickle; "
            "move it to a module that can be imported"
        )
    return f"{type(error).__name__}: {error}"[:500]


class Session:
    def __init__(self, out: Records, seconds: float) -> None:
        self.out = out
        self.deadline = time.monotonic() + seconds
        self.actions: dict[str, Action] = {}
        self.seconds: dict[str, float] = {}

    def say(self, kind: str, *fields: str | float | bytes) -> None:
        self.out.add(kind, *fields)
        self.out.flush()

    @contextmanager
    def optional(self, stage: str) -> Iterator[None]:
        self.say("stage", stage)
        try:
            yield
        except (Exception, SystemExit) as error:  # the pickle's classes can raise anything
            self.say("failure", f"gave up {stage}: {describe(error)}")

    def need(self, seconds: float) -> None:
        if time.monotonic() + seconds > self.deadline:
            raise TimeoutError("too little time is left; raise --timeout")

    def time(self, operation: str, action: Action) -> None:
        runs = [seconds for (seconds,) in in_turn(action)]
        self.actions[operation] = action
        self.seconds[operation] = statistics.median(runs)
        self.say("timing", operation, *spread(runs), len(runs))

    def compare(self, name: str, operation: str, label: str, other: Action, size: int = -1) -> None:
        if operation not in self.actions:
            return
        with self.optional(f"trying {operation} with {label}"):
            self.need(5 * FEWEST_RUNS * self.seconds[operation])
            rounds = in_turn(self.actions[operation], other)
            ratios = spread([before / after for before, after in rounds])
            seconds = self.seconds[operation] / ratios[0]  # comparable even if the load drifted
            self.say("alternative", name, operation, label, *ratios, seconds, size)

    def profile(self) -> None:
        self.say("stage", "profiling")
        profiler = cProfile.Profile()
        for action in self.actions.values():
            gc.collect()
            if isinstance(action, partial):  # cProfile misses a builtin that C code calls
                profiler.runcall(action.func, *action.args, **action.keywords)
            else:
                profiler.runcall(action)
        profiler.create_stats()
        self.say("profile", marshal.dumps(profiler.stats))

    def try_form(self, name: str, label: str, dumps: Action, loads: Any = pickle.loads) -> None:
        with self.optional(f"trying {label}"):
            self.need(5 * self.seconds["dumps"])
            data = dumps()
            self.compare(name, "loads", label, partial(loads, data), len(data))
            self.compare(name, "dumps", label, dumps, len(data))

    def try_arrays(self, value: object, dumps: Callable[..., bytes]) -> None:
        self.need(20 * self.seconds["dumps"])
        packed_value, pairs = with_arrays(value)
        if not pairs:
            return
        self.try_form("arrays", "numbers kept in arrays", partial(dumps, packed_value))
        self.try_form(
            "arrays-converted",
            "arrays, converting each time",
            lambda: ([array.array(a.typecode, old) for old, a in pairs], dumps(packed_value))[1],
            lambda data: (pickle.loads(data), [numbers.tolist() for _, numbers in pairs]),
        )

    def try_alternatives(self, value: object, module: Any, current_protocol: int | None) -> None:
        paused = partial(without_collector, self.actions["loads"])
        self.compare("collector-paused", "loads", "garbage collection paused", paused)
        if "dumps" not in self.actions:
            return
        dumps = partial(module.dumps, protocol=pickle.HIGHEST_PROTOCOL)
        self.compare(
            "round-trip", "deepcopy", "a pickle round trip", lambda: pickle.loads(dumps(value))
        )
        if module is pickle:
            with self.optional("packing numbers in arrays"):
                self.try_arrays(value, dumps)
        for protocol in range(pickle.HIGHEST_PROTOCOL, -1, -1):
            if protocol != current_protocol:
                other = partial(module.dumps, value, protocol)
                self.try_form(f"protocol-{protocol}", f"protocol {protocol}", other)


def run(
    out: Records,
    data: bytes,
    seconds: int,
    python: str,
    directory: str,
    container: str,
    pickler: str,
    protocol: int,
    streams: int,
    shares_memo: bool,
    encoding: str,
) -> None:
    """The arguments are those of `struct hp_measure_request`."""
    session = Session(out, seconds)
    session.say("stage", "looking at the environment")
    session.say("python", adopt(python))
    sys.path.append(directory)

    session.say("stage", "loading it")
    try:
        if container == "zip":
            archive = zipfile.ZipFile(io.BytesIO(data))
            data = archive.read(archive.namelist()[0])
            container = "npy" if data.startswith(b"\x93NUMPY") else ""
        module = importlib.import_module(pickler)
        dumps: Callable[[Any], bytes] = partial(module.dumps, protocol=protocol)
        loads: Action = partial(pickle.loads, data, encoding=encoding)
        if container:
            loads, dumps = library_codec(container, data)
        elif streams != 1:
            loads = partial(load_appended, data, streams, shares_memo, encoding)
        value = loads()
        # Or every collection would visit this copy and all that was imported for it.
        gc.collect()
        gc.freeze()
        session.time("loads", loads)
    except MemoryError:
        raise
    except BaseException as error:  # even SystemExit
        raise ValueError(f"loading failed: {describe(error)}") from None

    for operation, action in ("dumps", dumps), ("deepcopy", copy.deepcopy):
        with session.optional(f"timing {operation}"):
            session.time(operation, partial(action, value))
    session.profile()
    session.try_alternatives(value, module, None if container else protocol)
    sys.stdout.flush()

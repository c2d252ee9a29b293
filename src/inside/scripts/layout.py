"""Finds where this interpreter keeps what the sampler reads; see sampler/layout.h.

Each offset is found by searching an object for a value that is known to be in it. An interpreter
that is built in some unforeseen way gives a LookupError, and is then not sampled.
"""

from __future__ import annotations

import _thread
import gc
import sys
from _contextvars import Context, ContextVar
from posix import getpid

import hotpickle_native as native  # type: ignore[import-not-found]
from hotpickle_watch import imported_unseen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable

MINOR = sys.version_info[1]
LIGHT_FRAMES = MINOR >= 11
WORD = tuple.__itemsize__
ABSENT = -1
CALLS, PRECALLS, ITERATES, JUMPS_AHEAD, JUMPS_BACK, JUMPS_TO, ENDS, EXTENDS = (
    1 << bit for bit in range(8)
)
ENDING = (
    "RETURN_VALUE RETURN_CONST RAISE_VARARGS RERAISE JUMP_FORWARD JUMP_ABSOLUTE JUMP_BACKWARD "
    "JUMP_BACKWARD_NO_INTERRUPT"
)

REQUEST: ContextVar[int] = ContextVar("hotpickle_request")


def number_at(address: int, size: int = WORD) -> int:
    data = native.peek(address, size)
    return ABSENT if data is None else int.from_bytes(data, sys.byteorder)


def search(address: int, fits: Callable[[int], bool], size: int = WORD, end: int = 512) -> int:
    for offset in range(0, end, size):
        if fits(number_at(address + offset, size)):
            return offset
    raise LookupError("this interpreter keeps its frames in a way that is not known")


def find(address: int, target: object) -> int:
    """From 3.14, the low bits of a reference in a frame are flags."""
    return search(address, lambda word: word & ~3 == id(target))


def find_number(address: int, value: int, size: int = WORD, end: int = 512) -> int:
    return search(address, value.__eq__, size, end)


def address_of(frame: Any) -> int:
    """From 3.11 the object only points to the frame, just after its pointer to the caller."""
    return number_at(id(frame) + 3 * WORD) if LIGHT_FRAMES else id(frame)


def code_offsets() -> dict[str, int]:
    """The probe's numbers are ones that no other field has. Its cell is one more local."""
    names = " = ".join(f"v{i}" for i in range(41))
    scope: dict[str, Any] = {}
    exec(f"def probe():\n try: {names} = cell = 0\n except E: return lambda: cell", scope)
    code = scope["probe"].__code__
    code = code.replace(co_name="other", co_firstlineno=987654, co_flags=code.co_flags | 1 << 24)
    at = id(code)
    return {
        "code_type": id(type(code)),
        "code_name": find(at, code.co_name),
        "code_file": find(at, code.co_filename),
        "code_first_line": find_number(at, code.co_firstlineno, 4),
        "code_flags": find_number(at, code.co_flags, 4),
        "code_lines": find(at, code.co_linetable if MINOR >= 10 else code.co_lnotab),
        "code_handlers": find(at, code.co_exceptiontable) if LIGHT_FRAMES else ABSENT,
        "code_bytecode": type(code).__basicsize__ if LIGHT_FRAMES else find(at, code.co_code),
        "code_local_count": find_number(at, code.co_nlocals + 1, 4) if LIGHT_FRAMES else ABSENT,
    }


def frame_offsets(frame: Any, first_local: object) -> dict[str, int]:
    """The frame is that of the caller, so it stands still meanwhile."""
    at, code = address_of(frame), frame.f_code
    found = {
        "frame_code": find(at, code),
        "frame_back": find_number(at, address_of(frame.f_back)),
        "frame_locals": find(at, first_local),
        "frame_values": ABSENT,
    }
    if LIGHT_FRAMES:
        start = id(code) + type(code).__basicsize__
        found["frame_position"] = search(at, lambda word: 0 <= word - start < len(code.co_code))
    else:
        found["frame_values"] = find_number(at, at + found["frame_locals"] + code.co_nlocals * WORD)
        last = frame.f_lasti // 2 if MINOR == 10 else frame.f_lasti
        after = found["frame_values"]
        found["frame_position"] = after + find_number(at + after, last, 4)
    return found


def current_frame_offsets(state: int) -> dict[str, int]:
    """3.11 and 3.12 keep it one step away, on the C stack. A helper would be the current frame."""
    here = address_of(sys._getframe())
    for offset in range(0, 32 * WORD, WORD):
        word = int.from_bytes(native.peek(state + offset, WORD), sys.byteorder)
        if MINOR not in (11, 12) and word == here:
            return {"thread_frame": offset, "cframe_frame": ABSENT}
        for inner in (0, WORD) if MINOR in (11, 12) else ():
            if native.peek(word + inner, WORD) == here.to_bytes(WORD, sys.byteorder):
                return {"thread_frame": offset, "cframe_frame": inner}
    raise LookupError("this interpreter keeps its threads in a way that is not known")


def context_offset(state: int) -> int:
    """The next field counts how often the thread has entered or left a context."""
    context = Context()
    offset = context.run(find, state, context)
    before = number_at(state + offset + WORD)
    if context.run(number_at, state + offset + WORD) != before + 1:
        raise LookupError("this interpreter keeps its contexts in a way that is not known")
    return offset


def thread_offsets() -> dict[str, int]:
    state, ident = native.thread_state(), _thread.get_ident()
    try:
        tid = find_number(ident, _thread.get_native_id(), 4, 1024)
    except LookupError:
        tid = ABSENT  # on Linux, waiting is then not told from running
    return {
        **current_frame_offsets(state),
        "thread_next": WORD,
        "thread_ident": find_number(state, ident),
        "thread_context": context_offset(state),
        "pthread_tid": tid,
    }


def coroutine_offsets(frame_code: int) -> dict[str, int]:
    async def probe() -> None:
        pass

    def generate() -> Iterator[None]:
        yield

    coroutine: Any = probe()
    at, frame = id(coroutine), address_of(coroutine.cr_frame)
    offset = frame - at if LIGHT_FRAMES else find_number(at, frame)
    fits = number_at(frame + frame_code) & ~3 == id(coroutine.cr_code)
    coroutine.close()
    if not fits:
        raise LookupError("this interpreter keeps its coroutines in a way that is not known")
    return {
        "coroutine_type": id(type(coroutine)),
        "generator_type": id(type(generate())),
        "coroutine_frame": offset,
    }


def crowded_context() -> Context:
    """With so many variables, its trie has both kinds of node."""
    context = Context()
    for number in range(100):
        context.run(ContextVar[int]("filler").set, number)
    return context


def object_facts(context: Context) -> dict[str, int]:
    (trie,) = gc.get_referents(context)
    (root,) = gc.get_referents(trie)
    return {
        "none": id(None),
        "str_type": id(str),
        "ascii_text": sys.getsizeof("ab") - 3,
        "wide_text": sys.getsizeof(chr(255) * 2) - 3,
        "bytes_data": bytes.__basicsize__ - 1,
        "builtin_type": id(type(len)),
        "descriptor_type": id(type(str.join)),
        "function_type": id(type(find)),
        "cell_type": id(type((lambda: context).__closure__[0])),  # type: ignore[index]
        "module_type": id(type(sys)),
        "type_type": id(type),
        "type_base": find(id(bool), int),
        "array_node_type": id(type(root)),
    }


def role_of(name: str, opcode: Any) -> int:
    number = opcode.opmap[name]
    relative = JUMPS_BACK if "BACKWARD" in name else JUMPS_AHEAD
    return (
        CALLS * (name.startswith("CALL") and "INTRINSIC" not in name)
        | PRECALLS * (name == "PRECALL")
        | ITERATES * (name == "FOR_ITER")
        | relative * (number in opcode.hasjrel)
        | JUMPS_TO * (number in opcode.hasjabs)
        | ENDS * (name in ENDING.split())
        | EXTENDS * (name == "EXTENDED_ARG")
    )


def plain_names(opcode: Any) -> dict[int, str]:
    """The name of each opcode's plain form. Up to 3.12, specialised ones fill the free numbers."""
    names = {number: name for name, number in opcode.opmap.items() if number < 256}
    if MINOR >= 13:
        special = opcode._specialized_opmap
    else:
        free = (number for number in range(256) if number not in names)
        special = dict(zip(getattr(opcode, "_specialized_instructions", ()), free))
    for plain, forms in getattr(opcode, "_specializations", {}).items():
        names.update({special[form]: plain for form in forms})
    return {number: name.removeprefix("INSTRUMENTED_") for number, name in names.items()}


def opcode_facts() -> bytes:
    """Three bytes for each opcode, as struct hp_opcode_facts. An unknown one ends the search."""
    opcode = imported_unseen("opcode")
    caches = getattr(opcode, "_inline_cache_entries", {})
    if isinstance(caches, list):
        caches = dict(zip(opcode.opname, caches))
    facts = [bytes((opcode.opmap["NOP"], 0, ENDS))] * 256
    for number, name in plain_names(opcode).items():
        if name in opcode.opmap and name != "ENTER_EXECUTOR":
            facts[number] = bytes((opcode.opmap[name], caches.get(name, 0), role_of(name, opcode)))
    return b"".join(facts)


def describe_frames(first_local: object) -> dict[str, int]:
    """Has enough instructions before its call for their count to be like no other field."""
    found = {**code_offsets(), **thread_offsets(), "minor_version": MINOR}
    found.update(frame_offsets(sys._getframe(), first_local))
    return found


def follow_greenlets(_hub: object) -> None:
    """A suspended greenlet keeps its innermost frame in its state, which it points to."""
    greenlet = sys.modules["greenlet"]
    here, frame = greenlet.getcurrent(), sys._getframe()

    def offsets() -> tuple[int, int]:
        def is_state(word: int) -> bool:
            return any(number_at(word + offset) == id(frame) for offset in range(0, 512, WORD))

        state = search(id(here), is_state, end=type(here).__basicsize__)
        return state, find(number_at(id(here) + state), frame)

    main = here
    while main.parent is not None:
        main = main.parent
    is_main = _thread.get_native_id() == getpid() or sys.platform != "linux"
    found = greenlet.greenlet(offsets).switch()
    native.follow_greenlets(greenlet.getcurrent, *found, main if is_main else None)


def describe() -> None:
    if number_at(id(REQUEST)) == ABSENT:
        raise LookupError("this process may not read its own memory through the kernel")
    context, token = crowded_context(), 123456
    layout = {**describe_frames(object()), **object_facts(context), "request_variable": id(REQUEST)}
    layout.update(coroutine_offsets(layout["frame_code"]))
    native.set_layout(layout, opcode_facts())
    context.run(REQUEST.set, token)
    if native.request_in_context(context) != token:
        raise LookupError("this interpreter keeps context variables in a way that is not known")

"""Up to 3.11, gives a function code that tells of its start and end; see ../hooks/functions.h.

Only instructions are added, and they have the lines of their neighbours. Later versions need none
of this, so it will not change again.
"""

from __future__ import annotations

import sys

import hotpickle_native as native  # type: ignore[import-not-found]
from hotpickle_watch import imported_unseen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any

MINOR = sys.version_info[1]
OPCODE = imported_unseen("opcode")
NUMBERS: dict[str, int] = OPCODE.opmap
CACHES: list[int] = getattr(OPCODE, "_inline_cache_entries", [0] * 256)
JUMP_UNIT = 2 if MINOR == 9 else 1  # what a jump's argument counts for one instruction
PROBE = native.new_probe()
HOOKS: dict[int, list[object]] = {}  # by the id of the code, which a hook keeps alive


class Instruction:
    """Positions count two-byte units. `origin` is where it was, or the neighbour was."""

    def __init__(self, number: int, argument: int, origin: int) -> None:
        self.number, self.argument, self.origin = number, argument, origin
        self.target: int | None = None
        self.start = self.prefixes = 0

    @property
    def end(self) -> int:
        return self.start + self.prefixes + 1 + CACHES[self.number]

    def encoded(self) -> bytes:
        *high, low = self.argument.to_bytes(self.prefixes + 1, "big")
        prefixes = b"".join(bytes((OPCODE.EXTENDED_ARG, byte)) for byte in high)
        return prefixes + bytes((self.number, low)) + bytes(2 * CACHES[self.number])


def direction(number: int) -> int:
    return -1 if "BACKWARD" in OPCODE.opname[number] else 1


def decoded(bytecode: bytes) -> Iterator[Instruction]:
    at = origin = argument = 0
    while 2 * at < len(bytecode):
        number, argument = bytecode[2 * at], argument << 8 | bytecode[2 * at + 1]
        at += 1 + CACHES[number]
        if number == OPCODE.EXTENDED_ARG:
            continue
        instruction = Instruction(number, argument, origin)
        if number in OPCODE.hasjabs:
            instruction.target = argument // JUMP_UNIT
        elif number in OPCODE.hasjrel:
            instruction.target = at + direction(number) * argument // JUMP_UNIT
        yield instruction
        origin, argument = at, 0


def laid_out(instructions: list[Instruction], entries: dict[int, Instruction]) -> None:
    """A jump that has grown may need a prefix, which moves others."""
    grew = True
    while grew:
        grew, at = False, 0
        for each in instructions:
            each.start, at = at, at + each.end - each.start
        for each in instructions:
            if each.target is not None:
                base = 0 if each.number in OPCODE.hasjabs else each.end
                each.argument = abs(entries[each.target].start - base) * JUMP_UNIT
            if each.argument >> 8 * (each.prefixes + 1):
                each.prefixes, grew = each.prefixes + 1, True


def digits(value: int) -> list[int]:
    """Six bits each, lowest first."""
    return [value >> shift & 63 for shift in range(0, value.bit_length() or 1, 6)]


def number_of(digits: list[int]) -> bytes:
    return bytes([digit | 64 for digit in digits[:-1]] + digits[-1:])


def handlers(code: Any, entries: dict[int, Instruction], end: int) -> bytes:
    """3.11's table. Each handler keeps one more value on the stack, which is the guard."""
    numbers, value, table = [], 0, bytearray()
    for byte in code.co_exceptiontable:
        value = value << 6 | byte & 63
        if not byte & 64:
            numbers.append(value)
            value = 0
    for start, length, target, kept in zip(*[iter(numbers)] * 4):
        after = entries[start + length].start if start + length in entries else end
        first, at = entries[start].start, len(table)
        for field in (first, after - first, entries[target].start, kept + 2):
            table += number_of(digits(field)[::-1])
        table[at] |= 128
    return bytes(table)


def locations(code: Any, instructions: list[Instruction]) -> bytes:
    """3.11's table, with every entry in the long form, or as one that has no line."""
    positions, table, last = list(code.co_positions()), bytearray(), code.co_firstlineno
    for each in instructions:
        line, end_line, *columns = positions[each.origin]
        for _ in range(each.end - each.start):
            table.append(0xF8 if line is None else 0xF0)
            if line is not None:
                change, last = abs(line - last) << 1 | (line < last), line
                fields = change, end_line - line, *(0 if at is None else at + 1 for at in columns)
                table += b"".join(number_of(digits(field)) for field in fields)
    return bytes(table)


def line_pairs(code: Any, instructions: list[Instruction]) -> bytes:
    """Pairs of a length and a change of line. One of the two is always nothing, since 3.9 applies
    the change after those bytes and 3.10 before. A debugger may jump to where any pair begins."""
    lines: dict[int, int | None] = {}
    at, line = 0, code.co_firstlineno
    for length, change in zip(*[iter(code.co_lnotab if MINOR == 9 else b"")] * 2):
        at, line = at + length, line + (change ^ 128) - 128
        lines[at // 2] = line
    for start, _, found in code.co_lines() if MINOR == 10 else ():
        lines[start // 2] = found
    sizes, start = {0: 0}, 0
    for each in instructions:
        start = each.origin if each.origin in lines else start
        sizes[start] = sizes.get(start, 0) + 2 * (each.end - each.start)
    table, last = bytearray(), code.co_firstlineno
    for first, size in sizes.items():
        line = lines.get(first, last)
        while line is not None and (change := max(-127, min(line - last, 127))):
            table, last = table + bytes((0, change & 255)), last + change
        for rest in range(0 if MINOR == 9 and first == start else size, 0, -254):
            table += bytes((min(rest, 254), 128 if line is None else 0))
    return bytes(table)


def with_probes(code: Any) -> CodeType:
    original = list(decoded(code.co_code))
    names = [OPCODE.opname[each.number] for each in original]
    first = names.index("RESUME") + 1 if MINOR == 11 else int(names[0] == "GEN_START")
    instructions: list[Instruction] = []
    entries: dict[int, Instruction] = {}
    for index, each in enumerate(original):
        if index == first:
            instructions.append(
                Instruction(NUMBERS["LOAD_CONST"], len(code.co_consts), each.origin)
            )
            instructions.append(Instruction(NUMBERS["GET_ITER"], 0, each.origin))
        returns = names[index] == "RETURN_VALUE"
        added = [Instruction(NUMBERS["BINARY_SUBSCR"], 0, each.origin)] if returns else []
        entries[each.origin] = (*added, each)[0]
        instructions += (*added, each)
    laid_out(instructions, entries)
    if MINOR == 11:
        tables = {"co_exceptiontable": handlers(code, entries, instructions[-1].end)}
        tables["co_linetable"] = locations(code, instructions)
    else:
        tables = {"co_lnotab" if MINOR == 9 else "co_linetable": line_pairs(code, instructions)}
    changed: CodeType = code.replace(
        co_code=b"".join(each.encoded() for each in instructions),
        co_consts=(*code.co_consts, PROBE),
        co_stacksize=code.co_stacksize + 1,
        **tables,
    )
    return changed


def watch(code: CodeType, hook: object) -> None:
    native.watch(code, hook)
    HOOKS.setdefault(id(code), []).append(hook)


def swapped(code: Any, old: CodeType, new: CodeType) -> Any:
    """The code around the new one is new too, and keeps its hooks."""
    if code is old or type(code) is not type(old):
        return new if code is old else code
    inner = tuple(swapped(each, old, new) for each in code.co_consts)
    if all(one is other for one, other in zip(inner, code.co_consts)):
        return code
    changed = code.replace(co_consts=inner)
    for hook in HOOKS.get(id(code), ()):
        watch(changed, hook)
    return changed


def give_probes(function: Any, code: CodeType) -> CodeType:
    """Returns the code that now stands in the place of that one."""
    if code.co_consts[-1:] != (PROBE,):
        old, code = code, with_probes(code)
        function.__code__ = swapped(function.__code__, old, code)
    return code

"""One of the user's files as text to edit: where each node of its tree is written."""

from __future__ import annotations

import ast
import io
import os
import re
import tokenize
import warnings
from typing import Any

from hotpickle_syntax import Module, parse

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def source_of(node: Any) -> Source:
    source: Source = node.home
    return source


class Source(Module):
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self.shown = os.path.relpath(path)
        self.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        self.text = data.decode(self.encoding)
        self.lines: list[str] = LINE.findall(self.text)
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line))
        self.newline = "\r\n" if self.lines and self.lines[0].endswith("\r\n") else "\n"
        self.new_names: dict[str, object] = {}  # and the site whose patches define each
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            super().__init__(parse(self.text))

    def offset(self, line: int, column: int) -> int:
        """The tree counts columns in bytes of UTF-8."""
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def start(self, node: Any) -> int:
        return self.offset(node.lineno, node.col_offset)

    def end(self, node: Any) -> int:
        return self.offset(node.end_lineno, node.end_col_offset)

    def code(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)]

    def indent(self, node: Any) -> str:
        line: str = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def indent_step(self) -> str:
        blocks = (node for node in self.tree.body if isinstance(getattr(node, "body", 0), list))
        return next(filter(None, (self.indent(vars(node)["body"][0]) for node in blocks)), "    ")

    def stands_alone(self, node: Any) -> bool:
        """Whether a statement shares its lines with no other."""
        before = self.text[self.starts[node.lineno - 1] : self.start(node)]
        after = self.text[self.end(node) : self.starts[node.end_lineno]].strip()
        return not before.strip() and after[:1] in ("", "#")

    def whole_lines(self, statement: Any) -> tuple[int, int]:
        """What to cut out to remove it. Between blank lines, that includes the one above."""
        first, last = statement.lineno, statement.end_lineno
        if first == 1 and not "".join(self.lines[last:][:1]).strip():
            return 0, self.starts[min(last + 1, len(self.lines))]
        around = [*self.lines[max(first - 2, 0) :][:1], *self.lines[last:][:1]]
        return self.starts[first - 1 - (not "".join(around).strip())], self.starts[last]

    def first_line(self, statement: Any) -> int:
        """With its decorators and the comments right above it, unless those open the file."""
        own: int = min(n.lineno for n in (statement, *getattr(statement, "decorator_list", ())))
        line = own
        while line > 1 and self.lines[line - 2].startswith(self.indent(statement) + "#"):
            line -= 1
        return line if line > 1 else own


def place(node: Any, beside: Source) -> str:
    source = source_of(node)
    return f"line {node.lineno}" if source is beside else f"{source.shown}:{node.lineno}"

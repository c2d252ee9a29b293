"""Lists the keys and values of SQLite and dbm files for store/scripts.c, without changing them."""

from __future__ import annotations

import contextlib
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator, Sequence
    from typing import Any

    from hotpickle_records import Records

# One batch is read at a time, so that a writer never waits for longer than that.
BATCH_ROWS = 2000
BATCH_BYTES = 16 << 20
PROBED_ROWS = 20000
BUSY_SECONDS = 10
HINTS = {
    "locked": "a writer has kept it locked; try again, or give a copy",
    "readonly": "a writer was interrupted; opening it once with sqlite3 rolls that back",
}

# What can start a pickle, or something wrapped around one. The C code has the last word.
MAY_BE_PICKLE = """CASE typeof({0})
    WHEN 'blob' THEN hex(substr({0}, 1, 66)) GLOB '*800[2-5]*' OR substr({0}, -1) = x'2e'
        OR hex(substr({0}, 1, 2)) IN ('7801', '785E', '789C', '78DA', '1F8B', '28B5', '0422',
            'FD37', '425A', '6741', '654A')
    WHEN 'text' THEN substr({0}, 1, 4) GLOB 'gA[I-X][A-Za-z0-9+/_-]' AND length({0}) % 4 = 0
        OR substr({0}, 1, 3) IN ('eJx', 'eJy', 'eJz', 'eJw', 'eNp', 'eNq', 'eNr', 'eNo',
            'KGR', 'KGx')
        OR substr({0}, 1, 4) IN ('H4sI', '\\x80', '(dp0', '(lp0', '(dp1', '(lp1', 'b''\\x')
        OR substr({0}, 1, 6) IN ('80027d', '80037d', '800495', '800595', 'ccopy_', '{{"body')
    END"""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def as_bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()


def text(name: bytes) -> str:
    return name.decode(errors="replace")


class Database:
    """Opens the file anew for each batch, in the way that leaves nothing behind.

    Even a read-only connection makes -wal and -shm files for a database in WAL mode. If they are
    missing then nobody has it open, and it is read as a file that cannot change.
    """

    def __init__(self, path: str, cleanup: contextlib.ExitStack) -> None:
        self.path = self.origin = os.path.realpath(path)
        self.absent = 0  # values whose files are missing
        with open(self.path, "rb") as file:
            self.is_wal = file.read(20)[18:] == b"\2\2"
        if self.has("-wal") and not self.has("-shm"):
            self.copy_log(cleanup)

    def has(self, suffix: str) -> bool:
        return os.path.exists(self.path + suffix)

    def copy_log(self, cleanup: contextlib.ExitStack) -> None:
        """A log without its index is a copy's. SQLite must write an index to read it."""
        import shutil
        import tempfile

        copy = os.path.join(cleanup.enter_context(tempfile.TemporaryDirectory()), "copy")
        for suffix in "", "-wal":
            shutil.copyfile(self.path + suffix, copy + suffix)
        self.path, self.is_wal = copy, False

    def connect(self) -> sqlite3.Connection:
        import sqlite3

        how = "" if not self.is_wal else "&readonly_shm=1" if self.has("-shm") else "&immutable=1"
        name = "".join(f"%{byte:02x}" for byte in os.fsencode(self.path)).replace("%2f", "/")
        connection = sqlite3.connect(f"file:{name}?mode=ro{how}", timeout=BUSY_SECONDS, uri=True)
        connection.text_factory = bytes
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Stops early once the rows are large."""
        rows, size = [], 0
        with contextlib.closing(self.connect()) as connection:
            for row in connection.execute(sql, parameters):
                rows.append(row)
                size += len(row[-1]) if isinstance(row[-1], bytes) else 0
                if size > BATCH_BYTES:
                    break
        return rows

    def tables(self) -> list[Table]:
        """Views and virtual tables would run what the file says, so they are left out."""
        listing = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        return [
            Table(self, text(name), sql)
            for name, sql in self.query(listing)
            if not name.startswith(b"sqlite_")
        ]


class Table:
    def __init__(self, database: Database, name: str, sql: bytes) -> None:
        self.database, self.name = database, name
        described = database.query(f"PRAGMA table_info({quoted(name)})")
        self.types = {text(row[1]): text(row[2]).upper() for row in described}
        self.primary = [text(row[1]) for row in sorted(described, key=lambda row: row[5]) if row[5]]
        has_rowid = not re.search(rb"\)[^)]*WITHOUT\s+ROWID[^)]*$", sql, re.IGNORECASE)
        self.order = ["_rowid_"] if has_rowid else [quoted(column) for column in self.primary]

    def select(self, columns: str, after: Sequence[object], rows: int) -> list[Any]:
        """The next rows in order. Each starts with its place, and then the types of that place."""
        order = ", ".join(self.order)
        count = len(self.order)
        # Text comes back as bytes, which would compare as a blob.
        marks = ", ".join("CAST(? AS TEXT)" if kind == b"text" else "?" for kind in after[count:])
        where = f"WHERE ({order}) > ({marks})" if after else ""
        kinds = ", ".join(f"typeof({column})" for column in self.order)
        sql = f"SELECT {order}, {kinds}, {columns} FROM {quoted(self.name)} {where}"
        return self.database.query(f"{sql} ORDER BY {order} LIMIT {rows}", after[:count])

    def rows(self, columns: str, batch_rows: int = BATCH_ROWS) -> Iterator[Any]:
        place = 2 * len(self.order)
        batch = self.select(columns, (), batch_rows)
        while batch:
            yield from (row[place:] for row in batch)
            last = batch[-1][:place]
            batch = self.select(columns, last, batch_rows)
            if batch and batch[-1][:place] == last:
                raise ValueError("this SQLite database is damaged: its rows are out of order")

    def columns_with(self, test: str) -> list[str]:
        """The columns in which some row passes. One number tells of all columns of a row."""
        columns = [
            name for name, kind in self.types.items() if "INT" not in kind and kind != "REAL"
        ]
        found = []
        for start in range(0, len(columns), 60):
            group, seen = columns[start : start + 60], 0
            bits = (
                f"(ifnull({test.format(quoted(name))}, 0) << {i})" for i, name in enumerate(group)
            )
            for (passed,) in self.rows(" + ".join(bits), PROBED_ROWS):
                seen |= passed
                if seen == (1 << len(group)) - 1:
                    break
            found += [name for i, name in enumerate(group) if seen >> i & 1]
        return found

    def key_columns(self, values: list[str]) -> list[str]:
        """What people would call a row by: a unique text, or else its primary key."""
        unique = [self.primary]
        for _, index, is_unique, *_ in self.database.query(
            f"PRAGMA index_list({quoted(self.name)})"
        ):
            parts = self.database.query(f"PRAGMA index_info({quoted(text(index))})")
            unique += [[text(part[2] or b"") for part in parts]] * is_unique
        for columns in unique:
            if len(columns) == 1 and columns[0] not in values and self.is_text(columns[0]):
                return columns
        return [column for column in self.primary if column not in values]

    def is_text(self, column: str) -> bool:
        return bool(re.search("CHAR|TEXT|CLOB", self.types.get(column, "")))


def send_column(out: Records, table: Table, keys: list[str], column: str, prefix: str) -> None:
    start = prefix.encode()
    selected = ", ".join([*(map(quoted, keys) if keys else table.order[:1]), quoted(column)])
    for row in table.rows(selected):
        if row[-1] is not None:
            key = as_bytes(row[0]) if len(row) == 2 else b":".join(map(as_bytes, row[:-1]))
            out.add("value", start + key, b"", as_bytes(row[-1]))


def send_columns(out: Records, tables: list[Table]) -> None:
    found = [(table, table.columns_with(MAY_BE_PICKLE)) for table in tables]
    if not any(columns for _, columns in found):
        found = [(table, table.columns_with("typeof({0}) = 'blob'")) for table in tables]
    count = sum(len(columns) for _, columns in found)
    if not count:
        raise ValueError("this is a SQLite database, and none of its columns has a pickle")
    out.add("kind", "SQLite database")
    for table, columns in found:
        keys = table.key_columns(columns) if columns else []
        is_named = count == 1 and len(keys) == 1 and table.is_text(keys[0])
        for column in columns:
            send_column(out, table, keys, column, "" if is_named else f"{table.name}.{column}:")


def spelled(key: bytes) -> bytes:
    """The strings and numbers of a pickled key, read from its opcodes."""
    import pickletools

    unsaid = re.compile("PUT|GET|PROTO|FRAME")
    try:
        words = [
            str(argument)
            for opcode, argument, _ in pickletools.genops(key)
            if argument is not None and not unsaid.search(opcode.name)
        ]
    except Exception:
        return key
    return ":".join(words).encode(errors="replace")


def send_diskcache(out: Records, table: Table) -> None:
    folder = os.fsencode(os.path.dirname(table.database.origin))
    for key, is_raw, file, value in table.rows("key, raw, filename, value"):
        name = as_bytes(key) if is_raw else spelled(as_bytes(key))
        if file is None:
            out.add("value", name, b"", as_bytes(value))
        elif re.fullmatch(rb"(\w[\w.-]*/)*\w[\w.-]*", as_bytes(file)):
            path = os.path.join(folder, as_bytes(file))
            if os.path.exists(path):
                out.add("file", name, path, 0, None)
            else:
                table.database.absent += 1
        else:
            table.database.absent += 1


def send_tables(out: Records, tables: list[Table]) -> None:
    by_name = {table.name: table for table in tables}
    caches = [table for table in tables if list(table.types) == ["cache_key", "value", "expires"]]
    if "Cache" in by_name and {"raw", "store_time", "filename"} <= set(by_name["Cache"].types):
        out.add("kind", "diskcache")
        send_diskcache(out, by_name["Cache"])
    elif list(by_name) == ["Dict"] and list(tables[0].types) == ["key", "value"]:
        out.add("kind", "shelf (dbm.sqlite3)")
        send_column(out, tables[0], ["key"], "value", "")
    elif caches:
        others = [(t, t.columns_with(MAY_BE_PICKLE)) for t in tables if t not in caches]
        out.add("kind", "Django database cache")
        for table in caches:
            send_column(out, table, ["cache_key"], "value", f"{table.name}/" * (len(caches) > 1))
        for table, columns in others:
            for column in columns:
                send_column(
                    out, table, table.key_columns(columns), column, f"{table.name}.{column}:"
                )
    else:
        send_columns(out, tables)


def sqlite(out: Records, path: str) -> None:
    try:
        import sqlite3
    except ImportError:
        out.add("missing", lacking("a SQLite database", "sqlite3", "libsqlite3-dev"))
        return
    try:
        with contextlib.ExitStack() as cleanup:
            database = Database(path, cleanup)
            send_tables(out, database.tables())
    except (sqlite3.Error, OSError, UnicodeError) as error:
        hint = next((f" ({hint})" for word, hint in HINTS.items() if word in str(error)), "")
        raise ValueError(f"this SQLite database cannot be read: {error}{hint}") from None
    if database.absent:
        message = f"{database.absent} of its values are in files that are not beside it"
        out.add("warning", "partial", message)


def diskcache(out: Records, path: str) -> None:
    """A FanoutCache is a numbered folder for each shard."""
    shards = [name for name in sorted(os.listdir(path)) if re.fullmatch(r"\d{3}", name)]
    for shard in ["", *shards]:
        if os.path.isfile(os.path.join(path, shard, "cache.db")):
            sqlite(out, os.path.join(path, shard, "cache.db"))


def dumb(out: Records, path: str) -> None:
    """Only the index is read here, so that values of any size can stream from their file."""
    import ast

    places = {}
    with open(path[: -len("dat")] + "dir", encoding="latin-1") as index:
        for number, line in enumerate(index, 1):
            found = re.fullmatch(r"""('.*'|".*"), \((\d{1,18})L?, (\d{1,18})L?\)\s*""", line)
            try:
                if not found:
                    raise ValueError
                key = ast.literal_eval(found[1]) if "\\" in found[1] else found[1][1:-1]
                places[key.encode("latin-1")] = int(found[2]), int(found[3])
            except (ValueError, SyntaxError, AttributeError, RecursionError, MemoryError):
                raise ValueError(
                    f"this is a shelf whose .dir file is damaged at line {number}"
                ) from None
    out.add("kind", "shelf (dbm.dumb)")
    for key, (offset, size) in places.items():
        out.add("file", key, os.fsencode(path), offset, size)


def lacking(what: str, module: str, package: str) -> str:
    return (
        f"this is {what}, and no Python that was tried has the module {module}; give --python "
        f"the one that wrote it, or install {package}"
    )


def gnu(out: Records, path: str) -> None:
    try:
        import dbm.gnu
    except ImportError:
        out.add("missing", lacking("a GNU dbm file", "dbm.gnu", "python3-gdbm"))
        return
    try:
        with contextlib.closing(dbm.gnu.open(path, "ru")) as shelf:  # u: without a lock
            out.add("kind", "shelf (dbm.gnu)")
            key, seen = shelf.firstkey(), set()
            while key is not None and key not in seen:
                seen.add(key)
                out.add("value", key, b"", shelf[key])
                key = shelf.nextkey(key)
    except (OSError, KeyError) as error:
        raise ValueError(f"this GNU dbm file cannot be read: {error}") from None


def berkeley(out: Records, path: str) -> None:
    import tempfile

    try:
        import dbm.ndbm
    except ImportError:
        library = "GNU"
    else:
        library = dbm.ndbm.library
    if library.startswith("GNU"):
        out.add("missing", lacking("a Berkeley DB file", "dbm.ndbm", "your system's python3"))
        return
    with tempfile.TemporaryDirectory() as folder:
        name = os.path.join(folder, "shelf")
        os.symlink(os.path.abspath(path), name + ".db")  # the library adds the suffix
        try:
            with dbm.ndbm.open(name, "r") as shelf:
                out.add("kind", "shelf (dbm.ndbm)")
                for key in shelf.keys():  # noqa: SIM118 (it cannot be iterated)
                    out.add("value", key, b"", shelf[key])
        except (OSError, KeyError) as error:
            raise ValueError(f"this Berkeley DB file cannot be read: {error}") from None

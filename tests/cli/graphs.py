"""Builds .prof files from call trees, so that a test can state the whole of a profile."""

import marshal

APP, STDLIB = "/srv/app/", "/usr/lib/python3.12/"
PACKAGES = STDLIB + "site-packages/"


def key_of(label):
    """ "name" is in the user's app.py, "file:name" anywhere else, and "<...>" a builtin."""
    if label.startswith("<built-in") or label.startswith("<method"):
        return "~", 0, label
    file, _, name = label.rpartition(":")
    name, _, line = name.partition("@")
    return file or APP + "app.py", int(line or 1), name


def call(label, own=0.0, *callees, calls=1):
    return key_of(label), own, calls, callees


def deepcopy(own, *callees, calls=1):
    return call(STDLIB + "copy.py:deepcopy", own, *callees, calls=calls)


def prof(*roots):
    """The trees must not recurse."""
    stats = {}

    def add(node, caller):
        key, own, calls, callees = node
        figures = (calls, calls, own, own + sum(add(callee, key) for callee in callees))
        row = stats.setdefault(key, [0, 0, 0.0, 0.0, {}])
        row[:4] = map(sum, zip(row, figures))
        if caller:
            row[4][caller] = tuple(map(sum, zip(row[4].get(caller, (0, 0, 0, 0)), figures)))
        return figures[3]

    for root in roots:
        add(root, None)
    return marshal.dumps({key: tuple(row) for key, row in stats.items()})


def program(*callees):
    return prof(call("<module>", 0, call("main", 0, *callees)))

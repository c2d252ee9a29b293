"""Programs in which the obvious patch is wrong: the edit, a part of the reason, and the program.
Each follows PRELUDE, and the line that the reason must name ends in `# here`."""

PRELUDE = """\
import copy, gc, io, json, pickle, re, sys, typing
from datetime import datetime
BASE = {"id": 0, "meta": {"tags": ["a"]}, "rows": [{"n": 1}, {"n": 2}]}
TEXT = json.dumps(BASE)
RARE = len(sys.argv) > 5
"""

COPIES = {
    "changed at the top": ("drop-copy", "the copy is changed at", """
        for n in range(3):
            form = copy.deepcopy(BASE)
            form["id"] = n  # here
    """),
    "changed deep down": ("shallow-copy", "2 levels down", """
        for n in range(3):
            copy.deepcopy(BASE)["meta"]["tags"].append(n)  # here
    """),
    "changed on a branch never taken": ("drop-copy", "can be changed at", """
        def price(rush):
            order = copy.deepcopy(BASE)
            for row in order["rows"]:
                if rush:
                    row["n"] *= 2  # here
            return order["id"]
        price(False), price(False)
    """),
    "changed by a helper never called": ("shallow-copy", "can be changed at", """
        def stamp(label, part):
            part.setdefault("seen", label)  # here
        def make():
            return "form", copy.deepcopy(BASE)
        for _, form in [make(), make()]:
            if RARE:
                stamp("x", part=form.get("meta"))
    """),
    "changed through an attribute": ("drop-copy", "can be changed at", """
        class Cart:
            def __init__(self):
                self.state = copy.deepcopy(BASE)
            def empty(self):
                del self.state["rows"][:]  # here
        Cart(), Cart()
    """),
    "changed through a list that a helper fills": ("drop-copy", "can be changed at", """
        def fill(target):
            target.append(copy.deepcopy(BASE))
        forms = []
        fill(forms), fill(forms)
        if RARE:
            forms[0]["id"] = 1  # here
    """),
    "changed and changed back": ("drop-copy", "can be changed at", """
        for n in range(3):
            rows = copy.deepcopy(BASE)["rows"]
            rows.append(n)  # here
            size = len(BASE["rows"])
            rows.pop()
    """),
    "extended in place": ("shallow-copy", "can be changed at", """
        for n in range(3):
            form = copy.deepcopy(BASE)
            form["rows"] += []  # here
    """),
    "changed where the source does not show it": ("drop-copy", "changed afterwards", """
        for n in range(3):
            form = copy.deepcopy(BASE)
            exec("form['meta']['tags'].append(1)")
    """),
    "passed to unknown code never reached": ("drop-copy", "never reached", """
        import mailbox
        form = copy.deepcopy(BASE)
        if RARE:
            mailbox.send(form)  # here
    """),
    "a snapshot": ("drop-copy", "the original is changed at", """
        def step(n):
            old = copy.deepcopy(BASE)
            BASE["id"] = n  # here
            return old["id"]
        step(1), step(2)
    """),
    "a snapshot for a rare case": ("shallow-copy", "the original can be changed at", """
        def step(state):
            return copy.deepcopy(state)
        history = [step(BASE), step(BASE)]
        if RARE:
            BASE["meta"]["tags"].clear()  # here
    """),
    "an original that changes last of all": ("shallow-copy", "the original is changed", """
        tags = [copy.deepcopy(BASE)["meta"]["tags"] for _ in range(9)]
        exec("BASE['meta']['tags'].append(1)")
    """),
    "an original that is an item": ("drop-copy", "the original can be changed at", """
        def rows():
            return BASE["rows"]
        copies = [copy.deepcopy(row) for row in rows()]
        if RARE:
            BASE["rows"][0]["n"] = 0  # here
    """),
    "an original that threads change": ("drop-copy", "another thread can change", """
        from concurrent.futures import ThreadPoolExecutor
        def count(n):
            return len(copy.deepcopy(BASE))
        def grow(n):
            BASE[n] = n  # here
        with ThreadPoolExecutor(1) as pool:
            list(pool.map(grow, range(3))), list(pool.map(count, range(3)))
    """),
    "a NaN": ("pickle-copy", "NaN", """
        READINGS = [[float("nan")]]
        unchanged = copy.deepcopy(READINGS) == READINGS
    """),
    "a marker": ("pickle-copy", "uses `is`", """
        UNSET = ("unset", 0)
        usual = copy.deepcopy({"mode": UNSET})["mode"] is UNSET  # here
    """),
    "identity": ("drop-copy", "can tell a shared object", """
        same = copy.deepcopy(BASE) is BASE  # here
    """),
    "objects that are equal only to themselves": ("drop-copy", "can tell a shared object", """
        class Seat:
            pass
        SEATS = [Seat()]
        taken = copy.deepcopy(SEATS)[0] in SEATS  # here
    """),
    "sharing that a dump shows": ("shallow-copy", "can tell a shared object", """
        forms = [copy.deepcopy(BASE) for _ in range(2)]
        size = len(pickle.dumps(forms))  # here
    """),
    "a lookup that inserts": ("drop-copy", "defaultdict", """
        import collections
        INDEX = collections.defaultdict(list, a=[1])
        found = copy.deepcopy(INDEX)["a"][0]
    """),
    "its own deepcopy": ("pickle-copy", "its own __deepcopy__", """
        class Pool:
            def __deepcopy__(self, memo):
                return self
        job = copy.deepcopy({"pool": Pool()})
    """),
    "a lambda": ("pickle-copy", "cannot be pickled", """
        job = copy.deepcopy({"key": lambda row: row})
    """),
    "a part that refers to the whole": ("shallow-copy", "refers back", """
        BASE["meta"]["owner"] = BASE
        form = copy.deepcopy(BASE)
    """),
}  # fmt: skip

CACHES = {
    "changed only the second time": ("cache-call", "the result is changed at", """
        for n in range(9):
            rows = json.loads(TEXT)["rows"]
            if n == 1:
                rows.sort(key=lambda row: -row["n"])  # here
    """),
    "changed at exit": ("cache-call", "the result is changed", """
        import atexit
        kept = [json.loads(TEXT)["meta"] for _ in range(9)]
        atexit.register(kept[5]["tags"].clear)
    """),
    "changed in a thread": ("cache-call", "the result is changed at", """
        from concurrent.futures import ThreadPoolExecutor
        def work(n):
            json.loads(TEXT)["meta"]["n"] = n  # here
        list(ThreadPoolExecutor(2).map(work, range(6)))
    """),
    "changed in a worker process": ("cache-call", "the result is changed", """
        import multiprocessing
        def work(n):
            order = json.loads(TEXT)
            exec("order['id'] = 1")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.map(work, range(6))
    """),
    "changed after a generator": ("cache-call", "can be changed at", """
        def rows():
            for _ in range(3):
                yield from json.loads(TEXT)["rows"]
        for number, row in enumerate(rows()):
            if RARE:
                row.update(n=number)  # here
    """),
    "changed after a callback": ("cache-call", "can be changed at", """
        def load(_):
            return json.loads(TEXT)
        by_name = dict(zip("abc", map(load, range(3))))
        for name, order in by_name.items():
            if RARE:
                order["name"] = name  # here
    """),
    "changed by a handler that never ran": ("cache-call", "can be changed at", """
        def show(order):
            return order["id"]
        def cancel(order):
            order["rows"].clear()  # here
        HANDLERS = {False: show, True: cancel}
        [HANDLERS[RARE](json.loads(TEXT)) for _ in range(3)]
    """),
    "changed by a callback of a library's": ("cache-call", "can be changed at", """
        import functools
        def settle(order, late):
            if late:
                order["id"] = None  # here
        [functools.partial(settle, json.loads(TEXT))(RARE) for _ in range(3)]
    """),
    "told apart by id": ("cache-call", "can tell a shared object", """
        orders = [json.loads(TEXT) for _ in range(3)]
        count = len({id(order) for order in orders})  # here
    """),
    "a pickle that runs code": ("cache-call", "its own __setstate__", """
        class Ticket:
            def __setstate__(self, state):
                print("loaded")
        ticket = Ticket()
        ticket.n = 1
        DATA = pickle.dumps(ticket)
        tickets = [pickle.loads(DATA) for _ in range(3)]
    """),
    "a pickle that calls a function": ("cache-call", "__main__.issue, which may have", """
        ISSUED = []
        def issue():
            ISSUED.append(1)
        class Ticket:
            def __reduce__(self):
                return issue, ()
        DATA = pickle.dumps(Ticket())
        tickets = [pickle.loads(DATA) for _ in range(3)]
    """),
    "a file with several pickles": ("cache-call", "to the end", """
        for _ in range(3):
            pickle.load(io.BytesIO(pickle.dumps(1) * 2))
    """),
    "an unhashable argument": ("cache-call", "bytearray", """
        sizes = [len(json.loads(bytearray(b"[1]"))) for _ in range(3)]
    """),
    "hints that change": ("cache-call", "the same argument later gave", """
        class Row:
            a: "Kind"
        for Kind in (int, int, str):
            typing.get_type_hints(Row)
    """),
    "every text differs": ("cache-call", "too few calls repeat", """
        numbers = [json.loads(str(n)) for n in range(5)]
    """),
    "a table that is filled late": ("cache-function", "the same argument later gave", """
        RATES = {"a": 1}
        def rate(name):
            return RATES[name] * 2
        rate("a"), rate("a")
        RATES["a"] = 2
        rate("a")
    """),
    "an iterator in the module": ("cache-function", "more than plain data", """
        import itertools
        TICKS = itertools.count()
        def tick():
            return next(TICKS) // 100
        tick(), tick(), tick()
    """),
    "equal arguments that differ": ("cache-function", "no safe key", """
        def show(pair):
            return repr(pair)
        [show((one, 2)) for one in (1, 1, 1, 1.0, True)]
    """),
    "a generator as the result": ("cache-function", "generator", """
        def evens(limit):
            return (n for n in range(0, limit, 2))
        [sum(evens(9)) for _ in range(3)]
    """),
    "a list that its caller changes": ("cache-function", "can be changed at", """
        def squares(limit):
            return [n * n for n in range(limit)]
        for _ in range(3):
            found = squares(5)
            if RARE:
                found.reverse()  # here
    """),
}  # fmt: skip

OTHERS = {
    "a zone of dateutil's": ("fromisoformat", "would give", """
        from dateutil import parser
        parser.parse("2024-03-01T10:00:00+02:00")
    """),
    "the day before the month": ("fromisoformat", "not ISO 8601", """
        datetime.strptime("2024-03-01", "%Y-%d-%m")
    """),
    "a format that validates": ("fromisoformat", "which is refused now", """
        for text in ("2024-03-01", "2024-03-01T10:00:00"):
            try:
                datetime.strptime(text, "%Y-%m-%d")
            except ValueError:
                pass
    """),
    "a tag of the user's": ("c-loader", "has been given tags", """
        import yaml
        yaml.SafeLoader.add_constructor("!up", lambda loader, node: node.value.upper())
        yaml.safe_load("a: 1")
    """),
    "a document that libyaml refuses": ("c-loader", "the C loader refuses", r"""
        import yaml
        yaml.safe_load('a: "\\ud83d"')
    """),
    "a writer that frames each piece": ("dumps", "each piece", """
        class Chunks(list):
            write = list.append
        out = Chunks()
        json.dump(BASE, out)
    """),
    "clean-up that a collection runs": ("drop-collect", "clean-up would come later", """
        class Lease:
            def __del__(self):
                pass
        for _ in range(3):
            lease = Lease()
            lease.owner = lease
            del lease
            gc.collect()
    """),
    "weak references": ("drop-collect", "weak references", """
        import weakref
        class Node:
            pass
        alive = weakref.WeakSet()
        for _ in range(3):
            node = Node()
            node.next = node
            alive.add(node)
            del node
            gc.collect()
    """),
    "a count of live objects": ("drop-collect", "looks at what has been collected", """
        for _ in range(3):
            gc.collect()
        count = len(gc.get_objects())  # here
    """),
    "a collector that is off": ("drop-collect", "the collector is off", """
        gc.disable()
        for _ in range(3):
            gc.collect()
    """),
    "another thread": ("pause-collector", "other threads", """
        import threading
        thread = threading.Thread(target=lambda: json.loads(TEXT))
        thread.start(), thread.join()
    """),
}  # fmt: skip

TRAPS = COPIES | CACHES | OTHERS

# Bodies of `def work(n)` that give the same result each time, and still must not be cached.
IMPURE = {
    "a log": "LOG.append(n)",
    "a log under another name": "entries = LOG; entries += [n]",
    "a counter": "global CALLS; CALLS += 1",
    "a counter on the function": "work.calls = 1",
    "a helper with an effect": "note(n)",
    "output": "print(end='')",
    "chance": "import random; random.random()",
    "the clock": "datetime.now()",
    "a file": "open(__file__).close()",
    "the arguments of the program": "len(sys.argv)",
    "a variable that can be set again": "n + CALLS",
    "a table that another function changes": "len(LOG)",
}

# needs: gevent
from gevent import monkey

monkey.patch_all()

import copy  # noqa: E402
import socket  # noqa: E402
import time  # noqa: E402
from concurrent.futures import ThreadPoolExecutor  # noqa: E402

import gevent  # noqa: E402

import hotpickle  # noqa: E402


def work():
    time.sleep(0.01)
    copy.deepcopy(1)  # => deepcopy 4 in first; deepcopy 4 in second


def handle(name):
    with hotpickle.request(name):  # => 1 request first; 1 request second
        one, other = socket.socketpair()
        gevent.spawn_later(0.2, other.send, b"\n")
        one.makefile("rb").readline()  # => await
        executor.submit(work).result()
        executor.submit(work).result()
        gevent.spawn(work).join()
        gevent.get_hub().threadpool.apply(work)


executor = ThreadPoolExecutor(2)
time.sleep(0.2)  # => await
gevent.joinall([gevent.spawn(handle, name) for name in ("first", "second")], raise_error=True)


def borrow(name):
    """The pool's only thread is started for a request that outlasts the next."""
    with hotpickle.request(name):  # => 1 request starter; 1 request borrower
        single.submit(copy.deepcopy, 1).result()  # => deepcopy 1 in starter; deepcopy 1 in borrower
        if name == "starter":
            gevent.spawn_later(0, borrow, "borrower").get()


single = ThreadPoolExecutor(1)
borrow("starter")

import copy
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import hotpickle


def work(_=None):
    copy.deepcopy(1)  # => deepcopy 6 in first; deepcopy 6 in second
    spare.put(spare.get())  # as a pooled connection is
    copy.deepcopy(1)  # => deepcopy 6 in first; deepcopy 6 in second


def serve():
    while True:
        jobs.get()()
        jobs.task_done()


jobs, spare = queue.Queue(), queue.Queue()
spare.put(object())
threading.Thread(target=serve, daemon=True).start()
executor, pool = ThreadPoolExecutor(1), ThreadPool(2)
for name in ("first", "second"):
    with hotpickle.request(name):  # => 1 request first; 1 request second
        executor.submit(work).result()
        executor.submit(copy.deepcopy, 1).result()  # => deepcopy 1 in first; deepcopy 1 in second
        pool.map(work, range(3))
        jobs.put(work)
        jobs.join()
        (thread := threading.Thread(target=work)).start()
        thread.join()
executor.submit(copy.deepcopy, 1).result()  # => deepcopy 1
pool.terminate()

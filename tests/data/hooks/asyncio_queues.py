import asyncio
import copy
import queue
import threading

import hotpickle


async def serve(jobs):
    while True:
        await jobs.get()
        copy.deepcopy(1)  # => deepcopy 1 in starter; deepcopy 1
        jobs.task_done()


async def ask(jobs, pool):
    await jobs.put([])
    await jobs.join()
    pool.put_nowait(await pool.get())  # a pooled connection is nobody's work
    copy.deepcopy(1)  # => deepcopy 1 in starter; deepcopy 1 in other


async def main():
    jobs, pool, served = asyncio.Queue(), asyncio.LifoQueue(), asyncio.Event()

    async def other():
        await served.wait()
        with hotpickle.request("other"):  # => 1 request other
            await ask(jobs, pool)

    pool.put_nowait(object())
    later = asyncio.create_task(other())
    with hotpickle.request("starter"):  # => 1 request starter
        worker = asyncio.create_task(serve(jobs))
        await ask(jobs, pool)
        served.set()
        await later
        worker.cancel()


def tidy():
    returned.wait()
    connections.get()
    copy.deepcopy(1)  # => deepcopy 1


asyncio.run(main())
connections, returned = queue.Queue(), threading.Event()
connections.put(object())
tidier = threading.Thread(target=tidy)
tidier.start()
with hotpickle.request("borrower"):  # => 1 request borrower
    connections.put(connections.get())
    returned.set()
    tidier.join()

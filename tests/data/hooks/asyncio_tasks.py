import asyncio
import copy
import time


async def stall():
    for _ in range(3):
        end = time.thread_time() + 0.1
        while time.thread_time() < end: pass  # fmt: skip # noqa: E701 # => blocking
        await asyncio.sleep(0)


async def main():
    await asyncio.sleep(0.2)  # => await
    await asyncio.gather(stall(), asyncio.sleep(0))
    for _ in range(3):  # these tasks have no frame of this file
        await asyncio.gather(asyncio.to_thread(copy.deepcopy, 1))  # => deepcopy 3
        await asyncio.create_task(asyncio.to_thread(copy.deepcopy, 1))  # => deepcopy 3
        await asyncio.to_thread(copy.deepcopy, 1)  # => deepcopy 3


asyncio.run(main())

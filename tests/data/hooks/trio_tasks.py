# needs: trio
import asyncio

import trio


async def fetch():
    await trio.sleep(0.2)  # => await


async def fetch_in_a_task():
    async with trio.open_nursery() as nursery:
        nursery.start_soon(trio.sleep, 0.2)


async def main():
    await fetch()
    await fetch_in_a_task()  # => await


async def in_asyncio():
    await asyncio.to_thread(trio.run, trio.sleep, 0)
    await asyncio.sleep(0.2)  # => await


trio.run(main)
asyncio.run(in_asyncio())

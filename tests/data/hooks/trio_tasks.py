# needs: trio
import trio


async def fetch():
    await trio.sleep(0.2)  # => await


async def fetch_in_a_task():
    async with trio.open_nursery() as nursery:
        nursery.start_soon(trio.sleep, 0.2)


async def main():
    await fetch()
    await fetch_in_a_task()  # => await


trio.run(main)

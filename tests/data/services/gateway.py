"""A FastAPI service that awaits, blocks its loop, and works in a thread."""

import asyncio
import contextlib
import copy
import time

from fastapi import APIRouter, FastAPI


def compute(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(2000))


@contextlib.asynccontextmanager
async def lifespan(_app):
    await warm_up()
    yield


async def warm_up():
    for _ in range(2):
        compute(0.1)
        await asyncio.sleep(0)


app, router, inner = FastAPI(lifespan=lifespan), APIRouter(), FastAPI()
CONFIG = {number: [number] for number in range(5000)}


@app.middleware("http")
async def in_a_task_of_its_own(request, call_next):
    return await call_next(request)


@app.get("/fanout")
async def fanout():
    for _ in range(3):
        await asyncio.sleep(0.05)  # the await


@app.get("/blocking")
async def blocking():
    time.sleep(0.1)  # the blocking call


@app.get("/computing")
async def computing():
    compute(0.15)


@app.get("/unblocked")
async def unblocked():
    await asyncio.to_thread(time.sleep, 0.1)


@router.get("/config/{name}")
def config(name: str):
    return [len(copy.deepcopy(CONFIG)) for _ in range(10)]


@inner.get("/files/{name:path}")
async def files(name: str):
    return name


app.include_router(router, prefix="/v1")
app.mount("/tenants/{tenant}", inner)

import asyncio
from pathlib import Path

import httpx
from starlette.responses import FileResponse

Path("notes.txt").write_text("some notes")
CLIENT = httpx.AsyncClient(transport=httpx.ASGITransport(FileResponse("notes.txt")))
asyncio.run(CLIENT.get("http://127.0.0.1/"))


def run():
    return asyncio.run(
        CLIENT.get("http://127.0.0.1/", headers={"Range": "bytes=" + "0" * 10000 + "a-"})
    )

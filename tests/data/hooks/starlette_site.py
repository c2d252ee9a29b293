# needs: fastapi httpx opentelemetry-sdk opentelemetry-instrumentation-fastapi
import asyncio
import copy

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import StreamingResponse
from fastapi.testclient import TestClient
from opentelemetry import trace
from opentelemetry.instrumentation.fastapi import FastAPIInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from starlette.applications import Starlette
from starlette.routing import Route

trace.set_tracer_provider(TracerProvider())
app, outer, inner = FastAPI(), APIRouter(), APIRouter()


@app.middleware("http")
async def answer_early(request, call_next):
    return Response() if request.query_params else await call_next(request)


@inner.get("/items")
def items():
    copy.deepcopy(1)  # => deepcopy 2 in GET /orgs/{org}/teams/{team}/items


@app.get("/rows")
async def rows():
    await asyncio.sleep(0.2)  # => await
    return StreamingResponse(copy.deepcopy("a") for _ in "ab")  # => deepcopy 2 in GET /rows


outer.include_router(inner, prefix="/teams/{team}")
app.include_router(outer, prefix="/orgs/{org}")
app.mount("/t/{tenant}", Starlette(routes=[Route("/f/{name:path}", lambda _: Response())]))
app.mount("/static", Response())
FastAPIInstrumentor.instrument_app(app)
client = TestClient(app)
client.get("/orgs/1/teams/1/items")  # => 3 requests GET /orgs/{org}/teams/{team}/items
client.get("/orgs/teams/teams/items/items")
client.get("/orgs/1/teams/2/items?early")
client.get("/t/f/f/f/f")  # => 2 requests GET /t/{tenant}/f/{name:path}
client.get("/t/a/f/b?early")
client.get("/static/a.css")  # => 1 request GET /static/{path}
client.get("/rows")  # => 1 request GET /rows
client.get("/absent")  # => 1 request GET (no route)

"""The routes."""

import time
from functools import partial
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ..engine.bot import Bot
from . import protocol
from .access import admit
from .histories import Histories
from .protocol import Refusal

MAX_BYTES = 1_000_000


def application(bot: Bot, name: str, token: str, workers: int, queue: int) -> FastAPI:
    """`workers` turns are played at once, and `queue` more may wait."""
    histories, limiter, started = Histories(bot), CapacityLimiter(workers), int(time.time())
    accepted = 0

    async def guard(request: Request) -> None:
        admit(request.headers, token)

    app, api = FastAPI(openapi_url=None), APIRouter(prefix="/v1", dependencies=[Depends(guard)])

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @api.get("/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [await model()]}

    @api.get("/models/{any_name}")
    async def model() -> dict[str, Any]:
        return {"id": name, "object": "model", "created": started, "owned_by": "dialogue-ensemble"}

    @api.post("/chat/completions")
    async def complete(request: Request) -> Response:
        nonlocal accepted
        asked = protocol.Request.read(await _body(request))
        history, message = asked.chat()
        if accepted >= workers + queue:
            raise Refusal(429, "The server is busy: try again in a moment.")
        accepted += 1
        try:
            job = partial(histories.reply, history, message, asked.seed)
            reply = await to_thread.run_sync(job, limiter=limiter)
        finally:
            accepted -= 1
        if asked.stream:
            return Response("".join(protocol.events(reply, name)), media_type="text/event-stream")
        return JSONResponse(protocol.completion(reply, name))

    app.include_router(api)
    # A page from elsewhere may ask, but without the token `admit` refuses it.
    app.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["*"], allow_headers=["*"]
    )
    for kind in (Refusal, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _refused)
    return app


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise Refusal(413, f"A request may have {MAX_BYTES:,} bytes.")
    return bytes(body)


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Refusal(error.status_code, f"{error.detail}.")
    refusal = error if isinstance(error, Refusal) else Refusal(500, "The bot failed.")
    headers = {"Retry-After": "1"} if refusal.status == 429 else None
    return JSONResponse(refusal.body, refusal.status, headers)

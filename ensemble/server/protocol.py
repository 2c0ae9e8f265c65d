"""The shapes of OpenAI's requests, completions and errors."""

import json
import re
import secrets
import time
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from ..cli.output import reply_fields
from ..dialogue import BOT, MAX_LENGTH, USER, Turn
from ..engine.conversation import accept, accept_message
from ..errors import MessageError
from ..reply import Reply

MAX_MESSAGES = 1_000
_TYPES = {401: "authentication_error", 429: "rate_limit_error", 500: "server_error"}


class Refusal(Exception):
    def __init__(self, status: int, message: str, param: str | None = None) -> None:
        self.status = status
        kind = _TYPES.get(status, "invalid_request_error")
        self.body = {"error": {"message": message, "type": kind, "param": param, "code": None}}


class _Part(BaseModel):
    text: str | None = None


class _Message(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: list[_Part] | str | None = None

    @property
    def text(self) -> str:
        parts = self.content or ""
        return (
            parts if isinstance(parts, str) else "\n".join(part.text for part in parts if part.text)
        )


class Request(BaseModel):
    """Keys that mean nothing to an ensemble, such as `temperature`, are ignored."""

    messages: list[_Message] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = None
    seed: int | None = None
    n: Literal[1] | None = None

    @classmethod
    def read(cls, body: bytes) -> "Request":
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            problem = max(error.errors(), key=lambda each: len(each["loc"]))
            param = ".".join(map(str, problem["loc"][:3])) or None
            raise Refusal(400, f"{param or 'The body'}: {problem['msg']}.", param) from None

    def chat(self) -> tuple[list[Turn], str]:
        """The history, and the message that follows it."""
        spoken = [each for each in self.messages if each.role in ("user", "assistant")]
        if not spoken or spoken[-1].role != "user":
            raise Refusal(400, "The last message must be the user's.", "messages")
        *earlier, last = spoken
        if isinstance(last.content, list) and any(part.text is None for part in last.content):
            raise Refusal(400, "The bot reads text alone.", "messages")
        # Clients keep a refused message in their history, where it must not be refused again.
        history = [
            Turn(USER if each.role == "user" else BOT, accept(each.text[:MAX_LENGTH]))
            for each in earlier
        ]
        try:
            return [turn for turn in history if turn.text], accept_message(last.text)
        except MessageError as error:
            raise Refusal(400, str(error), "messages") from None


def completion(reply: Reply, model: str) -> dict[str, Any]:
    message = {"role": "assistant", "content": reply.text}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return _head("chat.completion", model) | {"choices": [choice], "ensemble": reply_fields(reply)}


def events(reply: Reply, model: str) -> Iterator[str]:
    """The reply is whole before the first event: it had to be, to be chosen."""
    head = _head("chat.completion.chunk", model)

    def event(delta: dict[str, str], finish: str | None = None, **more: Any) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return f"data: {json.dumps(head | {'choices': [choice]} | more)}\n\n"

    yield event({"role": "assistant", "content": ""})
    yield from (event({"content": word}) for word in re.findall(r"\S+\s*|\s+", reply.text))
    yield event({}, "stop", ensemble=reply_fields(reply))
    yield "data: [DONE]\n\n"


def _head(kind: str, model: str) -> dict[str, Any]:
    name = f"chatcmpl-{secrets.token_hex(12)}"
    return {"id": name, "object": kind, "created": int(time.time()), "model": model}

"""A model behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
import re
from contextlib import suppress
from time import monotonic, sleep
from typing import Any

import httpx2

from ensemble import BotError, EnsembleError

from .completion import Completion, Messages

_PAUSES = (0.25, 1.0)  # seconds before each further try
_PASSING = {408, 429, 500, 502, 503, 504, 529}


class Endpoint:
    """No message of ours quotes the URL, or a server's words on the key: either may hold it."""

    def __init__(self, url: str, key_env: str | None, options: dict[str, Any]) -> None:
        self._key = os.environ.get(key_env, "").strip() if key_env else ""
        if key_env and not re.fullmatch(r"[!-~]+", self._key):
            raise BotError("key_env must name an environment variable that holds the LLM's key.")
        base = httpx2.URL(url)
        path = base.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = base.copy_with(path=f"{path}/chat/completions")
        self._options = options
        self._headers = {"Authorization": f"Bearer {self._key}"} if key_env else {}
        self._tls = httpx2.create_ssl_context()

    def complete(self, messages: Messages, end: float) -> Completion:
        """`end` is on the clock of `time.monotonic`."""
        for pause in (*_PAUSES, None):
            response = self._post(messages, end)
            if response.status_code not in _PASSING or pause is None:
                break
            with suppress(ValueError):
                pause = max(pause, float(response.headers.get("retry-after", "")))
            if monotonic() + 2 * pause > end:  # the answer needs time too
                break
            sleep(pause)
        if not response.is_success:
            raise EnsembleError(self._complaint(response.status_code, response.content))
        match _parsed(response.content):
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                if isinstance(text := message.get("content") or "", list):
                    text = "".join(part.get("text", "") for part in text)
                if isinstance(text, str):
                    return Completion(text, choice.get("finish_reason") in ("length", "error"))
        raise EnsembleError("the endpoint's answer is not a chat completion")

    def _post(self, messages: Messages, end: float) -> httpx2.Response:
        async def post() -> httpx2.Response:
            # A client's own time-out starts anew with each byte, so it sets no end.
            client = httpx2.AsyncClient(headers=self._headers, verify=self._tls, timeout=None)
            async with asyncio.timeout(end - monotonic()), client:
                return await client.post(self._url, json=self._options | {"messages": messages})

        try:
            return asyncio.run(post())
        except TimeoutError:
            raise EnsembleError("the endpoint did not answer in time") from None
        except httpx2.HTTPError as error:
            raise EnsembleError(f"cannot reach the endpoint ({type(error).__name__})") from None

    def _complaint(self, status: int, body: bytes) -> str:
        complaint = f"the endpoint answered {status} {httpx2.codes.get_reason_phrase(status)}"
        match status, _parsed(body):
            case 400 | 404, {"error": {"message": str(cause)} | str(cause)}:
                cause = cause.replace(self._key, "[key]") if self._key else cause
                return f"{complaint}: {cause[:200]}"
        return complaint.rstrip()


def _parsed(body: bytes) -> Any:
    with suppress(ValueError):
        return json.loads(body)

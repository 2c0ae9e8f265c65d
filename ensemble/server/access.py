"""Who may use the server."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from .protocol import Refusal

TOKEN = "ENSEMBLE_TOKEN"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def admit(headers: Mapping[str, str], token: str) -> None:
    """Without a token, a web page from elsewhere could still reach a loopback port, so those are
    told by their origin, or by the name that they gave this machine."""
    if token:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(given.strip().encode(), token.encode())
        if scheme.lower() != "bearer" or not matches:
            raise Refusal(401, "The API key is missing or wrong.")
        return
    host = f"//{headers.get('host', 'localhost')}"
    with suppress(ValueError):
        if all(
            is_loopback(urlsplit(u).hostname or "") for u in (host, headers.get("origin", host))
        ):
            return
    raise Refusal(403, f"Without {TOKEN}, the server answers only to localhost.")

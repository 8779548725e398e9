"""Asks a server on this machine whether it is an Ollama that relays a model to another machine."""

from __future__ import annotations

import json
import re
import time
from urllib.parse import urlsplit

_CLOUD_NAME = re.compile(r"[:-]\s*cloud\s*$", re.I)


def is_relayed(url: str, model: str, key: str, timeout_s: float) -> bool | None:
    """Returns whether the model runs elsewhere, or None if the server does not say. Only its name is sent."""
    if _CLOUD_NAME.search(model):
        return True
    answer = _show(url, model, key, timeout_s)
    if answer is None:
        return None
    status, body = answer
    try:
        details = json.loads(body)
    except (ValueError, RecursionError):
        details = None
    if not isinstance(details, dict):
        return False  # another kind of server
    if status >= 500 and isinstance(details.get("error"), str):
        return None  # Ollama's own form of error
    return bool(details.get("remote_host") or details.get("remote_model"))


def _show(url: str, model: str, key: str, timeout_s: float) -> tuple[int, bytes] | None:
    """Returns the status and body of /api/show, which lies beside /v1, or None if they do not come."""
    import httpx2

    parts = urlsplit(url)
    show = parts._replace(path=parts.path.rstrip("/").removesuffix("/v1") + "/api/show").geturl()
    headers = {"authorization": f"Bearer {key}"} if key else {}
    deadline, body = time.monotonic() + timeout_s, bytearray()
    try:
        # A transport of its own keeps proxy variables out, and still reads the certificate variables.
        with (
            httpx2.Client(transport=httpx2.HTTPTransport(verify=parts.scheme == "https")) as client,
            client.stream("POST", show, json={"model": model}, headers=headers, timeout=timeout_s) as reply,
        ):
            for chunk in reply.iter_bytes():
                if time.monotonic() > deadline:
                    return None
                body += chunk
    except (httpx2.HTTPError, httpx2.InvalidURL):
        return None
    return reply.status_code, bytes(body)

"""`ctx hook NAME`: read the client's payload, make one call, and reply. Whatever happens, it exits 0."""

import json
import os
import sys
from contextlib import suppress

from ctx_knowledge.hooks.payloads import Payload, call_from, is_continued_stop
from ctx_knowledge.hooks.replies import reply_to
from ctx_knowledge.operations.hooks import answer_hook


def run_hook(name: str) -> None:
    try:
        payload = _read_payload()
        if payload is None or (name == "stop" and is_continued_stop(payload)):
            return
        text = answer_hook(name, call_from(name, payload))
        if text:
            _send(reply_to(name, payload, text))
    except Exception:  # A failure inside a project has become the reply. For any other there is nobody to tell.
        if os.environ.get("CTX_DEBUG"):
            raise


def _read_payload() -> Payload | None:
    """The JSON object on stdin. No input counts as an empty one, and any other input gives `None`."""
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    # PowerShell puts a BOM before what it pipes.
    text = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff")
    try:
        payload = json.loads(text.strip() or "{}")
    except ValueError:
        return None
    if isinstance(payload, dict):
        return payload
    return None


def _send(reply: Payload) -> None:
    with suppress(OSError):  # The client has gone.
        print(json.dumps(reply), flush=True)

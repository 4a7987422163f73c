"""A model that follows a script, served on loopback in each maker's protocol. It keeps what it is sent."""

import itertools
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.clients import protocols


class Request(NamedTuple):
    body: dict

    @property
    def text(self):
        """All the text that the model is given, but for the descriptions of its tools."""
        told = {key: value for key, value in self.body.items() if key != "tools"}
        return "\n".join(_texts_in(told))

    @property
    def tools(self):
        return "\n".join(_texts_in(self.body["tools"]))


class Model:
    """`scripts` maps a prompt to the tool calls that answer it, one a turn. After the last, the model says "Done".

    A call that depends on an earlier result is a function of the request.
    """

    def __init__(self, scripts):
        self.requests = {prompt: [] for prompt in scripts}
        self._calls = {prompt: list(calls) for prompt, calls in scripts.items()}
        self._numbers = itertools.count(1)

    @property
    def has_finished(self):
        """Whether every prompt arrived and every call was made."""
        return all(self.requests.values()) and not any(self._calls.values())

    def answer(self, path, body):
        """The events that answer a request."""
        call = None
        if body.get("tools"):  # A request with no tools is for something else, such as the conversation's title.
            call = self._next_call(Request(body))
        if callable(call):
            call = call(Request(body))
        return protocols.events_for(path, call, f"call_{next(self._numbers)}")

    def _next_call(self, request):
        # A parent's turns also hold the prompt of its subagent, so the parent's script is listed first.
        for prompt, calls in self._calls.items():
            if prompt in request.text:
                self.requests[prompt].append(request)
                if calls:
                    return calls.pop(0)
                break
        return None


@contextmanager
def serving(model):
    """Serve the model, and give its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            events = model.answer(self.path, body)
            if not events:
                self.send_error(404)
                return
            with suppress(ConnectionError):  # A client that has finished does not wait for a title.
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                self.wfile.write("".join(events).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item)

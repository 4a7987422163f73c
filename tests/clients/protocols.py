"""One turn of a model, as the server-sent events of each maker's API: a tool call, or the word "Done"."""

import json
from typing import NamedTuple

_DONE = "Done"


class Call(NamedTuple):
    """`arguments` is text for a tool that takes no JSON, such as a patch. Codex groups some tools in a `namespace`."""

    tool: str
    arguments: dict | str
    namespace: str = ""


def events_for(path, call, id):
    """No events where the path is none that a model answers."""
    route = path.partition("?")[0]
    if route.endswith("/messages"):
        return _anthropic(call, id)
    if route.endswith("/responses"):
        return _responses(call, id)
    if route.endswith("/chat/completions"):
        return _chat(call, id)
    if route.endswith(":streamGenerateContent"):
        return _gemini(call)
    return []


def _anthropic(call, id):
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": _DONE}
    reason = "end_turn"
    if call:
        block = {"type": "tool_use", "id": id, "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        reason = "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        _named("message_start", message=message),
        _named("content_block_start", index=0, content_block=block),
        _named("content_block_delta", index=0, delta=delta),
        _named("content_block_stop", index=0),
        _named("message_delta", delta={"stop_reason": reason}, usage=usage),
        _named("message_stop"),
    ]


def _responses(call, id):
    item = {"id": f"item_{id}", "status": "completed", **_response_item(call, id)}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": f"response_{id}", "object": "response", "model": "m", "output": []}
    return [
        _named("response.created", response=response),
        _named("response.output_item.added", output_index=0, item=item),
        _named("response.output_item.done", output_index=0, item=item),
        _named("response.completed", response={**response, "status": "completed", "output": [item], "usage": usage}),
    ]


def _response_item(call, id):
    if not call:
        content = [{"type": "output_text", "text": _DONE, "annotations": []}]
        return {"type": "message", "role": "assistant", "content": content}
    if call.tool == "tool_search":
        return {"type": "tool_search_call", "call_id": id, "execution": "client", "arguments": call.arguments}
    if isinstance(call.arguments, str):
        return {"type": "custom_tool_call", "call_id": id, "name": call.tool, "input": call.arguments}
    item = {"type": "function_call", "call_id": id, "name": call.tool, "arguments": json.dumps(call.arguments)}
    if call.namespace:
        item["namespace"] = call.namespace
    return item


def _chat(call, id):
    delta = {"role": "assistant", "content": _DONE}
    reason = "stop"
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}
        reason = "tool_calls"
    chunk = {"id": id, "object": "chat.completion.chunk", "created": 0, "model": "m"}
    return [
        _unnamed({**chunk, "choices": [{"index": 0, "delta": delta}]}),
        _unnamed({**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}),
        "data: [DONE]\n\n",
    ]


def _gemini(call):
    part = {"text": _DONE}
    if call:
        part = {"functionCall": {"name": call.tool, "args": call.arguments}}
    return [_unnamed({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})]


def _named(name, **fields):
    return f"event: {name}\n" + _unnamed({"type": name, **fields})


def _unnamed(data):
    return f"data: {json.dumps(data)}\n\n"

"""A hook's reply, in the dialect of the client that ran it."""

from ctx_knowledge.hooks.payloads import Payload

# For a payload that does not name its event.
_USUAL_EVENTS = {
    "session-start": "SessionStart",
    "subagent-start": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "read": "PostToolUse",
    "post-edit": "PostToolUse",
}


def reply_to(hook: str, payload: Payload, text: str) -> Payload:
    """The JSON object by which a hook gives `text` to the agent of the client that sent `payload`."""
    if hook == "stop":
        return _another_turn(payload, text)
    if hook == "subagent-start" and payload.get("hook_event_name") == "BeforeTool":
        return _before_the_subagents_prompt(payload, text)
    if _is_cursor(payload):
        return {"additional_context": text}
    if "timestamp" in payload and "hook_event_name" not in payload:  # Copilot, running its own hooks.
        return {"additionalContext": text}

    event = payload.get("hook_event_name") or _USUAL_EVENTS[hook]
    reply = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    if "timestamp" in payload:  # This may be Copilot running Claude's hooks, and it reads only its own key.
        return {**reply, "additionalContext": text}
    return reply


def _another_turn(payload: Payload, text: str) -> Payload:
    """The reply that keeps an agent from stopping, and tells it why."""
    if _is_cursor(payload):
        return {"followup_message": text}
    return {"decision": "block", "reason": text}


def _before_the_subagents_prompt(payload: Payload, text: str) -> Payload:
    """Gemini CLI has no event for a subagent, but lets a hook change the call that starts one."""
    arguments = payload.get("tool_input")
    if not isinstance(arguments, dict) or "prompt" not in arguments:
        return {}
    prompt = f"<hook_context>{text}</hook_context>\n\n{arguments['prompt']}"
    return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": {**arguments, "prompt": prompt}}}


def _is_cursor(payload: Payload) -> bool:
    return "cursor_version" in payload

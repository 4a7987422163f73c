"""Reading what a client sends to a hook. Each client spells the same few things in its own way."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ctx_knowledge.hooks.shell import files_read_by
from ctx_knowledge.operations.hooks import HookCall

Payload = Mapping[str, object]

_SESSION_KEYS = ("session_id", "conversation_id", "sessionId", "sessionID")
_AGENT_KEYS = ("agent_id", "agentId", "subagent_id")
_TOOL_KEYS = ("tool_name", "toolName", "tool")
_ARGUMENT_KEYS = ("tool_input", "toolArgs", "args")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_PATCHED_FILE = r"(?m)^\*\*\* (?:Update File|Add File|Delete File|Move to): (.+)"
# Some clients run a hook after every tool, whatever its matcher says.
_EDITING_WORDS = ("edit", "write", "create", "replace", "patch", "insert", "delete")
_READING_WORDS = ("read", "view")
# Gemini CLI puts the briefing before the first prompt, as if the person had typed it.
_END_OF_BRIEFING = "</hook_context>"
# After these, a conversation no longer holds what it was told.
_FORGETTING = ("compact", "clear")


def call_from(hook: str, payload: Payload) -> HookCall:
    """What a client's payload asks of the hook, in terms that are the same for every client."""
    folder = _folder_of(payload)
    paths = []
    if hook == "post-edit":
        paths = _edited_files(payload)
    elif hook == "read":
        paths = [*_read_files(payload, folder), *_edited_files(payload)]

    _, _, prompt = _text_at(payload, "prompt").rpartition(_END_OF_BRIEFING)
    return HookCall(
        folder=folder,
        home=Path(os.environ.get("CLAUDE_PROJECT_DIR", folder)),
        conversation=_conversation_of(hook, payload),
        paths=list(dict.fromkeys(_absolute(folder, path) for path in paths)),
        prompt=prompt,
        has_forgotten=payload.get("source") in _FORGETTING,
        is_resumed=payload.get("source") == "resume",
        client=_client_of(payload),
    )


def _client_of(payload: Payload) -> str:
    """Which client sent this, if that can be told.

    Other clients run Claude's hooks and set its variable too, so they are ruled out first.
    """
    if "cursor_version" in payload or "workspace_roots" in payload:
        return "cursor"

    event = _text_at(payload, "hook_event_name")
    if "GEMINI_PROJECT_DIR" in os.environ or event.startswith(("Before", "After")):
        return "gemini"
    if "timestamp" in payload:
        return "copilot"

    transcript = Path(_text_at(payload, "transcript_path"))
    if "turn_id" in payload or transcript.name.startswith("rollout-"):
        return "codex"
    if "CLAUDE_PROJECT_DIR" in os.environ or ".claude" in transcript.parts:
        return "claude"
    if _text_at(payload, "tool_name") in ("Read", "Edit", "MultiEdit", "Write"):
        return "claude"
    return ""


def is_continued_stop(payload: Payload) -> bool:
    """Whether the turn that now ends was itself forced by a stop hook. To block again could go on for ever."""
    return any(payload.get(key) for key in ("stop_hook_active", "stopHookActive", "loop_count"))


def _conversation_of(hook: str, payload: Payload) -> str:
    """The conversation's id, or nothing if there is no telling. A subagent's is not that of its parent's session."""
    session = _text_at(payload, *_SESSION_KEYS)
    agent = _text_at(payload, *_AGENT_KEYS)
    if agent:
        return f"{session}/{agent}"
    if hook == "subagent-start":
        return ""
    return session


def _folder_of(payload: Payload) -> Path:
    folder = _text_at(payload, "cwd")
    roots = payload.get("workspace_roots")
    if not folder and isinstance(roots, list) and roots:
        folder = str(roots[0])
    return _absolute(Path.cwd(), folder)


def _absolute(folder: Path, path: str) -> Path:
    # Cursor on Windows writes a drive as `/c:/`.
    if path.startswith("/") and path[1:2].isalpha() and path[2:4] in (":/", ":\\"):
        path = path[1:]
    return Path(os.path.normpath(folder / path))


def _edited_files(payload: Payload) -> list[str]:
    arguments = _arguments_of(payload)
    tool = _text_at(payload, *_TOOL_KEYS)
    paths = []
    if not tool or _has_any(tool, _EDITING_WORDS):
        paths += _named_files(arguments)
    # A patch may also be piped to `apply_patch` in a shell.
    for key in _PATCH_KEYS:
        patch = _command_at(arguments, key)
        if patch:
            paths += [path.strip() for path in re.findall(_PATCHED_FILE, patch)]
    return paths


def _read_files(payload: Payload, folder: Path) -> list[str]:
    arguments = _arguments_of(payload)
    if _has_any(_text_at(payload, *_TOOL_KEYS), _READING_WORDS):
        return _named_files(arguments)
    command = _command_at(arguments, "command") or _command_at(arguments, "cmd")
    return files_read_by(command, folder / _text_at(arguments, "workdir"))


def _has_any(tool: str, words: tuple[str, ...]) -> bool:
    return any(word in tool.lower() for word in words)


def _named_files(arguments: Payload) -> list[str]:
    """The files that a tool's arguments name, at their top or in a list of replacements."""
    paths = [_text_at(arguments, *_PATH_KEYS)]
    replacements = arguments.get("replacements")
    if isinstance(replacements, list):
        paths += [_text_at(change, *_PATH_KEYS) for change in replacements if isinstance(change, dict)]
    return [path for path in paths if path]


def _arguments_of(payload: Payload) -> Payload:
    """A tool's arguments. Cursor's own file events have them at the top."""
    for key in _ARGUMENT_KEYS:
        arguments = payload.get(key)
        if isinstance(arguments, dict):
            return arguments
        if isinstance(arguments, str):
            return _arguments_in(arguments)
    return payload


def _arguments_in(text: str) -> Payload:
    """Arguments that came as text. Copilot sends JSON, or for a patch the patch itself."""
    try:
        arguments = json.loads(text)
    except ValueError:
        return {"patch": text}
    if isinstance(arguments, dict):
        return arguments
    return {"patch": str(arguments)}


def _command_at(arguments: Payload, key: str) -> str:
    """A command line, which may come as its words, or as a shell's: `["bash", "-lc", LINE]`."""
    command = arguments.get(key)
    if not isinstance(command, list):
        return _text_at(arguments, key)
    words = [str(word) for word in command]
    if len(words) == 3 and words[1] in ("-c", "-lc", "-Command"):
        return words[2]
    if words[:1] == ["apply_patch"]:
        return "\n".join(words)
    return " ".join(words)


def _text_at(payload: Payload, *keys: str) -> str:
    """The first of these keys' values that is text."""
    for key in keys:
        value = payload.get(key)
        if value and isinstance(value, str):
            # A client that cuts a text short may leave half a character.
            return value.encode(errors="replace").decode()
    return ""

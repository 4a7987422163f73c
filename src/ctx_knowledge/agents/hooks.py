"""`ctx hook …`, which runs on every edit: it imports little, and whatever happens it exits 0."""

import json
import os
import sqlite3
import sys

from ctx_knowledge.project.patterns import covers
from ctx_knowledge.project.stamps import checksum_of, stamp_of
from ctx_knowledge.project.text import visible

# Claude Code's cap on what a hook may add.
MOST_CHARACTERS = 10_000
_CACHE = ".ctx-cache"
_MOST_ENTRIES = 3
_ROOTS = ("learnings.md", "decisions.md", "conventions.md")
_PATCHED = ("*** Update File: ", "*** Add File: ", "*** Move to: ")


def run_hook(name: str) -> None:
    try:
        payload = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
        folder = payload.get("cwd") or next(iter(payload.get("workspace_roots", ())), None) or os.getcwd()
        session = str(payload.get("session_id") or payload.get("conversation_id") or payload.get("sessionId") or "")
        if name == "session-start":
            from ctx_knowledge.agents.advice import session_briefing

            event, text = "SessionStart", session_briefing(folder, session, MOST_CHARACTERS)
        else:
            paths = [os.path.normpath(os.path.join(folder, path)) for path in _edited_paths(payload)]
            event, text = ("PostToolUse", "\n".join(filter(None, (_after_edit(path, session) for path in paths))))
        if text:
            print(json.dumps(_reply(payload, event, visible(text)[:MOST_CHARACTERS])), flush=True)
    except Exception:  # A hook that fails would get in the way of the user's own work.
        if os.environ.get("CTX_DEBUG"):
            raise


def seen_file(top: str, session: str) -> str:
    """Where the ids that a conversation has been told of are kept."""
    return os.path.join(top, _CACHE, f"seen-{session.encode(errors='replace').hex()[-96:]}")


def _reply(payload: dict[str, object], event: str, text: str) -> dict[str, object]:
    if "cursor_version" in payload:
        return {"additional_context": text}
    if "timestamp" in payload and "hook_event_name" not in payload:  # Copilot's own dialect.
        return {"additionalContext": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _edited_paths(payload: dict[str, object]) -> list[str]:
    given = payload.get("tool_input", payload)
    if payload.get("toolName") in ("edit", "create"):  # Copilot has no matcher, and may send its arguments as text.
        given = json.loads(arguments) if isinstance(arguments := payload["toolArgs"], str) else arguments
    if not isinstance(given, dict):
        return []
    if path := given.get("file_path") or given.get("notebook_path") or given.get("path"):
        return [path]
    lines = str(given.get("command", "")).splitlines()  # Codex edits by a patch.
    return [line.removeprefix(mark).strip() for line in lines for mark in _PATCHED if line.startswith(mark)]


def _after_edit(path: str, session: str) -> str:
    top = os.path.dirname(path)
    while not any(os.path.exists(os.path.join(top, mark)) for mark in (".context", ".ctxrc", ".git")):
        if top == (top := os.path.dirname(top)):
            return ""
    relative = os.path.relpath(path, top).replace(os.sep, "/")
    _note_in_graph(top, path, relative)
    if not any(os.path.exists(os.path.join(top, mark)) for mark in (".context", ".ctxrc")):
        return ""
    anchored = _anchored_entries(top, path, relative)
    if anchored is None:
        from ctx_knowledge.agents.advice import check_and_index

        if faults := check_and_index(top, path):
            return faults
        anchored = _anchored_entries(top, path, relative, trusting=True)
    return _news(top, relative, anchored or [], session)


def _note_in_graph(top: str, path: str, relative: str) -> None:
    """Take the fingerprint now. The next query reads the file's symbols and imports, if it is still the same."""
    if os.path.isfile(graph := os.path.join(top, _CACHE, "graph.sqlite")):
        database = sqlite3.connect(graph, timeout=0.02, isolation_level=None)
        try:
            database.execute("PRAGMA synchronous = OFF")
            update = "UPDATE artifacts SET stamp = '', hash = ?1, pending = 1 WHERE path = ?2 AND hash != ?1"
            database.execute(update, (checksum_of(path), relative))
        except sqlite3.Error:  # The file then shows as stale, which is true.
            pass
        finally:
            database.close()


def _anchored_entries(top: str, path: str, relative: str, trusting: bool = False) -> list[tuple[str, str, str]] | None:
    """The id, title and anchor of each. `None` if the index is behind, or the file may be one of ours."""
    index, context = os.path.join(top, _CACHE, "entries.sqlite"), os.path.join(top, ".context")
    if not os.path.isfile(index):
        return None
    database = sqlite3.connect(index, timeout=0.2)
    try:
        stamps = dict(database.execute("SELECT path, stamp FROM pages"))
        roots = [name for name in (os.listdir(context) if os.path.isdir(context) else ()) if name.lower() in _ROOTS]
        is_ours = (
            relative.lower().endswith("tasks.md")
            or relative.startswith(".context/")
            or os.path.realpath(path) in stamps
        )
        is_behind = any(not stamp or stamp_of(page) != stamp for page, stamp in stamps.items())
        is_behind |= any(os.path.realpath(os.path.join(context, name)) not in stamps for name in roots)
        if (is_ours or is_behind) and not trusting:
            return None
        found = database.execute(
            "SELECT id, title, sort, value FROM anchors JOIN entries USING (row) WHERE NOT superseded AND NOT stale"
            " AND (sort = 'surface' OR (sort = 'mention' AND value = ?)) ORDER BY sort DESC, value != ?1, date DESC",
            [relative],
        )
        return [(id, title, sort) for id, title, sort, value in found if covers(value, relative)]
    except sqlite3.Error:
        return None
    finally:
        database.close()


def _news(top: str, relative: str, anchored: list[tuple[str, str, str]], session: str) -> str:
    if not anchored:
        return ""
    with open(seen_file(top, session) if session else os.devnull, "a+", encoding="utf-8") as file:
        file.seek(0)
        seen = set(file.read().split())
        fresh = {id: (title, sort) for id, title, sort in reversed(anchored) if id not in seen}
        shown = [id for id in dict.fromkeys(id for id, *_ in anchored) if id in fresh][:_MOST_ENTRIES]
        file.write("".join(f"{id}\n" for id in shown))
    lines = [f"- {id} {fresh[id][0][:200]} ({fresh[id][1]})" for id in shown]
    if len(fresh) > len(shown):
        lines.append(f"- and {len(fresh) - len(shown)} more, which `ctx agent --path PATH` gives")
    return "\n".join([f"The project's memory has entries about {relative} (`ctx show ID` prints one):", *lines]) * bool(
        lines
    )

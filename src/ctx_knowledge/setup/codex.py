"""Codex's TOML: the project's, which names the MCP server, and the user's, which says what they have approved."""

import json
import os
import re
import tomllib
from pathlib import Path

from ctx_knowledge.markdown.splice import line_ending
from ctx_knowledge.project.encoding import BOM
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.repository import common_folder, repository_top
from ctx_knowledge.setup.changeset import Change, JsonObject, marked_block, read_json, read_settings
from ctx_knowledge.setup.clients import CLIENTS, SERVER, Hook
from ctx_knowledge.setup.json_settings import value_at

CONFIG_FILE = ".codex/config.toml"
_SERVER_MARKS = ("# ctx: begin", "# ctx: end")
_SERVER_LINES = ["[mcp_servers.ctx]", *(f"{key} = {json.dumps(value)}" for key, value in SERVER.items())]
# By default the first turn waits a second for servers, which is too short for ours. With `required = true` it would
# wait too, but then Codex would not start at all for a teammate who has no ctx.
_WAIT_KEY = "mcp_optional_startup_grace_ms"
_WAIT_LINE = f"{_WAIT_KEY} = 30000  # ctx: wait for its server"
_OUR_WAIT_LINE = re.compile(rf"{re.escape(_WAIT_LINE)}\r?$\n?", re.MULTILINE)


def put_in(path: Path) -> Change:
    """Add ctx's server to Codex's config, and a wait for it. Where the user has set either, theirs is kept."""

    def change(saved: str | None) -> str | None:
        without_ours = take_out(path)(saved)
        theirs = _parse(without_ours, path)
        if value_at(theirs, ["mcp_servers", "ctx"]) is not None:
            return without_ours
        text = marked_block(path, *_SERVER_MARKS, "\n".join(_SERVER_LINES))(saved) or ""
        if _WAIT_KEY not in _parse(text, path):
            text = _with_first_line(text, _WAIT_LINE)  # Below a table's heading it would belong to that table.
        return text

    return change


def take_out(path: Path) -> Change:
    def change(saved: str | None) -> str | None:
        _parse(saved, path)
        if not saved:
            return saved
        return marked_block(path, *_SERVER_MARKS, None)(_OUR_WAIT_LINE.sub("", saved)) or None

    return change


def user_config_path() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"


def what_is_withheld(top: Path) -> str:
    """What keeps this user's Codex from running ctx in a project, and what to do about it. Empty if nothing does."""
    user = _parse(read_if_present(user_config_path()), user_config_path())
    project = _parse(read_settings(top / CONFIG_FILE), top / CONFIG_FILE)
    folders = _folders_known_as(top.resolve())
    trust_levels = [value_at(user, ["projects", str(folder), "trust_level"]) for folder in folders]
    if "trusted" not in trust_levels:
        return "Codex does not trust this project, so it runs no hook and no server; start it here and say yes"
    if _has_hooks_off(project) or _has_hooks_off(user):
        return "hooks are switched off under `[features]` in Codex's config.toml; take that line out"

    hooks = read_json(top / CLIENTS["codex"].hooks_file)
    waiting = [hook.name for hook in CLIENTS["codex"].hooks if not _is_approved(hook, hooks, user, folders)]
    if waiting:
        return f"Codex does not run {', '.join(waiting)}; trust each in its `/hooks`"
    return ""


def _folders_known_as(top: Path) -> list[Path]:
    """The folders under which Codex may have recorded its trust in `top`: also its repository and main worktree."""
    repository = repository_top(top)
    if repository is None:
        return [top]
    main = common_folder(repository).resolve().parent
    return [top, repository, main, main / top.relative_to(repository)]


def _has_hooks_off(config: JsonObject) -> bool:
    return any(value_at(config, ["features", name]) is False for name in ("hooks", "codex_hooks"))


def _is_approved(hook: Hook, hooks: JsonObject, user: JsonObject, folders: list[Path]) -> bool:
    for folder in folders:
        file = folder / CLIENTS["codex"].hooks_file
        state = value_at(user, ["hooks", "state", f"{file}:{_place_of(hook, hooks)}"])
        if value_at(state, ["trusted_hash"]):
            return value_at(state, ["enabled"]) is not False
    return False


def _place_of(hook: Hook, hooks: JsonObject) -> str:
    """How Codex names a hook within its file: `post_tool_use:1:0` is the first in that event's second group."""
    event = re.sub(r"\B(?=[A-Z])", "_", hook.event).lower()
    for group_number, group in enumerate(hooks["hooks"][hook.event]):
        handlers = value_at(group, ["hooks"])
        if not isinstance(handlers, list):
            continue
        for number, handler in enumerate(handlers):
            if hook.plain_command in json.dumps(handler):
                return f"{event}:{group_number}:{number}"
    return ""


def _with_first_line(text: str, line: str) -> str:
    if text.startswith(BOM):
        return BOM + _with_first_line(text.removeprefix(BOM), line)
    return line + line_ending(text) + text


def _parse(text: str | None, path: Path) -> JsonObject:
    try:
        return tomllib.loads((text or "").removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        raise CtxError(f"cannot use this TOML: {error}", "mend it, then run this again", path) from None

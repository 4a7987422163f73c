"""`ctx setup CLIENT`: skills, the MCP server, hooks, and a few lines of instructions."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ctx_knowledge.agents.changeset import Change, apply_changes, json_change, marked_block
from ctx_knowledge.agents.clients import CLIENTS, INSTRUCTIONS, Client
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import BOM, read_if_present, read_text

_MARKS = ("<!-- ctx: begin -->", "<!-- ctx: end -->")
_HOOK = r"ctx hook (session-start|post-edit)"
_OURS = "<!-- `ctx setup` wrote this file, and replaces it. Delete this line to make it yours. -->"


def set_up_client(top: Path, name: str, *, remove: bool, dry_run: bool) -> dict[Path, str]:
    client = CLIENTS[name]
    others = [CLIENTS[other] for other in CLIENTS if other != name and has_hooks(top, CLIENTS[other])]
    changes = {
        top / client.servers_file: _server(top / client.servers_file, client, remove),
        top / client.hooks_file: json_change(top / client.hooks_file, _hooks(client, remove)),
        **_instructions(top, name, remove, shared=bool(others)),
    }
    if not (remove and any(other.skills == client.skills for other in others)):
        changes |= {path: _skill(text, remove) for path, text in skill_files(top, client)}
    done = apply_changes(top, changes, dry_run=dry_run)
    for path in (path for path, change in done.items() if change == "removed" and not dry_run):
        with suppress(OSError):
            for folder in path.parents[: len(path.parents) - len(top.parents) - 1]:
                folder.rmdir()
    return done


def has_hooks(top: Path, client: Client) -> bool:
    return bool(re.search(f'"{_HOOK}"', read_if_present(top / client.hooks_file) or ""))


def skill_files(top: Path, client: Client) -> Iterator[tuple[Path, str]]:
    # A wheel has the skills inside the package. A checkout has them at its top.
    package = Path(__file__).parent.parent
    source = package / "skills" if (package / "skills").is_dir() else package.parent.parent / "skills"
    for path in sorted(source.glob("*/SKILL.md")):
        yield top / client.skills / path.parent.name / path.name, f"{read_text(path)}\n{_OURS}\n"


def _skill(text: str, remove: bool) -> Change:
    def change(old: str | None) -> str | None:
        if old is not None and (_OURS not in old or (old.replace("\r\n", "\n") == text and not remove)):
            return old
        return None if remove else text

    return change


def _instructions(top: Path, name: str, remove: bool, shared: bool) -> dict[Path, Change]:
    agents, claude = top / "AGENTS.md", top / "CLAUDE.md"
    in_agents = {} if remove and shared else {agents: marked_block(agents, *_MARKS, None if remove else INSTRUCTIONS)}
    if name != "claude" or claude.resolve() == agents.resolve():
        return in_agents
    text = read_if_present(claude)
    if remove:
        return in_agents | {claude: marked_block(claude, *_MARKS, None)}
    if text is None:  # Claude Code stops reading AGENTS.md once there is a CLAUDE.md, unless that imports it.
        return in_agents | {claude: marked_block(claude, *_MARKS, "@AGENTS.md")}
    return in_agents if re.search(r"@(\./)?AGENTS\.md", text) else {claude: marked_block(claude, *_MARKS, INSTRUCTIONS)}


def _server(path: Path, client: Client, remove: bool) -> Change:
    """A server called `ctx` that the user has set up their own way is left to them."""

    def edit(settings: dict[str, Any]) -> None:
        servers = _part(settings, client.servers_key, dict)
        if not remove:
            servers.setdefault("ctx", dict(client.server))
        elif servers.get("ctx") == client.server:
            del servers["ctx"]
        if not servers:
            del settings[client.servers_key]

    return _toml_server(path, client, remove) if path.suffix == ".toml" else json_change(path, edit)


def _toml_server(path: Path, client: Client, remove: bool) -> Change:
    marks = ("# ctx: begin", "# ctx: end")
    table = "\n".join(
        [f"[{client.servers_key}.ctx]", *(f"{key} = {json.dumps(v)}" for key, v in client.server.items())]
    )

    def parsed(text: str | None) -> dict[str, Any]:
        try:
            return tomllib.loads((text or "").removeprefix(BOM))
        except tomllib.TOMLDecodeError as error:
            raise CtxError(f"cannot add to this TOML: {error}", "mend it, then run this again", path) from None

    def change(text: str | None) -> str | None:
        parsed(text)
        without = marked_block(path, *marks, None)(text)
        if remove or "ctx" in parsed(without).get(client.servers_key, {}):
            return without
        parsed(new := marked_block(path, *marks, table)(text))
        return new

    return change


def _hooks(client: Client, remove: bool) -> Callable[[dict[str, Any]], None]:
    def edit(settings: dict[str, Any]) -> None:
        if client.hooks_version:
            settings.setdefault("version", client.hooks_version)
        hooks = _part(settings, "hooks", dict)
        for event, ours in client.hooks.items():
            entries = _part(hooks, event, list)
            if remove:
                entries[:] = filter(None, map(_without_ours, entries))
            elif not re.search(_HOOK, json.dumps(entries)):
                entries.append(ours)
            if not entries:
                del hooks[event]
        if not hooks:
            del settings["hooks"]
        if settings.keys() == {"version"}:
            settings.clear()

    return edit


def _without_ours(entry: Any) -> Any:
    """A hook, or a group of them, with ours taken out. `None` if nothing else is in it."""
    if not isinstance(entry, dict):
        return entry
    if isinstance(group := entry.get("hooks"), list) and group:
        kept = list(filter(None, map(_without_ours, group)))
        return {**entry, "hooks": kept} if kept else None
    return None if re.fullmatch(_HOOK, str(entry.get("command") or entry.get("bash"))) else entry


def _part(settings: dict[str, Any], key: str, shape: type) -> Any:
    if not isinstance(part := settings.setdefault(key, shape()), shape):
        raise CtxError(f"`{key}` is not {'a list' if shape is list else 'an object'}", "mend it, then run this again")
    return part

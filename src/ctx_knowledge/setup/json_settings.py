"""Putting ctx's hooks, server and permissions into a client's JSON settings, beside whatever the user has there."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from ctx_knowledge.setup.changeset import JsonObject, list_at, object_at
from ctx_knowledge.setup.clients import PREAMBLES, Client, Hook, Setting

_COMMAND_KEYS = ("command", "bash", "powershell")


def files_of(client: Client) -> list[str]:
    files = [setting.file for setting in client.settings]
    if client.hooks:
        files.append(client.hooks_file)
    return list(dict.fromkeys(files))


def path_of(top: Path, file: str) -> Path:
    """OpenCode's settings go by two names, and the one that the project has is used."""
    with_comments = top / "opencode.jsonc"
    if file == "opencode.json" and with_comments.exists() and not (top / file).exists():
        return with_comments
    return top / file


def put_in(client: Client, file: str, settings: JsonObject) -> None:
    """Add what a client needs to the `settings` that were read from one of its files."""
    if not settings:
        settings.update(PREAMBLES.get(file, {}))
    for setting in client.settings:
        if setting.file == file:
            _add_setting(settings, setting)
    if file == client.hooks_file:
        _add_hooks_and_rules(client, settings)


def take_out(client: Client, file: str, settings: JsonObject) -> None:
    """Undo `put_in`. A setting that the user has changed since is left."""
    for setting in client.settings:
        if setting.file == file and value_at(settings, setting.keys) == setting.value:
            _delete(settings, setting.keys)
    if file == client.hooks_file:
        _remove_hooks_and_rules(client, settings)
    if settings == PREAMBLES.get(file):
        settings.clear()


def value_at(settings: object, keys: Sequence[str]) -> object:
    """The value under these nested keys, or `None` if there is none."""
    for key in keys:
        if not isinstance(settings, dict):
            return None
        settings = settings.get(key)
    return settings


def _add_hooks_and_rules(client: Client, settings: JsonObject) -> None:
    for hook in client.hooks:
        entries = list_at(object_at(settings, "hooks"), hook.event)
        _add_hook(entries, hook, client.entry_for(hook))

    for rule in client.allowed:
        rules = list_at(object_at(settings, "permissions"), "allow")
        if rule not in rules:
            rules.append(rule)


def _remove_hooks_and_rules(client: Client, settings: JsonObject) -> None:
    for hook in client.hooks:
        keys = ["hooks", hook.event]
        entries = _items_at(settings, keys)
        _shorten(settings, keys, kept=_without_hook(entries, hook))

    keys = ["permissions", "allow"]
    rules = _items_at(settings, keys)
    _shorten(settings, keys, kept=[rule for rule in rules if rule not in client.allowed])


def _add_setting(settings: JsonObject, setting: Setting) -> None:
    *sections, key = setting.keys
    if sections == ["permission"]:
        # OpenCode takes one answer for every tool, in a short form or a long one. Ours must not loosen it.
        permission = settings.get("permission")
        if permission in ("ask", "deny") or value_at(permission, ["*"]) == "deny":
            return
        if permission == "allow":
            settings["permission"] = {"*": "allow"}
    _section(settings, sections).setdefault(key, setting.value)


def _section(settings: JsonObject, keys: Sequence[str]) -> JsonObject:
    for key in keys:
        settings = object_at(settings, key)
    return settings


def _items_at(settings: JsonObject, keys: Sequence[str]) -> list[object]:
    items = value_at(settings, keys)
    if isinstance(items, list):
        return items
    return []


def _shorten(settings: JsonObject, keys: Sequence[str], kept: list[object]) -> None:
    """Keep only these items of a list. A list that this empties goes."""
    items = _items_at(settings, keys)
    if kept:
        items[:] = kept
    elif items:
        _delete(settings, keys)


def _delete(settings: JsonObject, keys: Sequence[str]) -> None:
    """Delete a value, and with it each object that held nothing else."""
    key, *deeper = keys
    if deeper:
        _delete(settings[key], deeper)
        if settings[key]:
            return
    del settings[key]


def _add_hook(entries: list[object], hook: Hook, entry: JsonObject) -> None:
    """A hook that is there already keeps the timeout and the matcher that the user gave it."""
    if hook.plain_command not in json.dumps(entries):
        entries.append(entry)
        return
    [wanted] = _handlers_in([entry])
    for handler in _handlers_in(entries):
        outdated = [key for key in _COMMAND_KEYS if handler.get(key) == hook.plain_command]
        if outdated:  # As the first release wrote it.
            handler.update({**wanted, **handler, **dict.fromkeys(outdated, hook.command)})


def _handlers_in(entries: Sequence[object]) -> Iterator[JsonObject]:
    """The objects that name a command. Some clients have them in groups."""
    for entry in entries:
        if not isinstance(entry, dict):
            continue
        if isinstance(entry.get("hooks"), list):
            yield from _handlers_in(entry["hooks"])
        else:
            yield entry


def _without_hook(entries: list[object], hook: Hook) -> list[object]:
    """Hooks, or groups of them, with this one taken out. A group that held nothing else goes too."""
    kept = []
    for entry in entries:
        if not isinstance(entry, dict):
            kept.append(entry)
        elif isinstance(entry.get("hooks"), list) and entry["hooks"]:
            members = _without_hook(entry["hooks"], hook)
            if members:
                kept.append({**entry, "hooks": members})
        elif not any(entry.get(key) in (hook.command, hook.plain_command) for key in _COMMAND_KEYS):
            kept.append(entry)
    return kept

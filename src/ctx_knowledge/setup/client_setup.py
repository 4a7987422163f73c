"""What setting up a client changes: skills, the MCP server, hooks, and a few lines of instructions."""

import re
from functools import partial
from pathlib import Path

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.setup import codex, instructions, json_settings
from ctx_knowledge.setup.changeset import Change, json_change, read_settings
from ctx_knowledge.setup.clients import CLIENTS, Client

_OURS = "`ctx setup` wrote this file, and replaces it. Delete this line to make it yours."
_OUR_HOOK = re.compile(r'"ctx hook [a-z-]+(; exit 0)?"')


def changes_to_install(top: Path, name: str) -> dict[Path, Change]:
    """The change to each file that sets up the client called `name` in the project at `top`."""
    client = CLIENTS[name]
    changes = {}
    if name == "codex":
        changes[top / codex.CONFIG_FILE] = codex.put_in(top / codex.CONFIG_FILE)
    for file in json_settings.files_of(client):
        path = json_settings.path_of(top, file)
        changes[path] = json_change(path, partial(json_settings.put_in, client, file))
    changes |= _removing_unneeded_instructions(top, name)
    own = instructions.file_for(top, name)
    changes[own] = instructions.put_in(own)
    for path, text in _copied_files(top, name).items():
        changes[path] = _copy_change(text)
    return changes


def changes_to_remove(top: Path, name: str) -> dict[Path, Change]:
    """The changes that take a client's set-up out. What another client that is set up also uses is left alone."""
    client = CLIENTS[name]
    changes = {}
    if name == "codex":
        changes[top / codex.CONFIG_FILE] = codex.take_out(top / codex.CONFIG_FILE)
    for file in json_settings.files_of(client):
        path = json_settings.path_of(top, file)
        changes[path] = json_change(path, partial(json_settings.take_out, client, file))
    changes |= _removing_unneeded_instructions(top, name)
    copies = set(_copied_files(top, name))
    for other in _others_set_up(top, name):
        copies -= _copied_files(top, other).keys()
    for path in sorted(copies):
        changes[path] = _copy_change(None)
    return changes


def has_hooks(top: Path, client: Client) -> bool:
    """Whether ctx's hooks are in a client's settings, which is the sign that it is set up."""
    text = read_settings(top / client.hooks_file)
    if text is None:
        return False
    is_plugin = not client.hooks
    return is_plugin or bool(_OUR_HOOK.search(text))


def _others_set_up(top: Path, name: str) -> list[str]:
    others = [other for other in CLIENTS if other != name]
    return [other for other in others if _may_be_set_up(top, CLIENTS[other])]


def _may_be_set_up(top: Path, client: Client) -> bool:
    """A client whose settings cannot be read counts as set up, so that nothing that it needs is taken away."""
    try:
        return has_hooks(top, client)
    except (CtxError, OSError):
        return True


def _removing_unneeded_instructions(top: Path, name: str) -> dict[Path, Change]:
    """Take the instructions out of this client's file and AGENTS.md, where no other client needs them."""
    paths = {top / instructions.SHARED_FILE, instructions.file_for(top, name)}
    for other in _others_set_up(top, name):
        try:
            paths.discard(instructions.file_for(top, other))
        except (CtxError, OSError):
            paths.discard(top / instructions.SHARED_FILE)
    return {path: instructions.take_out(path) for path in sorted(paths)}


def _copied_files(top: Path, name: str) -> dict[Path, str]:
    """The files that are wholly ours, with their texts: the skills, and the plugin for OpenCode."""
    client = CLIENTS[name]
    package = Path(__file__).parent.parent
    skills = package / "skills"
    if not skills.is_dir():  # A wheel has the skills inside the package. A checkout has them at its top.
        skills = package.parent.parent / "skills"
    files = {}
    for path in sorted(skills.glob("*/SKILL.md")):
        text = path.read_text(encoding="utf-8")
        files[top / client.skills / path.parent.name / path.name] = f"{text}\n<!-- {_OURS} -->\n"
    if name == "opencode":
        text = (package / "setup/opencode.js").read_text(encoding="utf-8")
        files[top / client.hooks_file] = f"{text}\n// {_OURS}\n"
    return files


def _copy_change(text: str | None) -> Change:
    """Write a copy, or with `None` remove it, unless the user has made it their own."""

    def change(saved: str | None) -> str | None:
        if saved is None:
            return text
        if _OURS not in saved or saved.replace("\r\n", "\n") == text:
            return saved
        return text

    return change

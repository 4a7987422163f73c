"""`ctx setup …`, `ctx doctor` and `ctx mcp serve`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.agents.client_setup import set_up_client
from ctx_knowledge.agents.doctor import checkup
from ctx_knowledge.agents.git_setup import set_up_git
from ctx_knowledge.cli.arguments import DryRun, Json, project, project_if_any
from ctx_knowledge.cli.output import say, say_all, say_json, table, warn
from ctx_knowledge.knowledge.scaffold import initialise
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.extras import has_extra, how_to_install, require_extra
from ctx_knowledge.project.locate import project_or_repository

Remove = Annotated[bool, typer.Option("--remove", help="Take out what this command puts in.")]


def git(remove: Remove = False, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Have git merge the pages entry by entry.

    Commit .gitattributes. Git does not clone its config, so run this once in each clone.

    Example:
      ctx setup git
    """
    _report(set_up_git(project(), remove=remove, dry_run=dry_run), dry_run, as_json)


def _client_command(name: str, title: str) -> Callable[..., None]:
    def command(remove: Remove = False, dry_run: DryRun = False, as_json: Json = False) -> None:
        existing = project_if_any()
        here = existing or project_or_repository(Path.cwd())
        done = set_up_client(here.top, name, remove=remove, dry_run=dry_run)
        if not (existing or remove):
            done |= dict.fromkeys([here.context] if dry_run else initialise(here.context).created, "created")
        _report(done, dry_run, as_json)
        if not (remove or has_extra("mcp")):
            warn(f"warning: the MCP server needs its extra; {how_to_install('mcp')}")

    command.__doc__ = f"""Give {title} the skills, hooks and MCP server.

    It keeps your own settings, and starts a project if there is none. Commit what it writes.

    Example:
      ctx setup {name}
    """
    return command


claude = _client_command("claude", "Claude Code")
codex = _client_command("codex", "Codex")
cursor = _client_command("cursor", "Cursor")
copilot = _client_command("copilot", "GitHub Copilot")


def doctor(as_json: Json = False) -> None:
    """Check the installation: PATH, the merge driver, hooks and extras.

    Example:
      ctx doctor
    """
    checks = checkup(project_if_any())
    ok = all(check.state != "problem" for check in checks)
    if as_json:
        say_json({"ok": ok, "checks": [check._asdict() for check in checks]})
    else:
        marks = {"ok": "✓", "off": "-", "problem": "✗"}
        say_all(table(((f"{marks[state]} {name}", message) for name, state, message in checks), "<<"))
    raise typer.Exit(0 if ok else 1)


def serve() -> None:
    """Serve the project to an agent's client, over stdin and stdout.

    Example:
      ctx mcp serve
    """
    require_extra("mcp")
    here = project()
    from ctx_knowledge.agents import server

    server.serve(here)


def _report(done: dict[Path, str], dry_run: bool, as_json: bool) -> None:
    if as_json:
        say_json({"dry_run": dry_run, "files": [{"path": place(path), "change": verb} for path, verb in done.items()]})
    elif done:
        say_all(table(((f"would be {verb}" if dry_run else verb, place(path)) for path, verb in done.items()), "<<"))
    else:
        say("Nothing to change")

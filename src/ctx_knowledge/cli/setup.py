"""`ctx setup …`, `ctx doctor` and `ctx mcp serve`."""

from collections.abc import Callable
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import DryRun, Json, context_folder, project, project_if_any
from ctx_knowledge.cli.output import say, say_all, say_json, table, warn_of
from ctx_knowledge.operations import setup as operations
from ctx_knowledge.operations.setup import SetUpClient, SetUpGit
from ctx_knowledge.results.setup import SetUp

_MARKS = {"ok": "✓", "off": "-", "problem": "✗"}

Remove = Annotated[bool, typer.Option("--remove", help="Take out what this command puts in.")]


def git(
    inbox: Annotated[bool, typer.Option("--inbox", help="Make each add a new file in .context/inbox/.")] = False,
    remove: Remove = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Have git merge the pages entry by entry.

    Commit .gitattributes. Git does not clone its config, so run this once in each clone.

    With --inbox, branches that add never conflict, even where no driver runs. --inbox --remove turns that off.

    Example:
      ctx setup git
    """
    _report(operations.set_up_git(project(), SetUpGit(inbox=inbox, remove=remove, dry_run=dry_run)), as_json)


def _client_command(name: str, title: str) -> Callable[..., None]:
    def command(remove: Remove = False, dry_run: DryRun = False, as_json: Json = False) -> None:
        request = SetUpClient(client=name, remove=remove, dry_run=dry_run)
        _report(operations.set_up_client(project_if_any(), request), as_json)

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
gemini = _client_command("gemini", "Gemini CLI")
opencode = _client_command("opencode", "OpenCode")


def doctor(as_json: Json = False) -> None:
    """Check the installation: PATH, the merge driver, hooks and extras.

    It runs each hook and the MCP server once. It starts no client, and says what it could not check.

    Example:
      ctx doctor
    """
    checkup = operations.check_installation(project_if_any())
    if as_json:
        say_json(checkup)
    else:
        rows = [(f"{_MARKS[check['state']]} {check['name']}", check["message"]) for check in checkup["checks"]]
        say_all(table(rows, "<<"))
    if not checkup["ok"]:
        raise typer.Exit(1)


def serve() -> None:
    """Serve the project to an agent's client, over stdin and stdout.

    Example:
      ctx mcp serve
    """
    operations.require_server()
    context = context_folder()
    from ctx_knowledge.mcp import server

    server.serve(context)


def _report(done: SetUp, as_json: bool) -> None:
    if as_json:
        say_json(done)
    elif done["files"]:
        prefix = "would be " if done["dry_run"] else ""
        say_all(table([(prefix + file["change"], file["path"]) for file in done["files"]], "<<"))
    else:
        say("Nothing to change")
    if not as_json:
        say_all(done["notes"])
    warn_of(done["warnings"])

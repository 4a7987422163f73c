"""`ctx doctor`: whether the parts that other programs run will work."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ctx_knowledge.agents.client_setup import has_hooks, set_up_client
from ctx_knowledge.agents.clients import CLIENTS
from ctx_knowledge.agents.git_setup import configured_driver, set_up_git
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.extras import EXTRAS, has_extra, how_to_install
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project, repository_top

# Codex reads no further than this.
_MOST_INSTRUCTIONS = 32 * 1024


class Check(NamedTuple):
    """`off` is something optional that is not in use."""

    name: str
    state: Literal["ok", "off", "problem"]
    message: str


def checkup(project: Project | None) -> list[Check]:
    checks = [_command(), *((_merge_driver(project), *_clients(project)) if project else ())]
    needed = {"semantic": project and project.settings.semantic, "mcp": any(c.name in CLIENTS for c in checks)}
    for extra in EXTRAS:
        missing = Check(extra, "problem" if needed.get(extra) else "off", f"not installed; {how_to_install(extra)}")
        checks.append(Check(extra, "ok", "the extra is installed") if has_extra(extra) else missing)
    return checks if project else [*checks, Check("project", "off", "there is none here; run `ctx init`")]


def _command() -> Check:
    found = list(dict.fromkeys(filter(None, (shutil.which("ctx", path=folder) for folder in os.get_exec_path()))))
    if not found:
        return Check("PATH", "problem", "`ctx` is not on it, so hooks and git cannot run it; add its folder")
    # Both a script and a Windows launcher name the package that they start. A version manager's shim does not.
    with Path(found[0]).open("rb") as file:
        start = file.read(1 << 20)
    if b"ctx_knowledge" in start or (start[:2] == b"#!" and "shims" in Path(found[0]).parts):
        return Check("PATH", "ok", found[0])
    return Check("PATH", "problem", f"another ctx comes first, {found[0]}; put this one's folder before it")


def _merge_driver(project: Project) -> Check:
    if not (top := repository_top(project.top.resolve())):
        return Check("merge driver", "off", "this is not a git repository")
    if not set_up_git(project, remove=False, dry_run=True):
        return Check("merge driver", "ok", "pages merge entry by entry")
    if configured_driver(top) or "merge=ctx" in (read_if_present(top / ".gitattributes") or ""):
        return Check("merge driver", "problem", "it is only partly set up in this clone; run `ctx setup git`")
    return Check("merge driver", "off", "not set up; run `ctx setup git`")


def _clients(project: Project) -> Iterator[Check]:
    names = [name for name, client in CLIENTS.items() if has_hooks(project.top, client)]
    if not names:
        yield Check("hooks", "off", f"no client is set up; run `ctx setup {'|'.join(CLIENTS)}`")
    for name in names:
        try:
            behind = ", ".join(map(place, set_up_client(project.top, name, remove=False, dry_run=True)))
        except CtxError as error:
            yield Check(name, "problem", str(error))
            continue
        instructions = (read_if_present(project.top / "AGENTS.md") or "").encode()
        if behind:
            yield Check(name, "problem", f"missing or out of date: {behind}; run `ctx setup {name}`")
        elif name == "codex" and instructions.find(b"<!-- ctx: end -->") > _MOST_INSTRUCTIONS:
            yield Check(name, "problem", "Codex stops reading AGENTS.md before ctx's block; move the block up")
        else:
            yield Check(name, "ok", "its hooks, skills, MCP server and instructions are in place")

"""Whether the parts that other programs run will work. What cannot be checked is said, and never all clear."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.project.errors import CtxError, counted, place
from ctx_knowledge.project.extras import EXTRAS, has_extra, how_to_install
from ctx_knowledge.project.git import ignored, is_shallow, left_out
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.results.setup import Check
from ctx_knowledge.setup import git_setup, inbox_setup
from ctx_knowledge.setup.changeset import GUARD_NAME, apply_changes, read_settings
from ctx_knowledge.setup.checkup import off, ok, problem, unchecked
from ctx_knowledge.setup.client_doctor import check_clients, try_programs, what_is_not_checked
from ctx_knowledge.setup.clients import CLIENTS

# A Windows launcher names the package that it starts only at its end, after the program itself.
_LAUNCHER_BYTES = 1024 * 1024
_DRIVER = "merge driver"


def run_checks(project: Project | None) -> list[Check]:
    """Every line that `ctx doctor` prints, in order."""
    if project is None:
        return [_command(), *_extras(needed=set()), off("project", "there is none here; run `ctx init`")]

    # A dry run shows what setting up again would change, which is what is missing or out of date.
    guard = project.top / GUARD_NAME
    command = _command()
    checks = [command, *exclusively(guard, lambda writer: _git(writer, project), dry_run=True)]
    checks += exclusively(guard, lambda writer: _inbox(writer, project), dry_run=True)
    clients = exclusively(guard, lambda writer: check_clients(writer, project.top), dry_run=True)
    needed = set()
    if project.settings.semantic:
        needed.add("semantic")
    if not clients:
        return [*checks, off("hooks", f"no client is set up; run `ctx setup {'|'.join(CLIENTS)}`"), *_extras(needed)]

    checks += clients
    if command["state"] == "ok":
        checks += try_programs(project)
    else:
        checks.append(off("hooks", "they were not run, since this ctx is not the one on the PATH"))
    checks.append(what_is_not_checked([client["name"] for client in clients]))
    return [*checks, *_extras({*needed, "mcp"})]


def _command() -> Check:
    found = shutil.which("ctx")
    if found is None:
        return problem("PATH", "`ctx` is not on it, so hooks and git cannot run it; add its folder")
    try:
        with Path(found).open("rb") as file:
            program = file.read(_LAUNCHER_BYTES)
    except OSError as error:
        return unchecked("PATH", error)
    # Both a script and a Windows launcher name the package that they start. A version manager's shim does not.
    is_shim = program.startswith(b"#!") and "shims" in Path(found).parts
    if b"ctx_knowledge" in program or is_shim:
        return ok("PATH", found)
    return problem("PATH", f"another ctx comes first, {found}; put this one's folder before it")


def _git(writer: Writer, project: Project) -> list[Check]:
    if repository_top(project.top.resolve()) is None:
        return [off(_DRIVER, "this is not a git repository")]
    try:
        # Where the context folder is a submodule, that is the repository that merges the pages.
        top = git_setup.repositories_to_set_up(project)[-1]
        return [_merge_driver(writer, project, top), *_limits_of_clone(project)]
    except (CtxError, OSError) as error:
        return [unchecked(_DRIVER, error)]


def _merge_driver(writer: Writer, project: Project, top: Path) -> Check:
    driver = git_setup.configured_driver(top)
    missing, _ = git_setup.change_attributes(writer, project, top, remove=False)
    if not missing:
        if driver == git_setup.DRIVER:
            return ok(_DRIVER, "pages merge entry by entry")
        if driver == git_setup.EARLIER_DRIVER:
            return ok(_DRIVER, "pages merge entry by entry; `ctx setup git` installs a newer line for it")

    attributes = read_settings(top / ".gitattributes") or ""
    if driver or git_setup.ATTRIBUTE in attributes:
        return problem(_DRIVER, "it is only partly set up in this clone; run `ctx setup git`")
    return off(_DRIVER, "not set up; run `ctx setup git`")


def _limits_of_clone(project: Project) -> Iterator[Check]:
    """What this clone keeps ctx from seeing."""
    top = project.top.resolve()
    context = top / project.context.name
    if ignored(top, [context]):
        yield off("sharing", f"git ignores {place(context)}, so the memory is not shared and a loss cannot be seen")
    if is_shallow(top):
        yield off("history", "this clone is shallow, so older changes are unknown; `git fetch --unshallow` gets them")
    absent = [path for path in left_out(top) if path.is_relative_to(context)]
    if absent:
        message = f"the sparse checkout leaves out {counted(len(absent), 'file')} of it"
        yield problem("memory", f"{message}; run `git sparse-checkout add {place(context)}`")


def _inbox(writer: Writer, project: Project) -> list[Check]:
    if not project.settings.inbox:
        return []
    try:
        without_pointer = apply_changes(writer, inbox_setup.changes_to_point(project, on=True))
    except (CtxError, OSError) as error:
        return [unchecked("inbox", error)]
    if without_pointer:
        return [
            off(
                "inbox",
                f"no line points to it in {', '.join(map(place, without_pointer))}; run `ctx setup git --inbox`",
            )
        ]
    return [ok("inbox", "each add is a new file")]


def _extras(needed: set[str]) -> Iterator[Check]:
    for extra in EXTRAS:
        missing = f"not installed; {how_to_install(extra)}"
        if has_extra(extra):
            yield ok(extra, "the extra is installed")
        elif extra in needed:
            yield problem(extra, missing)
        else:
            yield off(extra, missing)

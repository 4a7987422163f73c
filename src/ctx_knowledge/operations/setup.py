"""Connecting ctx to git and to agents' clients, and checking the result.

Each change is decided from what the files hold, so running a set-up again finishes one that was interrupted.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.knowledge.gaps import absent_roots
from ctx_knowledge.knowledge.scaffold import initialise
from ctx_knowledge.knowledge.templates import FILE_NAMES, template_for
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.extras import has_extra, how_to_install, require_extra
from ctx_knowledge.project.files import list_folder, read_if_present
from ctx_knowledge.project.locate import Project, project_or_repository
from ctx_knowledge.project.repository import common_folder
from ctx_knowledge.project.trust import SETTINGS_NAME
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.results.setup import ChangedFile, Checkup, SetUp, Verb
from ctx_knowledge.setup import git_setup, inbox_setup
from ctx_knowledge.setup.changeset import GUARD_NAME, apply_changes
from ctx_knowledge.setup.client_setup import changes_to_install, changes_to_remove, has_hooks
from ctx_knowledge.setup.clients import CLIENTS
from ctx_knowledge.setup.doctor import run_checks


@dataclass(frozen=True, kw_only=True)
class SetUpGit:
    """With both `inbox` and `remove`, only the inbox is turned off."""

    inbox: bool = False
    remove: bool = False
    dry_run: bool = False


@dataclass(frozen=True, kw_only=True)
class SetUpClient:
    client: str
    remove: bool = False
    dry_run: bool = False


def set_up_git(project: Project, request: SetUpGit) -> SetUp:
    """Have git merge the pages entry by entry, or stop doing so. With `inbox`, turn that on or off too."""
    inbox_changes = {}
    guards = [project.top / GUARD_NAME]
    if request.inbox:
        inbox_changes = inbox_setup.changes_to_turn(project, on=not request.remove)
        guards += [path for path in inbox_setup.pages_with_pointers(project) if path.is_file()]
        project = project._replace(settings=project.settings._replace(inbox=not request.remove))

    installed = {}
    only_turns_inbox_off = request.inbox and request.remove
    if not only_turns_inbox_off:
        installed = {top: git_setup.configured_driver(top) for top in git_setup.repositories_to_set_up(project)}

    def change(writer: Writer) -> dict[Path, Verb]:
        done = apply_changes(writer, inbox_changes)
        to_configure = {}
        for top, driver in installed.items():
            changed, needs_driver = git_setup.change_attributes(writer, project, top, remove=request.remove)
            done.update(changed)
            wanted = ""
            if needs_driver:
                wanted = git_setup.DRIVER
            if driver != wanted:
                to_configure[top] = wanted

        # The config comes last, since the writer cannot undo it. If git fails, the attributes are undone.
        for top, wanted in to_configure.items():
            if not request.dry_run:
                git_setup.configure_driver(top, wanted)
            done[common_folder(top) / "config"] = "updated"
        return done

    done = exclusively(guards, change, dry_run=request.dry_run)
    report = _report(done, dry_run=request.dry_run, warnings=[])
    report["notes"] += _about_inbox(project, request)
    return report


def _about_inbox(project: Project, request: SetUpGit) -> list[str]:
    if request.inbox and request.remove:
        return ["Whatever is in the inbox is still read. `ctx collect` moves it out."]
    if request.remove or project.settings.inbox:
        return []
    return ["GitHub's merge button runs no merge driver. With `ctx setup git --inbox`, adds never conflict there."]


def set_up_client(project: Project | None, request: SetUpClient) -> SetUp:
    """Give a client the skills, hooks and MCP server, or take them out. Where there is no project, start one."""
    if request.client not in CLIENTS:
        raise CtxError(f'there is no client called "{request.client}"', f"use one of {', '.join(CLIENTS)}")
    here = project or project_or_repository(Path.cwd())
    if request.remove:
        return _remove_client(here.top, request)

    warnings = []
    starts_project = project is None or _is_half_started(project, request.client)
    if starts_project:
        # A new file in the place of one that git has would drop all its entries at the next commit.
        absent = absent_roots(here)
        starts_project = not absent
        warnings += [f"no project was started: {gap}" for gap in absent]
    if not has_extra("mcp"):
        warnings.append(f"the MCP server needs its extra; {how_to_install('mcp')}")

    def change_files(writer: Writer) -> dict[Path, Verb]:
        return apply_changes(writer, changes_to_install(here.top, request.client))

    def install(writer: Writer) -> dict[Path, Verb]:
        if not starts_project:
            return change_files(writer)
        # The project comes first, so that hooks are a sign that it was finished.
        started = _start_project(here)
        return change_files(writer) | started

    # Trying it first means that a refusal does not even leave a context folder behind.
    done = exclusively(here.top / GUARD_NAME, change_files, dry_run=True)
    if not request.dry_run:
        done = exclusively(here.top / GUARD_NAME, install)
    elif starts_project:
        done[here.context] = "created"
    report = _report(done, dry_run=request.dry_run, warnings=warnings)
    if CLIENTS[request.client].approval:
        report["notes"].append(CLIENTS[request.client].approval)
    return report


def _start_project(project: Project) -> dict[Path, Verb]:
    """Do what `ctx init` does, and say what became of each file."""
    scaffold = initialise(project.context)
    done: dict[Path, Verb] = dict.fromkeys(scaffold.created, "created")
    if scaffold.adopted or scaffold.sources:
        done[project.top / SETTINGS_NAME] = "updated"
    return done


def _is_half_started(project: Project, client: str) -> bool:
    """Whether a set-up was stopped while it made the project: some files are there, untouched, and no hooks."""
    if not project.context.is_dir() or has_hooks(project.top, CLIENTS[client]):
        return False
    names = [item.name for item in list_folder(project.context) if not item.name.startswith(".")]
    if not set(names) < set(FILE_NAMES):
        return False
    return all(read_if_present(project.context / name) == template_for(name) for name in names)


def _remove_client(top: Path, request: SetUpClient) -> SetUp:
    def remove(writer: Writer) -> dict[Path, Verb]:
        return apply_changes(writer, changes_to_remove(top, request.client))

    done = exclusively(top / GUARD_NAME, remove, dry_run=request.dry_run)
    if not request.dry_run:
        _remove_empty_folders(top, changes_to_remove(top, request.client))
    return _report(done, dry_run=request.dry_run, warnings=[])


def _remove_empty_folders(top: Path, files: Iterable[Path]) -> None:
    """Remove the folders below `top` that held these files, where nothing is left in them."""
    for file in files:
        for folder in file.parents:
            if folder == top:
                break
            with suppress(OSError):
                folder.rmdir()


def _report(done: Mapping[Path, Verb], *, dry_run: bool, warnings: list[str]) -> SetUp:
    files = [ChangedFile(path=place(path), change=verb) for path, verb in done.items()]
    return SetUp(dry_run=dry_run, files=files, notes=[], warnings=warnings)


def check_installation(project: Project | None) -> Checkup:
    """Check the PATH, the merge driver, the clients and the extras, and run each hook once."""
    checks = run_checks(project)
    return Checkup(ok=all(check["state"] != "problem" for check in checks), checks=checks)


def require_server() -> None:
    """Refuse unless the MCP server's extra is installed."""
    require_extra("mcp")

"""The merge driver: `.gitattributes` says which files it merges, and the clone's own config says how to run it."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.knowledge.inbox import inbox_of
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.project.git import git, run_git
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import repository_of
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.project.writer import Writer
from ctx_knowledge.results.setup import Verb
from ctx_knowledge.setup.changeset import apply_changes, marked_block, read_settings

ATTRIBUTE = "merge=ctx"
# The exit status of `ctx merge-driver` when it has merged, and left conflict markers.
CONFLICT_STATUS = 10
# ctx works on a copy of our side, %A. Any status but 0 or that one means that it is missing, is another program, or
# gave up. Git would then keep our side without markers, so git's own merge runs on the untouched file instead. Either
# way the result takes the place of %A whole.
DRIVER = (
    "cp %A %A.ctx && ctx merge-driver -- %O %A.ctx %B %L %P; s=$?; "
    f"case $s in 0) ;; {CONFLICT_STATUS}) s=1;; "
    "*) git merge-file -p --marker-size=%L -L ours -L base -L theirs %A %O %B > %A.ctx; s=$?;; esac; "
    "[ $s -lt 128 ] && mv -f %A.ctx %A && exit $s; rm -f %A.ctx; exit 255"
)
# What the first release installed. It still works.
EARLIER_DRIVER = (
    f"ctx merge-driver -- %O %A %B %L %P; case $? in 0) exit 0;; {CONFLICT_STATUS}) exit 1;; esac; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


def repositories_to_set_up(project: Project) -> list[Path]:
    """The project's repository and, if the context folder is a submodule, that one too: each merges its own files."""
    tops = [repository_of(project.top)]
    if not project.context.is_symlink() and (project.context / ".git").exists():
        tops.append(project.context.resolve())
    return tops


def change_attributes(writer: Writer, project: Project, top: Path, *, remove: bool) -> tuple[dict[Path, Verb], bool]:
    """Put in or take out the project's block. Also say whether any file then still asks for the driver."""
    path = top / ".gitattributes"
    name = "ctx"
    if top in project.top.resolve().parents:
        name = f"ctx in {project.top.resolve().relative_to(top).as_posix()}"
    content = None
    if not remove:
        content = "\n".join(f"{pattern} {ATTRIBUTE}" for pattern in _patterns(project, top))
    change = marked_block(path, f"# {name}: begin", f"# {name}: end", content)
    # Another project in this repository may have a block of its own.
    needs_driver = ATTRIBUTE in (change(read_settings(path)) or "")
    return apply_changes(writer, {path: change}), needs_driver


def configured_driver(top: Path) -> str:
    reply = run_git(top, "config", "--local", "--get", "merge.ctx.driver")
    return reply.output.decode(errors="replace").strip()


def configure_driver(top: Path, driver: str) -> None:
    """Set the driver in the clone's config, or with an empty one take it out."""
    if driver:
        git(top, "config", "--local", "--replace-all", "merge.ctx.driver", driver)
    else:
        git(top, "config", "--local", "--remove-section", "merge.ctx")


def _patterns(project: Project, top: Path) -> Iterator[str]:
    """A pattern for each of the project's pages and checklists that is in this repository."""
    require_trusted(project.archive)
    places = [(project.file("TASKS.md").resolve(), ""), (project.archive.resolve(), "/tasks-*.md")]
    for kind in KINDS:
        root = root_of(project, kind)
        places += [(root.path, ""), (root.folder, "/**/*.md")]
    if project.settings.inbox:
        places.append((inbox_of(project).resolve(), "/*-*.md"))
    for path, ending in places:
        if path.is_relative_to(top):
            yield "/" + _literal(path.relative_to(top).as_posix()) + ending


def _literal(path: str) -> str:
    """A pattern that matches only this path. A space would end it, so that is written as a class."""
    escaped = re.sub(r"([*?\[\\])", r"\\\1", path)
    return re.sub(r"\s", "[[:space:]]", escaped)

"""`ctx setup git`: the merge driver."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.agents.changeset import apply_changes, marked_block
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.project.git import git, run_git
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import repository_of

CONFLICT_STATUS = 10
# Any other status means that ctx is missing, is another program, or gave up. Git would then keep our side
# without markers, so the line ends in git's own merge.
DRIVER = (
    f"ctx merge-driver -- %O %A %B %L %P; case $? in 0) exit 0;; {CONFLICT_STATUS}) exit 1;; esac; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


def set_up_git(project: Project, *, remove: bool, dry_run: bool) -> dict[Path, str]:
    top = repository_of(project.top)
    path, inside = top / ".gitattributes", project.top.resolve().relative_to(top).as_posix()
    name = "ctx" if inside == "." else f"ctx in {inside}"
    content = None if remove else "\n".join(f"{pattern} merge=ctx" for pattern in _patterns(project, top))
    block = marked_block(path, f"# {name}: begin", f"# {name}: end", content)
    done = apply_changes(project.top, {path: block}, dry_run=dry_run)
    # Another project in this repository may still rely on the driver.
    wanted = DRIVER if not remove or (path.exists() and "merge=ctx" in (block(path.read_text("utf-8")) or "")) else ""
    if configured_driver(top) != wanted:
        if not dry_run:
            git(
                top,
                "config",
                "--local",
                *(["merge.ctx.driver", wanted] if wanted else ["--remove-section", "merge.ctx"]),
            )
        done[top / git(top, "rev-parse", "--git-path", "config").decode().strip()] = "updated"
    return done


def configured_driver(top: Path) -> str:
    return run_git(top, "config", "--local", "--get", "merge.ctx.driver")[1].decode().strip()


def _patterns(project: Project, top: Path) -> Iterator[str]:
    for path, suffix in ((project.file("TASKS.md").resolve(), ""), (project.archive.resolve(), "/tasks-*.md")):
        if path.is_relative_to(top):
            yield _pattern(path.relative_to(top), suffix)
    for root in (root_of(project, kind) for kind in KINDS):
        if root.path.is_relative_to(top):
            yield _pattern(root.path.relative_to(top), "")
            yield _pattern(root.folder.relative_to(top), "/**/*.md")


def _pattern(path: Path, suffix: str) -> str:
    literal = re.sub(r"([*?\[\\])", r"\\\1", path.as_posix())
    return "/" + re.sub(r"\s", "[[:space:]]", literal) + suffix

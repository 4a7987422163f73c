"""Running git, and the questions about a working tree that many packages ask it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.repository import common_folder, git_folder, repository_top

# A hook inherits these, relative to a folder that need not be the one that we ask about.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
# A partial clone would fetch what it lacks, and ctx never touches the network.
_OFFLINE = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_CONFIGURATION = (
    # These would change the output that we parse.
    *("-c", "log.showSignature=false"),
    *("-c", "log.follow=false"),
    *("-c", "color.ui=false"),
    # A clone can commit a folder that looks like a bare repository, whose own settings git would then obey.
    *("-c", "safe.bareRepository=explicit"),
)
# The exit status for a program that is not there. Those of errors that stopped git are higher.
_NOT_FOUND = 127
# How `git ls-files -t` tags a file that is kept off the disk on purpose.
SKIP_WORKTREE = "S"


class GitUnavailable(CtxError):
    """There is a repository, but git is not installed or will not open it."""


class Reply(NamedTuple):
    """Git's exit status, its standard output, and its standard error as text."""

    status: int
    output: bytes
    complaint: str


def run_git(
    folder: Path, *arguments: str, stdin: bytes = b"", hook_index: bool = False, timeout: float | None = None
) -> Reply:
    """Run git, and leave its status for the caller to judge. It raises `GitUnavailable` where git cannot be asked.

    After `timeout` seconds git is stopped, and this raises `TimeoutError`.
    With `hook_index`, inside a git hook, it sees the index of the commit being made.
    """
    reply = _run(folder, arguments, stdin, hook_index, timeout)
    # A status of 1 in silence is git's way to say no.
    if reply.status >= _NOT_FOUND or (reply.status and reply.complaint):
        _require_git(folder)
    return reply


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", hook_index: bool = False, timeout: float | None = None
) -> bytes:
    """The output of a git command that must succeed."""
    reply = run_git(folder, *arguments, stdin=stdin, hook_index=hook_index, timeout=timeout)
    if reply.status:
        raise CtxError(f"`git {arguments[0]}` failed: {_reason(reply)}", "mend that, then run this again")
    return reply.output


def split_paths(output: bytes) -> list[str]:
    """The fields of output that was asked for with `-z`."""
    return [field for field in os.fsdecode(output).split("\0") if field]


def object_named(folder: Path, ref: str) -> str:
    """The object name that `ref` stands for. It is empty if there is none, as for `HEAD` before the first commit."""
    reply = run_git(folder, "rev-parse", "--verify", "--quiet", ref)
    if reply.status:
        return ""
    return reply.output.decode().strip()


def is_ancestor(folder: Path, older: str, newer: str) -> bool:
    """Whether the commit `older` is `newer` or in its history."""
    return run_git(folder, "merge-base", "--is-ancestor", older, newer).status == 0


def is_tracked(top: Path, path: Path) -> bool:
    """Whether git tracks this very path, in any letter case. Files below it do not count."""
    name = path.relative_to(top).as_posix()
    listed = split_paths(git(top, "ls-files", "-z", "--", f":(literal,icase){name}"))
    return any(found.count("/") == name.count("/") for found in listed)


def ignored(folder: Path, paths: Iterable[Path]) -> set[Path]:
    """Those of `paths` that a commit would leave out. Outside a repository, none."""
    top = repository_top(folder)
    if top is None:
        return set()
    inside = [path.relative_to(top) for path in paths if path.is_relative_to(top)]
    names = [os.fsencode(f"./{path.as_posix()}\0") for path in inside]
    reply = run_git(top, "check-ignore", "-z", "--stdin", stdin=b"".join(names))
    return {top / name for name in split_paths(reply.output)}


def unmerged(folder: Path) -> list[Path]:
    """The files that a merge or rebase has left conflicted."""
    top = repository_top(folder)
    if top is None:
        return []
    records = split_paths(run_git(top, "ls-files", "-z", "--unmerged").output)
    paths = [top / record.partition("\t")[2] for record in records]
    return list(dict.fromkeys(paths))  # Git lists a file once for each side.


def left_out(folder: Path) -> set[Path]:
    """The files that git has and that a sparse checkout keeps off the disk. Git is asked only in such a checkout."""
    top = repository_top(folder)
    if top is None or not (git_folder(top) / "info" / "sparse-checkout").exists():
        return set()

    paths = set()
    for record in split_paths(git(top, "ls-files", "-z", "-t")):
        tag, _, name = record.partition(" ")
        if tag == SKIP_WORKTREE and not os.path.lexists(top / name):
            paths.add(top / name)
    return paths


def is_shallow(folder: Path) -> bool:
    """Whether the clone has only the latest part of its history."""
    top = repository_top(folder)
    return top is not None and (common_folder(top) / "shallow").exists()


def _run(
    folder: Path, arguments: Iterable[str], stdin: bytes = b"", hook_index: bool = False, timeout: float | None = None
) -> Reply:
    import subprocess

    command = ["git", *_CONFIGURATION, *arguments]
    environment = _environment(folder, hook_index)
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=stdin, capture_output=True, check=False, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError("git took too long") from None
    except FileNotFoundError:
        return Reply(_NOT_FOUND, b"", "git is not on PATH")
    return Reply(done.returncode, done.stdout, done.stderr.decode(errors="replace").strip())


def _environment(folder: Path, hook_index: bool) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    index = os.environ.get("GIT_INDEX_FILE")
    if hook_index and index and repository_top(Path.cwd()) == folder:
        environment["GIT_INDEX_FILE"] = str(folder / index)
    return environment | _OFFLINE


def _require_git(folder: Path) -> None:
    """Raise `GitUnavailable` if a command failed because git is missing or will not open the repository."""
    top = repository_top(folder)
    if top is None:
        return
    probe = _run(top, ["rev-parse", "--git-dir"])
    if probe.status == _NOT_FOUND:
        raise GitUnavailable("git is not on PATH", "install git, or put it on the PATH")
    if "safe.directory" in probe.complaint:
        from ctx_knowledge.project.system import quoted

        remedy = f"if you trust it, run `git config --global --add safe.directory {quoted(top.as_posix())}`"
        raise GitUnavailable("git will not open this repository, since it has another owner", remedy)
    if probe.status:
        raise GitUnavailable(f"git cannot open this repository: {_reason(probe)}", "mend that, then run this again")


def _reason(reply: Reply) -> str:
    return reply.complaint.partition("\n")[0]

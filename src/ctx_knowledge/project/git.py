"""Asking git."""

import os
from collections.abc import Iterable
from pathlib import Path

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import repository_top

# A hook inherits these, relative to a folder that need not be the one that we ask about.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def run_git(folder: Path, *arguments: str, stdin: bytes = b"", hook_index: bool = False) -> tuple[int, bytes, str]:
    """Git's exit status, output and complaint."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    # A partial clone would fetch what it lacks, and ctx never touches the network.
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    if hook_index and (index := os.environ.get("GIT_INDEX_FILE")) and repository_top(Path.cwd()) == folder:
        environment["GIT_INDEX_FILE"] = str(folder / index)
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, input=stdin, capture_output=True, check=False
        )
    except FileNotFoundError:
        return 127, b"", "git is not on PATH"
    return done.returncode, done.stdout, done.stderr.decode(errors="replace").strip()


def git(folder: Path, *arguments: str, stdin: bytes = b"", hook_index: bool = False) -> bytes:
    status, output, complaint = run_git(folder, *arguments, stdin=stdin, hook_index=hook_index)
    if status:
        reason = complaint.partition("\n")[0]
        raise CtxError(f"`git {arguments[0]}` failed: {reason}", "mend that, then run this again")
    return output


def split_paths(output: bytes) -> list[str]:
    """The fields of output that was asked for with `-z`."""
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def ignored(folder: Path, paths: Iterable[Path]) -> set[Path]:
    """Those of `paths` that a commit would leave out. Outside a repository, none."""
    top = repository_top(folder)
    if top is None:
        return set()
    names = b"".join(os.fsencode(f"./{path.relative_to(top).as_posix()}") + b"\0" for path in paths)
    _, output, _ = run_git(top, "check-ignore", "-z", "--stdin", stdin=names)
    return {top / name for name in split_paths(output)}


def unmerged(folder: Path) -> list[Path]:
    """The files that a merge or rebase has left conflicted."""
    top = repository_top(folder)
    if top is None:
        return []
    _, output, _ = run_git(top, "ls-files", "-z", "--unmerged")
    return list(dict.fromkeys(top / record.partition("\t")[2] for record in split_paths(output)))

"""Files as git has them: in a commit, or in the index."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.encoding import check_size
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import SKIP_WORKTREE, git, is_shallow, object_named, run_git, split_paths
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top

UNSHALLOW = "this clone is shallow, so run `git fetch --unshallow`"
# The modes that git gives to what a commit lists.
_FILE_MODES = ("100644", "100755")
_SUBMODULE_MODE = "160000"


class MissingBlob(CtxError):
    """A partial clone knows of a version of a file, and has not fetched its content."""


class Listing(NamedTuple):
    """What a commit holds: the object name of each regular file, and the commit of each submodule."""

    files: dict[Path, str]
    submodules: dict[Path, str]


def repository_of(folder: Path) -> Path:
    """The top of the repository that holds `folder`. It refuses a folder that is in none."""
    top = repository_top(folder.resolve())
    if top is None:
        raise CtxError("this is not in a git repository", "run `git init` first", folder)
    return top


def repositories_of(project: Project) -> list[Path]:
    """The project's repository, and its context folder's if that is a submodule or a link into another."""
    tops = [repository_top(folder.resolve()) for folder in (project.top, project.context)]
    return [top for top in dict.fromkeys(tops) if top]


def has_commit(top: Path, ref: str) -> bool:
    if ref.startswith("-"):
        return False
    return bool(object_named(top, f"{ref}^{{commit}}"))


def commit_named(top: Path, ref: str) -> str | None:
    """The commit that `ref` names. `HEAD` names none before the first commit."""
    if ref.startswith("-"):
        raise CtxError(f'"{ref}" is not a ref', "name a branch, tag or commit")
    status, output, complaint = run_git(top, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
    if status == 0:
        return output.decode().strip()

    if complaint:
        raise CtxError(complaint.splitlines()[0], "check the name, or `git fetch` it")
    if ref == "HEAD" and _is_unborn(top):
        return None
    if is_shallow(top):
        raise CtxError(f'git knows no commit "{ref}"', f"check the name; {UNSHALLOW}")
    raise CtxError(f'git knows no commit "{ref}"', "check the name, or `git fetch` it")


def _is_unborn(top: Path) -> bool:
    """Whether HEAD names nothing yet, as opposed to a commit that is missing from a damaged repository."""
    return not object_named(top, "HEAD")


def shared_commit(top: Path, ref: str) -> str | None:
    """The last commit that HEAD and `ref` share, if this clone has one."""
    commit = commit_named(top, ref)
    if commit is None or ref == "HEAD":
        return commit
    if commit_named(top, "HEAD") in (None, commit):
        return commit
    status, output, _ = run_git(top, "merge-base", commit, "HEAD")
    if status:
        return None
    return output.decode().strip()


def merge_base(top: Path, ref: str) -> str | None:
    """The last commit that HEAD and `ref` share. Only before the first commit may there be none."""
    base = shared_commit(top, ref)
    if base or ref == "HEAD":
        return base
    if is_shallow(top):
        raise CtxError(f'HEAD shares no history with "{ref}"', UNSHALLOW)
    raise CtxError(f'HEAD shares no history with "{ref}"', "name a commit that this branch started from")


def merging(top: Path) -> list[str]:
    """The commits being merged in."""
    path = top / os.fsdecode(git(top, "rev-parse", "--git-path", "MERGE_HEAD")).strip()
    if path.exists():
        return path.read_text().split()
    # A `pre-merge-commit` hook runs before git has written MERGE_HEAD.
    return [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]


def listing_at(top: Path, commit: str) -> Listing:
    listing = Listing(files={}, submodules={})
    for record in split_paths(git(top, "ls-tree", "-rz", commit)):
        details, _, name = record.partition("\t")
        mode, _, object_name = details.split()
        if mode in _FILE_MODES:
            listing.files[top / name] = object_name
        elif mode == _SUBMODULE_MODE:
            listing.submodules[top / name] = object_name
    return listing


def blobs_at(top: Path, commit: str) -> dict[Path, str]:
    """The object name of each regular file in a commit."""
    return listing_at(top, commit).files


def left_out_blobs(top: Path) -> dict[Path, str]:
    """The object name of each file that is in the index and kept off the disk on purpose, as by a sparse checkout."""
    blobs = {}
    for record in split_paths(git(top, "ls-files", "-z", "-t", "--stage", hook_index=True)):
        details, _, name = record.partition("\t")
        tag, mode, object_name, _ = details.split()
        if tag == SKIP_WORKTREE and mode in _FILE_MODES and not os.path.lexists(top / name):
            blobs[top / name] = object_name
    return blobs


def renamed_since(top: Path, commit: str) -> dict[Path, Path]:
    """For each file that git sees as renamed since `commit`, where it was."""
    output = git(top, "diff", "--find-renames=30%", "--diff-filter=R", "--name-status", "-z", commit, "--")
    fields = split_paths(output)  # Three for each rename: a status, the old name and the new one.
    old_names = fields[1::3]
    new_names = fields[2::3]
    return {top / new: top / old for old, new in zip(old_names, new_names, strict=True)}


def conflict_stages(top: Path) -> dict[Path, dict[int, str]]:
    """For each conflicted file, the object names of the base (1), ours (2) and theirs (3)."""
    stages: dict[Path, dict[int, str]] = {}
    for record in split_paths(git(top, "ls-files", "-z", "--unmerged")):
        details, _, name = record.partition("\t")
        _, blob, stage = details.split()
        stages.setdefault(top / name, {})[int(stage)] = blob
    return stages


def read_blobs(top: Path, blobs: Mapping[str, Path]) -> dict[str, bytes]:
    """The content of each of these objects. The path that goes with each is for messages."""
    if not blobs:
        return {}
    names = "".join(f"{blob}\n" for blob in blobs).encode()
    # Sizes are asked for first, so that a file over the limit is never read into memory.
    headers = run_git(top, "cat-file", "--batch-check", stdin=names).output.splitlines()
    sizes = _checked_sizes(blobs, headers)

    # For each object, git writes its header and its content, with a newline after each.
    output = git(top, "cat-file", "--batch", stdin=names)
    contents = {}
    position = 0
    for blob, header, size in zip(blobs, headers, sizes, strict=True):
        start = position + len(header) + len(b"\n")
        contents[blob] = output[start : start + size]
        position = start + size + len(b"\n")
    return contents


def _checked_sizes(blobs: Mapping[str, Path], headers: list[bytes]) -> list[int]:
    """The size of each object, from git's header for it. It refuses one that is missing or too large."""
    sizes = []
    for number, (blob, path) in enumerate(blobs.items()):
        # Some versions of git answer "missing", and others stop at the object that they cannot fetch.
        if number >= len(headers) or headers[number].endswith(b"missing"):
            remedy = f"fetch it with `git cat-file -s {blob}`, or use a clone made without --filter"
            raise MissingBlob("this clone lacks a version of the file", remedy, path)
        size = int(headers[number].split()[2])
        check_size(size, path)
        sizes.append(size)
    return sizes


def ending_on_checkout(path: Path, stored: str) -> str:
    """The line ending that git gives a file which it stores with the ending `stored`."""
    top = repository_top(path.parent)
    if top is None or stored != "\n":
        return stored
    if _converts_to_crlf(top, path.relative_to(top).as_posix()):
        return "\r\n"
    return stored


def _converts_to_crlf(top: Path, name: str) -> bool:
    """Git decides by the file's `text` and `eol` attributes first, and then by its own settings."""
    _, _, text, _, _, eol = split_paths(git(top, "check-attr", "-z", "text", "eol", "--", name))
    if text == "unset":
        return False
    if eol in ("lf", "crlf"):
        return eol == "crlf"
    if _setting(top, "core.autocrlf", "--type=bool-or-str") == "true":
        return True
    return text != "unspecified" and _setting(top, "core.eol") == "crlf"


def _setting(top: Path, name: str, *options: str) -> str:
    return run_git(top, "config", *options, "--get", name).output.decode().strip()


def tracked(top: Path) -> set[Path]:
    """The files in the index. In a hook, that is the index of the commit being made."""
    return {top / name for name in split_paths(git(top, "ls-files", "-z", hook_index=True))}


def tracked_in(project: Project) -> set[Path]:
    """The real paths of the files that the project's repositories track."""
    paths: set[Path] = set()
    for top in repositories_of(project) or [repository_of(project.top)]:
        paths |= tracked(top)
    return paths


def present_files(top: Path) -> list[str]:
    """The files that are tracked, or would be by `git add`."""
    return split_paths(git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def changed_since(top: Path, ref: str) -> list[Path]:
    """The files that differ from the merge base with `ref`, or are new."""
    base = merge_base(top, ref)
    if base is None:
        return [top / name for name in present_files(top)]
    names = split_paths(git(top, "diff", "--name-only", "--no-renames", "-z", base, "--"))
    names += split_paths(git(top, "ls-files", "-z", "--others", "--exclude-standard"))
    return [top / name for name in sorted(set(names))]

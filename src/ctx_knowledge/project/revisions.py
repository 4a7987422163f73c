"""Files as git has them: in a commit, or in the index."""

import os
from collections.abc import Iterable
from pathlib import Path

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import check_size, decode
from ctx_knowledge.project.git import git, run_git, split_paths
from ctx_knowledge.project.locate import repository_top


def repository_of(folder: Path) -> Path:
    if top := repository_top(folder.resolve()):
        return top
    raise CtxError("this is not in a git repository", "run `git init` first", folder)


def commit_named(top: Path, ref: str) -> str | None:
    """The commit that `ref` names. `HEAD` names none before the first commit."""
    if ref.startswith("-"):
        raise CtxError(f'"{ref}" is not a ref', "name a branch, tag or commit")
    status, output, complaint = run_git(top, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
    if status == 0:
        return output.decode().strip()
    if ref == "HEAD" and not complaint:
        return None
    reason = complaint.partition("\n")[0] or f'git knows no commit "{ref}"'
    raise CtxError(reason, "check the name, or `git fetch` it")


def merge_base(top: Path, ref: str) -> str | None:
    """The last commit that HEAD and `ref` share."""
    commit, head = commit_named(top, ref), commit_named(top, "HEAD")
    if commit is None or head in (None, commit):
        return commit
    status, output, _ = run_git(top, "merge-base", commit, "HEAD")
    if status:
        raise CtxError(f'HEAD shares no history with "{ref}"', "in a shallow clone, `git fetch --unshallow`")
    return output.decode().strip()


def merging(top: Path) -> list[str]:
    """The commits being merged in. A `pre-merge-commit` hook runs before git has written MERGE_HEAD."""
    path = top / os.fsdecode(git(top, "rev-parse", "--git-path", "MERGE_HEAD")).strip()
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return path.read_text().split() if path.exists() else named


def blobs_at(top: Path, commit: str) -> dict[Path, str]:
    """The object name of each regular file in a commit."""
    records = (record.partition("\t") for record in split_paths(git(top, "ls-tree", "-rz", commit)))
    return {top / name: details.split()[2] for details, _, name in records if details.startswith("100")}


def renamed_since(top: Path, commit: str) -> dict[Path, Path]:
    """For each file that git sees as renamed since `commit`, where it was."""
    fields = split_paths(git(top, "diff", "--find-renames=30%", "--diff-filter=R", "--name-status", "-z", commit, "--"))
    return {top / new: top / old for old, new in zip(fields[1::3], fields[2::3], strict=True)}


def conflict_stages(top: Path) -> dict[Path, dict[int, str]]:
    """For each conflicted file, the object names of the base (1), ours (2) and theirs (3)."""
    stages: dict[Path, dict[int, str]] = {}
    for record in split_paths(git(top, "ls-files", "-z", "--unmerged")):
        details, _, name = record.partition("\t")
        _, blob, stage = details.split()
        stages.setdefault(top / name, {})[int(stage)] = blob
    return stages


def read_blobs(top: Path, blobs: Iterable[tuple[Path, str]]) -> list[str]:
    """The texts of these objects. Each one's path is for messages."""
    wanted = list(blobs)
    names = "".join(f"{blob}\n" for _, blob in wanted).encode()
    sizes = git(top, "cat-file", "--batch-check", stdin=names).splitlines()
    for (path, _), header in zip(wanted, sizes, strict=True):
        if header.endswith(b"missing"):
            raise CtxError("this clone lacks an earlier version of the file", "run `git fetch`", path)
        check_size(int(header.split()[2]), path)
    output, texts, end = git(top, "cat-file", "--batch", stdin=names), [], 0
    for (path, _), header in zip(wanted, sizes, strict=True):
        start = end + len(header) + 1
        end = start + int(header.split()[2]) + 1
        try:
            texts.append(decode(output[start : end - 1], path))
        except CtxError as error:
            raise CtxError(f"in git, {error.message}", "compare with a later commit", path) from None
    return texts


def tracked(top: Path) -> set[Path]:
    """The files in the index. In a hook, that is the index of the commit being made."""
    return {top / name for name in split_paths(git(top, "ls-files", "-z", hook_index=True))}


def present_files(top: Path) -> list[str]:
    """The files that are tracked, or would be by `git add`."""
    return split_paths(git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def changed_since(top: Path, ref: str) -> list[Path]:
    """The files that differ from the merge base with `ref`, or are new."""
    if not (base := merge_base(top, ref)):
        return [top / name for name in present_files(top)]
    names = split_paths(git(top, "diff", "--name-only", "--no-renames", "-z", base, "--"))
    names += split_paths(git(top, "ls-files", "-z", "--others", "--exclude-standard"))
    return [top / name for name in sorted(set(names))]

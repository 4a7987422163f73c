"""Reading commits and files out of git, with plumbing that the user's settings cannot change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.git import git, run_git
from ctx_knowledge.recall.deadline import Deadline

# A larger file is generated or is data.
LARGEST_FILE = 1_000_000
_FILE_MODES = ("100644", "100755")
_TREE_DIFF = ("diff-tree", "-r", "--relative", "--no-renames")


class Message(NamedTuple):
    time: int
    text: str


class Headings(NamedTuple):
    added: list[str]
    removed: list[str]


class Repository:
    """The git repository around `top`, which may lie inside it. Paths are relative to `top`.

    Past the deadline, a method that needs git raises `TimeoutError`.
    """

    def __init__(self, top: Path, deadline: Deadline) -> None:
        self._top = top
        self._deadline = deadline

    def commit_named(self, name: str) -> str:
        """The commit's full name, or nothing if there is no such commit."""
        arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return run_git(self._top, *arguments).output.decode().strip()

    def commits(self, head: str, most: int) -> list[str]:
        """The latest `most` commits that lead to `head`, newest first."""
        return self._ask("rev-list", f"--max-count={most}", head, "--").decode().split()

    def commits_between(self, old: str, new: str) -> tuple[list[str], list[str]]:
        """The commits that only `old` has, and those that only `new` has."""
        marked = self._ask("rev-list", "--left-right", f"{old}...{new}", "--").decode().split()
        lost = [sha[1:] for sha in marked if sha.startswith("<")]
        gained = [sha[1:] for sha in marked if sha.startswith(">")]
        return lost, gained

    def messages(self, commits: Sequence[str]) -> dict[str, Message]:
        if not commits:
            return {}
        arguments = ("rev-list", "--no-walk", "--stdin", "--encoding=UTF-8", "--format=%ct%n%B%x00")
        messages = {}
        for record in _text(self._ask(*arguments, lines=commits)).split("\0")[:-1]:
            header, time, text = record.lstrip().split("\n", 2)
            messages[header.removeprefix("commit ")] = Message(int(time), text)
        return messages

    def subjects(self, commits: Sequence[str]) -> dict[str, str]:
        return {sha: message.text.partition("\n")[0].strip() for sha, message in self.messages(commits).items()}

    def changed_paths(self, commits: Sequence[str]) -> dict[str, list[str]]:
        """The files that each commit changed. A merge has none."""
        fields = iter(_text(self._ask(*_TREE_DIFF, "--root", "--stdin", "-z", lines=commits)).split("\0"))
        paths = defaultdict(list)
        commit = ""
        for field in fields:
            if field.startswith(":"):
                paths[commit].append(next(fields))
            else:
                commit = field
        return paths

    def changed_headings(self, commits: Sequence[str], pages: Sequence[str]) -> dict[str, Headings]:
        """The text of the `##` headings that each commit added to these files and folders, and took from them.

        Those of a new file are left out: whoever commits a whole page is adopting it, not writing about the code.
        """
        if not commits:
            return {}
        only = [f":(literal){page}" for page in pages]
        patches = _text(self._ask(*_TREE_DIFF, "--root", "--stdin", "-U0", "--text", "--", *only, lines=commits))
        headings = {commit: Headings(added=[], removed=[]) for commit in commits}
        commit = ""
        is_new_file = False
        for line in patches.split("\n"):
            if line in headings:
                commit = line
            elif line.startswith("diff --git "):
                is_new_file = False
            elif line.startswith("new file mode "):
                is_new_file = True
            elif line.startswith("+## ") and not is_new_file:
                headings[commit].added.append(line[4:])
            elif line.startswith("-## "):
                headings[commit].removed.append(line[4:])
        return headings

    def files(self, commit: str) -> Iterator[tuple[str, str]]:
        """The path and blob of each file in a commit."""
        for record in _text(self._ask("ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
            facts, _, path = record.partition("\t")
            mode, _, blob = facts.split()
            if mode in _FILE_MODES:
                yield path, blob

    def files_between(self, old: str, new: str) -> Iterator[tuple[str, str | None]]:
        """The path and new blob of each file that differs. One that is gone has no blob."""
        fields = _text(self._ask(*_TREE_DIFF, "-z", old, new)).split("\0")[:-1]
        for facts, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, _ = facts.split()
            if mode in _FILE_MODES:
                yield path, blob
            else:
                yield path, None

    def uncommitted_paths(self) -> list[str]:
        """The tracked files that may differ from HEAD."""
        output = self._ask("diff-index", "--relative", "--no-renames", "--name-only", "-z", "HEAD", "--")
        return _text(output).split("\0")[:-1]

    def texts(self, blobs: Sequence[str]) -> dict[str, str]:
        """The blobs that are text of a modest size. One that the clone lacks is left out too."""
        sizes = re.findall(r"(\w+) blob (\d+)", self._ask("cat-file", "--batch-check", lines=blobs).decode())
        wanted = {blob: int(size) for blob, size in sizes if int(size) <= LARGEST_FILE}
        output = self._ask("cat-file", "--batch", lines=list(wanted))
        texts = {}
        offset = 0
        for blob, size in wanted.items():
            start = output.index(b"\n", offset) + 1
            data = output[start : start + size]
            offset = start + size + 1
            if b"\0" not in data:
                texts[blob] = _text(data)
        return texts

    def _ask(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        if self._deadline.has_passed:
            raise TimeoutError
        stdin = "".join(f"{line}\n" for line in lines).encode()
        return git(self._top, *arguments, stdin=stdin, timeout=self._deadline.seconds_left)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")

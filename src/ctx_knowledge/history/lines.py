"""Line-by-line merging, which git does for us."""

import re
import tempfile
from pathlib import Path

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import run_git

# Long enough that no user's text will hold such a marker.
_MARKER_SIZE = 97
_CONFLICT = re.compile(
    rf"(?ms)^<{{{_MARKER_SIZE}}} ours\r?\n(?P<ours>.*?)"
    rf"^\|{{{_MARKER_SIZE}}} base\r?\n(?P<base>.*?)"
    rf"^={{{_MARKER_SIZE}}}\r?\n(?P<theirs>.*?)"
    rf"^>{{{_MARKER_SIZE}}} theirs\r?\n"
)
# Nothing but bullets, with their indented and blank lines.
_LIST_ITEMS = re.compile(r"[\r\n]*+[-*+] .*+\n(?:(?:[-*+] |[ \t]).*+\n|\r?\n)*+")
_BEFORE_AN_ITEM = re.compile(r"(?m)^(?=[-*+] )")
# `git merge-file` exits with the number of conflicts, up to this. Any other status is a failure.
_MOST_CONFLICTS = 127


def merge_lines(base: str, ours: str, theirs: str, marker_size: int, *options: str) -> tuple[str, int]:
    """The merged text, and how many conflicts it marks."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in (("ours", ours), ("base", base), ("theirs", theirs)):
            _write_whole(Path(scratch) / name, text.encode())
        arguments = ["-p", f"--marker-size={marker_size}", *options, "ours", "base", "theirs"]
        status, output, complaint = run_git(Path(scratch), "merge-file", *arguments)
    # A git that is missing or broken also has a status in that range, and its empty output would merge as a deletion.
    has_conflicts = 0 < status <= _MOST_CONFLICTS and b"<" * marker_size in output
    if status and not has_conflicts:
        raise CtxError(f"git cannot merge this text: {complaint}", "merge it by hand")
    return output.decode(), status


def _write_whole(path: Path, data: bytes) -> None:
    """Write a scratch file and check its size, since a copy that was cut short would merge as a deletion."""
    path.write_bytes(data)
    if path.stat().st_size != len(data):
        raise OSError("the write of a scratch file was cut short")


def merge_cleanly(base: str, ours: str, theirs: str, ending: str) -> str | None:
    """The merge of two edits, if they touch different lines or only add list items at one place."""
    if "\0" in base + ours + theirs:  # Git would take it for a binary file.
        return None
    text, _ = merge_lines(base + ending, ours + ending, theirs + ending, _MARKER_SIZE, "--diff3")
    if not all(_only_adds_items(conflict) for conflict in _CONFLICT.finditer(text)):
        return None
    return _CONFLICT.sub(_items_of_both, text).removesuffix(ending)


def _only_adds_items(conflict: re.Match[str]) -> bool:
    if conflict["base"]:
        return False
    return all(_LIST_ITEMS.fullmatch(conflict[side]) for side in ("ours", "theirs"))


def _items_of_both(conflict: re.Match[str]) -> str:
    """Our items, then those of theirs that are not among them."""
    known = {item.strip() for item in _BEFORE_AN_ITEM.split(conflict["ours"])}
    _, *their_items = _BEFORE_AN_ITEM.split(conflict["theirs"])
    new_items = [item for item in their_items if item.strip() not in known]
    return conflict["ours"] + "".join(new_items)

"""Line-by-line merging, which git does for us."""

import re
import tempfile
from pathlib import Path

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import run_git

# Long enough that no text of a user's has it.
_SIZE = 97
_HUNK = re.compile(
    rf"(?ms)^<{{{_SIZE}}} ours\r?\n(.*?)^\|{{{_SIZE}}} base\r?\n(.*?)^={{{_SIZE}}}\r?\n(.*?)^>{{{_SIZE}}} theirs\r?\n"
)
_ITEMS = re.compile(r"[\r\n]*+[-*+] .*+\n(?:(?:[-*+] |[ \t]).*+\n|\r?\n)*+")


def merge_lines(base: str, ours: str, theirs: str, marker_size: int, *options: str) -> tuple[str, int]:
    """The merged text, and how many conflicts it marks."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in (("ours", ours), ("base", base), ("theirs", theirs)):
            (Path(scratch) / name).write_bytes(text.encode())
        arguments = ["-p", f"--marker-size={marker_size}", *options, "ours", "base", "theirs"]
        status, output, complaint = run_git(Path(scratch), "merge-file", *arguments)
    if status and not output:
        raise CtxError(f"git cannot merge this text: {complaint}", "merge it by hand")
    return output.decode(), status


def merge_cleanly(base: str, ours: str, theirs: str, ending: str) -> str | None:
    """The merge of two edits, if they touch different lines or only add list items at one place."""
    if "\0" in base + ours + theirs:
        return None
    base, ours, theirs = (text + ending for text in (base, ours, theirs))
    text, _ = merge_lines(base, ours, theirs, _SIZE, "--diff3")
    if any(was or not (_ITEMS.fullmatch(a) and _ITEMS.fullmatch(b)) for a, was, b in _HUNK.findall(text)):
        return None
    return _HUNK.sub(lambda hunk: _both(hunk[1], hunk[3]), text).removesuffix(ending)


def _both(ours: str, theirs: str) -> str:
    mine, others = (re.split(r"(?m)^(?=[-*+] )", side) for side in (ours, theirs))
    known = {item.strip() for item in mine}
    return ours + "".join(item for item in others[1:] if item.strip() not in known)

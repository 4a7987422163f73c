"""Recovering the versions that went into a conflict: from git's index, or else from the markers."""

import re
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.markdown.splice import line_ending, split_lines, with_ending
from ctx_knowledge.project.encoding import decode
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.revisions import conflict_stages, read_blobs

# Git's numbers for the versions of a conflicted file.
_BASE, _OURS, _THEIRS = 1, 2, 3
_MARKER = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# The part of the text that each marker leads to. A marker anywhere else is only text, such as a heading's underline.
_NEXT_PART = {
    ("shared", "<"): "ours",
    ("ours", "|"): "base",
    ("ours", "="): "theirs",
    ("base", "="): "theirs",
    ("theirs", ">"): "shared",
}


class Sides(NamedTuple):
    base: str
    ours: str
    theirs: str


def sides_in_git(path: Path, text: str) -> Sides | None:
    """The versions in git's index, or `None` if only the markers in `text` can give them."""
    top = repository_top(path.parent)
    if top is None:
        return None
    stages = conflict_stages(top).get(path)
    if stages is None:
        return None
    if _OURS not in stages or _THEIRS not in stages:
        if "<<<<<<<" in text:  # Both sides renamed it.
            return None
        remedy = "keep it with `git add`, run `ctx disclosure repair`, and merge or rename the theme again"
        raise CtxError("one side moved or deleted this file, and the other changed it", remedy, path)

    contents = read_blobs(top, dict.fromkeys(stages.values(), path))
    texts = {stage: decode(contents[blob], path) for stage, blob in stages.items()}
    sides = Sides(base=texts.get(_BASE, ""), ours=texts[_OURS], theirs=texts[_THEIRS])

    ending = line_ending(text)
    if ending == line_ending(sides.ours):
        return sides
    # Git converts line endings on checkout.
    return Sides(*(with_ending(side, ending) for side in sides))


def base_if_one_side_deleted(path: Path) -> str | None:
    """The common version of a file that one side changed and the other deleted. `None` for any other file."""
    top = repository_top(path.parent)
    if top is None:
        return None
    stages = conflict_stages(top).get(path, {})
    if stages.keys() not in ({_BASE, _OURS}, {_BASE, _THEIRS}):
        return None
    blob = stages[_BASE]
    return decode(read_blobs(top, {blob: path})[blob], path)


def refuse_if_worked_on(path: Path, text: str, sides: Sides) -> None:
    """Refuse a file that has been edited since the conflict, since merging again would throw those edits away."""
    known = set()
    for side in sides:
        known.update(split_lines(side))

    message = "this file has been worked on since the merge"
    remedy = "finish it and `git add` it, or start again with `git checkout --merge` on it"
    lines = split_lines(text)
    for number, line in enumerate(lines, start=1):
        if line not in known and not _MARKER.fullmatch(line):
            raise CtxError(message, remedy, path, number)
    if not any(line.startswith("<<<<<<<") for line in lines):
        raise CtxError(message, remedy, path)


def sides_in_markers(path: Path, text: str) -> Sides:
    """The two sides, from conflict markers that were committed. The base is unknown, so a merge keeps all of both."""
    ours, theirs = [], []
    part = "shared"
    for line in _LINE.findall(text):
        if (part, line[0]) in _NEXT_PART and _MARKER.fullmatch(line.rstrip("\r\n")):
            part = _NEXT_PART[part, line[0]]
            continue
        if part in ("shared", "ours"):
            ours.append(line)
        if part in ("shared", "theirs"):
            theirs.append(line)

    if part != "shared":
        raise CtxError("a conflict is opened and never closed", "mend it by hand", path)
    sides = Sides(base="", ours="".join(ours), theirs="".join(theirs))
    if sides.ours == text:
        raise CtxError("there is no conflict in this file", "`git status` lists those that have one", path)
    return sides

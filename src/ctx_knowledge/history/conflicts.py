"""Merging files: as git's merge driver, and afterwards for a clone that has no driver."""

import re
from pathlib import Path

from ctx_knowledge.history.merge import Layout, Merged, merge
from ctx_knowledge.history.units import checklist_units, page_units
from ctx_knowledge.knowledge.roots import page_at
from ctx_knowledge.knowledge.tree import parse_in
from ctx_knowledge.markdown.splice import line_ending, split_lines, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_text
from ctx_knowledge.project.locate import project_above, repository_top
from ctx_knowledge.project.revisions import conflict_stages, read_blobs
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.work.checklist import parse_checklist

_MARKER = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")


def layout_of(path: Path) -> tuple[Layout, Path]:
    """How the file merges, and the root whose lock guards it. Any other file is refused."""
    project = project_above(path.absolute().parent)
    tasks = project.file("TASKS.md").resolve() if project else path
    if path.name.lower() == "tasks.md" or (path.resolve() == tasks and project) or path.match("archive/tasks-*.md"):
        return Layout(
            lambda texts: checklist_units([parse_checklist(text, path) for text in texts]), newest_first=True
        ), tasks
    root, page = page_at(path, present=False)
    newest_first = root.settings.newest == "first" and page == root.path
    return Layout(lambda texts: page_units([parse_in(root, page, text) for text in texts]), newest_first), root.path


def run_driver(base: Path, ours: Path, theirs: Path, marker_size: int, path: Path) -> int:
    """Merge into git's scratch file `ours`, and give the number of conflicts."""
    merged = merge(layout_of(path)[0], read_text(base), read_text(ours), read_text(theirs), marker_size)
    ours.write_bytes(merged.text.encode())
    return merged.conflicts


def conflicted_pages(folder: Path) -> list[Path]:
    top = repository_top(folder)
    return [path for path in (conflict_stages(top) if top else ()) if path.exists() and _is_ours(path)]


def resolve(path: Path, *, dry_run: bool = False) -> Merged:
    """Merge a conflicted file again, by entry."""
    layout, root = layout_of(path)
    path = path.resolve()

    def under_lock(writer: Writer) -> Merged:
        text = read_text(path)
        merged = merge(layout, *(_sides_in_git(path, text) or _sides_in_markers(path, text)))
        if not dry_run:
            writer.write(path, text, merged.text)
        return merged

    return exclusively(root, under_lock)


def _sides_in_git(path: Path, text: str) -> tuple[str, str, str] | None:
    top = repository_top(path.parent)
    stages = conflict_stages(top).get(path) if top else None
    if not (top and stages):
        return None
    if not {2, 3} <= stages.keys():
        if "<<<<<<<" in text:  # Both sides renamed it.
            return None
        remedy = "keep it with `git add`, run `ctx disclosure repair`, and merge or rename the theme again"
        raise CtxError("one side moved or deleted this file, and the other changed it", remedy, path)
    sides = dict(zip(stages, read_blobs(top, ((path, blob) for blob in stages.values())), strict=True))
    lines = split_lines(text)
    known = {line for side in sides.values() for line in split_lines(side)}
    typed = [number for number, line in enumerate(lines, 1) if line not in known and not _MARKER.fullmatch(line)]
    if typed or not any(line.startswith("<<<<<<<") for line in lines):
        remedy = "finish it and `git add` it, or start again with `git checkout --merge` on it"
        raise CtxError("this file has been worked on since the merge", remedy, path, min(typed, default=None))
    if line_ending(text) != line_ending(sides[2]):  # Git converts line endings on checkout.
        sides = {stage: with_ending(side, line_ending(text)) for stage, side in sides.items()}
    return sides.get(1, ""), sides[2], sides[3]


def _sides_in_markers(path: Path, text: str) -> tuple[str, str, str]:
    """For markers that were committed. The base is unknown, so everything on either side is kept."""
    ours, theirs, state = [], [], ">"
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        if _MARKER.fullmatch(line.rstrip("\r\n")) and state + line[0] in ("><", "<|", "<=", "|=", "=>"):
            state = line[0]
            continue
        ours += [line] * (state in "<>")
        theirs += [line] * (state in "=>")
    if state != ">":
        raise CtxError("a conflict is opened and never closed", "mend it by hand", path)
    if ours == theirs and "".join(ours) == text:
        raise CtxError("there is no conflict in this file", "`git status` lists those that have one", path)
    return "", "".join(ours), "".join(theirs)


def _is_ours(path: Path) -> bool:
    try:
        layout_of(path)
    except CtxError:
        return False
    return True

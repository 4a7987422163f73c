"""Removing an entry on purpose. What remains is a record of its id, the date and the reason."""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.placement import removals
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.knowledge.tree import load_tree
from ctx_knowledge.markdown.escapes import escape, unescape
from ctx_knowledge.markdown.splice import splice
from ctx_knowledge.project.cache import purge
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import read_if_present, read_text
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.writer import Writer, exclusively


class Removal(NamedTuple):
    id: str
    date: str
    reason: str
    path: Path


def record_path(project: Project, id: str) -> Path:
    """One file a removal, so that two branches' removals never conflict."""
    return project.archive / "removed" / f"{id}.md"


def set_aside_folder(project: Project) -> Path:
    """Where a repair keeps the copy of an entry that was not chosen."""
    return project.archive / "set-aside"


def removals_in(project: Project) -> dict[str, Removal]:
    found = {}
    for path in sorted(project.archive.glob("removed/*.md")):
        said = re.search(r"(\d{4}-\d\d-\d\d):?(.*)", read_text(path))
        day, reason = (said[1], unescape(said[2].strip())) if said else ("", "")
        found[path.stem.capitalize()] = Removal(path.stem.capitalize(), day, reason, path)
    return found


def remove(project: Project, entry: Entry, reason: str) -> Removal:
    """Remove every copy of `entry`. It may be one from an earlier commit, which only needs its record."""
    if not (reason := one_line(reason)):
        raise CtxError("a removal needs a reason", "give one with --reason")
    root, today = root_of(project, entry.kind), date.today().isoformat()

    def under_lock(writer: Writer) -> None:
        tree = load_tree(root)
        present = {other.id for other in tree.entries}
        # What it had consolidated goes with it. The records come first, so that a kill leaves no unexplained gap.
        for id in [entry.id, *(id for id in entry.replaces if id not in present)]:
            path = record_path(project, id)
            writer.write(path, read_if_present(path), f"{id} was removed on {today}: {escape(reason)}\n")
        for page in tree.pages.values():
            if spans := [(copy.start, copy.end) for copy in page.entries if copy.id == entry.id]:
                refuse_any(conflict_markers(page.outline, page.path) + unclosed_block(page.outline, page.path))
                writer.write(page.path, page.text, splice(page.text, removals(page, spans)))
        for path in set_aside_folder(project).glob(f"{entry.id}-*.md"):
            writer.write(path, read_text(path), None)

    exclusively(root.path, under_lock)
    purge(project.top)
    return Removal(entry.id, today, reason, record_path(project, entry.id))


def themes_quoting(project: Project, removed: Entry) -> list[str]:
    """The bullets with a word that only the removed entry had. A digest drafts names and gists from titles."""
    tree = load_tree(root_of(project, removed.kind))
    rest = "".join(entry.text for entry in tree.entries).casefold()
    own = {word for word in re.findall(r"\w{4,}", removed.title.casefold()) if word not in rest}
    quoting = (t for t in tree.themes.values() if own & {*re.findall(r"\w+", f"{t.name} {t.gist}".casefold())})
    return [f"the theme at {place(theme.parent.path, theme.line)}" for theme in quoting]

"""Bringing entries back from git."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ctx_knowledge.history.changes import compare
from ctx_knowledge.history.losses import base_or_none
from ctx_knowledge.history.past import trees_at
from ctx_knowledge.knowledge.corpus import entries_in, load_trees
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.page import Page, parse_page
from ctx_knowledge.knowledge.placement import check_arrived, insertion, removals, returning
from ctx_knowledge.knowledge.removal import record_path, removals_in
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import Tree, load_tree, parse_in
from ctx_knowledge.markdown.splice import Edit, blank_line, splice, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.git import run_git
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import commit_named, repository_of
from ctx_knowledge.project.writer import Writer, exclusively

_COMMITS_SEARCHED = 40


def past_entries(project: Project, ref: str, queries: Sequence[str]) -> list[Entry]:
    """Entries as they are at `ref` or, failing that, at the merge base. With no query, all that are lost."""
    top = repository_of(project.top)
    at_base = entries_in(trees_at(project, base_or_none(top, ref)))
    if not queries:
        return compare(at_base, entries_in(load_trees(project)), removals_in(project)).lost
    at_ref = {entry.id: entry for entry in entries_in(trees_at(project, commit_named(top, ref)))}
    selector = Selector(({entry.id: entry for entry in at_base} | at_ref).values())
    for query in queries:
        if not selector.matches(query):
            seen = _last_seen(project, top, query)
            remedy = f"it is in an earlier commit, so add --from {seen}" if seen else "name a commit with --from"
            raise CtxError(f'no entry is called "{query}" at {ref}', remedy)
    return list(dict.fromkeys(map(selector.one, queries)))


def restore(project: Project, entries: Sequence[Entry]) -> list[Entry]:
    """Put entries back, each on the page that it was on if a bullet still leads there, and otherwise in staging."""
    restored: list[Entry] = []
    for kind in dict.fromkeys(entry.kind for entry in entries):
        restored += _restore_to(project, root_of(project, kind), [e for e in entries if e.kind is kind])
    return restored


def _restore_to(project: Project, root: Root, entries: list[Entry]) -> list[Entry]:
    def under_lock(writer: Writer) -> list[Entry]:
        tree = load_tree(root)
        present = {name: entry for entry in tree.entries for name in (entry.id, entry.key)}
        linked = _linked_pages(tree, entries)
        by_page: dict[Path, list[Entry]] = defaultdict(list)
        for entry in entries:
            if twin := present.get(entry.id) or present.get(entry.key):
                raise CtxError(f'"{entry.title}" is not lost', "`ctx diff` shows its edits", twin.path, twin.line)
            by_page[entry.path if entry.path in linked else root.path].append(entry)
        restored = []
        for path, arriving in by_page.items():
            old = parse_in(root, arriving[0].path, arriving[0].outline.text)
            # A theme file that was deleted comes back with its own title, and its own list of themes.
            start = template_for(root.kind.file_name) if path == root.path else _without_entries(old)
            saved = tree.text_of(path)
            page = _with_recent(tree.pages[path] if saved else parse_in(root, path, start), old)
            refuse_any(conflict_markers(page.outline, path) + unclosed_block(page.outline, path))
            after = parse_in(root, path, splice(page.text, _back_in_place(page, old, arriving, root.settings.newest)))
            restored += check_arrived(page, after, arriving)
            writer.write(path, saved, after.text)
        for entry in entries:
            record = record_path(project, entry.id)
            writer.write(record, read_if_present(record), None)
        return restored

    root.path.parent.mkdir(parents=True, exist_ok=True)
    return exclusively(root.path, under_lock)


def _linked_pages(tree: Tree, entries: list[Entry]) -> set[Path]:
    """The pages that a bullet leads to, or will once a lost page above them is back."""
    linked = {link.path for link in tree.links if link.path.is_relative_to(tree.root.folder)}
    under_lost = [tree.folder_of(path) for path in linked - tree.pages.keys()]
    linked |= {entry.path for entry in entries if any(map(entry.path.is_relative_to, under_lost))}
    return {path for path in linked if not tree.escapes & {path, *path.parents}}


def _back_in_place(page: Page, old: Page, arriving: list[Entry], newest: str) -> list[Edit]:
    """On its old page each goes above the entry that it stood above. Elsewhere it goes by its date."""
    texts = {entry: entry.text + (entry.tail if entry.tail.strip() not in page.text else "") for entry in arriving}
    if any(entry.path != page.path or entry.outline.text != old.text for entry in arriving):
        return returning(page, arriving, list(texts.values()), newest)
    starts = {entry.key: entry.start for entry in page.staging}
    offsets, offset = {}, page.staging_end
    for entry in reversed(old.entries):
        offset = offsets[entry.key] = starts.get(entry.key, offset)
    placed: dict[int, list[str]] = defaultdict(list)
    for entry in sorted(arriving, key=lambda entry: entry.start):
        placed[offsets[entry.key]].append(texts[entry])
    return [insertion(page, at, own) for at, own in placed.items()]


def _with_recent(page: Page, old: Page) -> Page:
    """The page with the headings that its old `###` entries stood under, if those have gone too."""
    if page.recent or not old.recent or page.path != old.path:
        return page
    headings = "## Recent\n\n" if page.themes else "## Themes\n\n## Recent\n\n"
    text = page.text + blank_line(page.text, page.ending) + with_ending(headings, page.ending)
    return parse_page(text, page.kind, page.path)


def _without_entries(page: Page) -> str:
    return splice(page.text, removals(page, [(entry.start, entry.tail_end) for entry in page.entries]))


def _last_seen(project: Project, top: Path, query: str) -> str | None:
    """The latest of the recent commits to these files that has the entry."""
    roots = [root_of(project, kind) for kind in KINDS]
    places = [str(path) for root in roots for path in (root.path, root.folder) if path.is_relative_to(top)]
    commits = run_git(top, "rev-list", f"--max-count={_COMMITS_SEARCHED}", "HEAD", "--", *places)[1].decode().split()
    return next((c[:12] for c in commits if Selector(entries_in(trees_at(project, c))).matches(query)), None)

"""Adding an entry, or a bullet to a convention."""

import os
import re
from collections.abc import Sequence, Set
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.compose import Draft, bullet, dated_entry, one_line, part, section, tidy
from ctx_knowledge.knowledge.editing import Editor, OpenPage
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.gaps import Gap, gaps_in_tree
from ctx_knowledge.knowledge.identity import hashed_id, identity, read_heading
from ctx_knowledge.knowledge.inbox import files_in, text_or_nothing
from ctx_knowledge.knowledge.inbox_files import filler_for, new_path
from ctx_knowledge.knowledge.kinds import CONVENTION, DECISION, LEARNING
from ctx_knowledge.knowledge.lint.warnings import too_big
from ctx_knowledge.knowledge.page import Page, page_of, parse_page
from ctx_knowledge.knowledge.placement import insertion, place_for_newest
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.knowledge.repeats import has_rule, near_miss, says_the_same
from ctx_knowledge.knowledge.roots import Root, root_of, theme_paths
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.stamping import first_stamp, next_stamp, stamps_from
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import Tree, load_tree, parse_in
from ctx_knowledge.markdown.fields import field_lines, split_values
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, blank_line, end_of_line, is_rule, text_before, with_ending
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_listed, read_text
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option


class Added(NamedTuple):
    """What came of an add.

    `due` warns if the page has become worth digesting. `gaps` are unread places that may hide a section of this title.
    `existing` means that the same was there already, so nothing was written.
    `near_miss` is a section that may have been meant instead of a new one.
    """

    entry: Entry
    due: list[Finding]
    gaps: Sequence[Gap] = ()
    existing: bool = False
    near_miss: Entry | None = None


def add(editor: Editor, project: Project, root: Root, draft: Draft) -> Added:
    """Add a draft to a root, a theme or the inbox, unless the very same is there. No removed id is used again."""
    if root.kind is CONVENTION:
        return _add_convention(editor, root, draft, removed_ids(project))
    return _add_dated(editor, project, root, draft)


def _add_dated(editor: Editor, project: Project, root: Root, draft: Draft) -> Added:
    """Add a learning or a decision."""
    opened, page = _open_root(editor, root)
    removed = removed_ids(project)
    themes, _ = theme_paths(root)
    theme_texts = {path: _theme_text(path) for path in themes}
    inbox_texts = {}
    if root.inbox:  # There may be thousands, and strings are much quicker than paths.
        inbox_texts = {file.path: text_or_nothing(file.path) for file in files_in(root.inbox, root.kind.name)}
    other_texts = theme_texts | inbox_texts

    namesakes = _namesakes(root, page, other_texts, draft.title)
    existing = _same_as(draft, [entry for entry in namesakes if entry.id not in removed])
    if existing:
        return Added(existing, due=[], existing=True)

    texts = [page.text, *other_texts.values(), _other_dated_root(project, root)]
    timestamp = _free_timestamp(root, draft.title, texts, namesakes, removed)
    text = dated_entry(root.kind, draft, timestamp)

    if root.settings.inbox:
        entry = _save_in_inbox(editor, root, with_ending(text, page.ending), others=texts)
        staged = page.staged_count + len(inbox_texts) + 1
        return Added(entry, due=too_big(root, staged, size_of(page.text), page))

    offset = place_for_newest(page, root.settings.newest)
    if offset < len(page.text):
        text += "\n---\n"
    edit = insertion(page, offset, [with_ending(text, page.ending)])
    return _save(editor, root, opened, page, edit)


def _theme_text(path: str) -> str:
    """There may be hundreds, so the careful reader is kept for a link, and to say why a file cannot be read."""
    if not os.path.islink(path):  # noqa: PTH114
        with suppress(CtxError, OSError):
            return read_listed(path)
    return read_text(Path(path))


def _open_root(editor: Editor, root: Root, outline: Outline | None = None) -> tuple[OpenPage, Page]:
    template = template_for(root.kind.file_name)
    opened = editor.open(root.path, template=template, outline=outline, allow_open_block=True)
    return opened, page_of(opened.outline, root.kind, root.path)


def _namesakes(root: Root, page: Page, other_texts: dict[str, str], title: str) -> list[Entry]:
    """The entries that may have this title. Only a file that has its words is parsed."""
    # Formatters rewrite punctuation and accents, so the clue is the longest stretch that has neither.
    clue = max(re.findall("[A-Za-z0-9 ]+", title), key=len, default="")
    entries = list(page.read_entries(heading_has=clue))
    for path, text in other_texts.items():
        if clue in text:
            entries += parse_in(root, Path(path), text).read_entries(heading_has=clue)
    return entries


def _same_as(draft: Draft, entries: Sequence[Entry]) -> Entry | None:
    """The entry that already says what the draft says, if there is one."""
    for entry in entries:
        if entry.title == draft.title and entry.timestamp:
            text = dated_entry(entry.kind, draft, entry.timestamp)
            if any(says_the_same(entry, new) for new in parse_page(text, entry.kind).entries):
                return entry
    return None


def _other_dated_root(project: Project, root: Root) -> str:
    """The text of the decisions for a learning, and the reverse, since lists sort both by timestamp together.

    A root that cannot be read must not stop an add to the other, so it counts as empty.
    """
    other = DECISION if root.kind is LEARNING else LEARNING
    try:
        return read_text(root_of(project, other).path)
    except (CtxError, OSError):
        return ""


def _free_timestamp(root: Root, title: str, texts: list[str], namesakes: list[Entry], removed: Set[str]) -> str:
    """A timestamp that is not before any in `texts`, and gives this title an id that no entry has or had."""
    taken = {entry.key for entry in namesakes}
    now = datetime.now()
    timestamp = first_stamp(now, stamps_from(now, texts))
    while True:
        key = identity(timestamp, title)
        if key not in taken and hashed_id(root.kind.id_prefix, key) not in removed:
            return timestamp
        timestamp = next_stamp(timestamp)


def _add_convention(editor: Editor, root: Root, draft: Draft, removed: Set[str]) -> Added:
    """Add to the section that the draft names, wherever it is, or start that section."""
    parts = [part(name, value) for name, value in draft.parts.items()]
    draft = draft._replace(text="\n\n".join([tidy(draft.text), *parts]))
    title = re.sub(r"\A#+ ", "", one_line(draft.section) or draft.title)

    tree = load_tree(root)
    existing = _section_called(tree, title)
    if existing is None:
        added = _add_section(editor, tree, title, draft, removed)
        meant = None
        if draft.section:
            meant = near_miss(title, [entry for entry in tree.entries if entry.id not in removed])
        return added._replace(gaps=gaps_in_tree(tree), near_miss=meant)

    if existing.id in removed:
        remedy = f"run `ctx remove {existing.id}` again, or delete the record of its removal to keep it"
        raise CtxError(f'"{title}" was removed, and is back', remedy, existing.path, existing.line)
    return _add_to_section(editor, tree, existing, title, draft)


def _add_to_section(editor: Editor, tree: Tree, existing: Entry, title: str, draft: Draft) -> Added:
    """Add the draft as a bullet of an existing section, which the user called `title`."""
    text = draft.text if draft.section else draft.rest
    uses_inbox = tree.root.settings.inbox
    if _is_in_section(existing, text, draft):
        if uses_inbox:  # The draft may still bring new values for the section's fields.
            return _add_piece(editor, tree, existing, text="", draft=draft)
        return Added(existing, due=[], existing=True)

    if not text:
        remedy = f"add to it with {option('section')}"
        raise CtxError(f'"{title}" is already a section', remedy, existing.path, existing.line)
    if uses_inbox:
        return _add_piece(editor, tree, existing, text, draft)

    page = tree.pages[existing.path]
    stored = Selector(tree.entries_on(page)).one(existing.id)
    opened = editor.open(page.path, outline=page.outline, allow_open_block=True)
    edit = _first_bullet(page, stored, text, draft)
    return _save(editor, tree.root, opened, page, edit, grown=stored)


def _add_piece(editor: Editor, tree: Tree, home: Entry, text: str, draft: Draft) -> Added:
    """Write a bullet, and any new values for the section's fields, in the inbox under the section's heading."""
    fields = [(name, value) for name, value in draft.section_fields if _has_new_value(home, name, value)]
    if not text and not fields:
        return Added(home, due=[], existing=True)
    if home.written_id:
        fields.insert(0, ("Id", home.written_id))
    blocks = [f"## {home.heading.text}"]
    if text:
        blocks.append(bullet(text, draft.fields, marker="-").rstrip())
    if fields:
        blocks.append(field_lines(fields))
    piece = with_ending("\n\n".join(blocks) + "\n", tree.page.ending)
    return Added(_save_in_inbox(editor, tree.root, piece, _texts_of(tree)), due=[])


def _has_new_value(entry: Entry, name: str, value: str) -> bool:
    return not set(split_values(value)) <= set(entry.values(name))


def _texts_of(tree: Tree) -> list[str]:
    return [page.text for page in tree.pages.values()]


def _is_in_section(entry: Entry, text: str, draft: Draft) -> bool:
    """Whether `text` is one of the section's rules, or all that the section says."""
    if text and has_rule(entry, bullet(text, (), marker="-")):
        return True
    if draft.section:
        return False
    _, _, body = section(entry.heading.level, entry.title, [text]).partition("\n")
    return entry.prose.split() == body.split()


def _section_called(tree: Tree, title: str) -> Entry | None:
    """The section with this title, or else with it in another letter case."""
    key = identity(*read_heading(title))
    entries = tree.whole_entries
    found = [entry for entry in entries if entry.key == key]
    if not found:
        found = [entry for entry in entries if entry.key.casefold() == key.casefold()]
    if not found:
        return None
    if len(found) > 1:
        message = f'there is a second section "{title}" at {found[1].place}'
        raise CtxError(message, "run `ctx validate` and mend that first", found[0].path, found[0].line)
    return found[0]


def _add_section(editor: Editor, tree: Tree, title: str, draft: Draft, removed: Set[str]) -> Added:
    if title.lower() in ("themes", "recent"):
        raise CtxError(f'"{title}" is the name of a part of the page', "call the section something else")
    opened, page = _open_root(editor, tree.root, tree.page.outline)

    fields = _id_field(tree, title, removed)
    if draft.section:
        body = bullet(draft.text, draft.fields, marker="-").rstrip()
    else:
        body = draft.rest
        fields.extend(draft.fields)
    if tree.root.settings.inbox:
        text = with_ending(section(2, title, [body], [*fields, *draft.section_fields]), page.ending)
        entry = _save_in_inbox(editor, tree.root, text, _texts_of(tree))
        return Added(entry, due=too_big(tree.root, tree.staged_count + 1, size_of(page.text), page))

    level = 3 if page.recent else 2
    text = with_ending(section(level, title, [body], fields), page.ending)
    return _save(editor, tree.root, opened, page, insertion(page, page.staging_end, [text]))


def _id_field(tree: Tree, title: str, removed: Set[str]) -> list[tuple[str, str]]:
    """An `Id` field for a new section, if the id that its title gives belongs to one that was retitled or removed."""
    key = identity(*read_heading(title))
    usual_id = hashed_id(CONVENTION.id_prefix, key)
    if usual_id in removed or any(entry.written_id == usual_id for entry in tree.entries):
        fresh_id = hashed_id(CONVENTION.id_prefix, f"{key}\n{datetime.now()}")
        return [("Id", fresh_id)]
    return []


def _first_bullet(page: Page, entry: Entry, text: str, draft: Draft) -> Edit:
    """The edit that puts a bullet at the top of the section's opening list, or starts a list above its text."""
    ending = page.ending
    offset, first_line = _first_line_of_body(entry)
    before = text_before(page.text, offset)
    if first_line.startswith(("- ", "* ", "+ ")) and not is_rule(first_line):
        item = with_ending(bullet(text, draft.fields, marker=first_line[0]), ending)
        return Edit(offset, offset, end_of_line(before, ending) + item)

    item = with_ending(bullet(text, draft.fields, marker="-"), ending)
    if first_line.startswith((" ", "\t")):
        # A comment ends the list, so that indented code below does not become part of the new item.
        item += f"{ending}<!-- -->{ending}"
    if offset < len(page.text):
        item += ending
    return Edit(offset, offset, blank_line(before, ending) + item)


def _first_line_of_body(entry: Entry) -> tuple[int, str]:
    """Where an entry's first line that is not blank starts, and that line."""
    for start, _, line in entry.outline.lines(entry.heading.end, entry.end):
        if line.strip():
            return start, line
    return entry.end, ""


def _save(editor: Editor, root: Root, opened: OpenPage, page: Page, edit: Edit, grown: Entry | None = None) -> Added:
    """Make an insertion that is a new entry, or that adds to the entry `grown`."""

    def read_back(text: str) -> Added:
        entry = _inserted_entry(page, text, edit, grown)
        staged = 0
        if page.path == root.path:
            staged = page.staged_count
            if grown is None:
                staged += 1
        return Added(entry, due=too_big(root, staged, size_of(text), page))

    return editor.save(opened, [edit], read_back)


def _save_in_inbox(editor: Editor, root: Root, text: str, others: Sequence[str]) -> Entry:
    """Write a new inbox file with one entry. `others` are the texts of files that git could take it for a rename of."""
    assert root.inbox is not None  # Only a project's own root is added to.
    opened = editor.open(new_path(root.inbox, root.kind.name))
    empty = parse_in(root, opened.path, "")
    edit = Edit(0, 0, filler_for(text, others) + text)
    return editor.save(opened, [edit], lambda saved: _inserted_entry(empty, saved, edit, grown=None))


def _inserted_entry(page: Page, text: str, edit: Edit, grown: Entry | None) -> Entry:
    """The entry that `edit` made or grew, as the new `text` reads.

    What follows the next heading cannot have changed in meaning, so it is not parsed again.
    """
    growth = len(edit.text)
    old_starts = set()
    reach = len(page.text)
    for span in page.spans:
        if span.heading is None:
            continue
        if span.start >= edit.start:
            old_starts.add(span.start + growth)
            reach = span.heading.end
            break
        old_starts.add(span.start)

    reread = page.with_text(text[: reach + growth])
    starts = {span.start for span in reread.spans if span.heading}
    new_starts = {grown.start} if grown else starts - old_starts
    entries = [entry for entry in reread.entries if entry.start in new_starts]
    if len(entries) != 1 or starts != old_starts | new_starts:
        remedy = "put its headings and HTML in a code fence"
        raise CtxError("this text would not stay inside one entry", remedy, page.path)
    return entries[0]

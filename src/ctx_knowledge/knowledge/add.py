"""Adding an entry, or a bullet to a convention."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from ctx_knowledge.knowledge.compose import Draft, bullet, check_draft, dated_entry, one_line, part, section, tidy
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, refuse_any
from ctx_knowledge.knowledge.health import too_big
from ctx_knowledge.knowledge.identity import hashed_id, identity, read_heading
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.placement import insertion, place_for_newest
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import load_tree, parse_in, theme_files
from ctx_knowledge.markdown.splice import Edit, blank_line, end_of_line, is_rule, splice, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present, read_text, size_of
from ctx_knowledge.project.writer import Writer, exclusively

TIMESTAMP = "%Y-%m-%d-%H%M%S"


class Added(NamedTuple):
    """`due` says whether the page has become worth digesting."""

    entry: Entry
    due: list[Finding]


def add(root: Root, draft: Draft) -> Added:
    check_draft(root.kind, draft, root.settings)
    root.path.parent.mkdir(parents=True, exist_ok=True)
    add_under_lock = _add_convention if root.kind is CONVENTION else _add_dated
    return exclusively(root.path, lambda writer: add_under_lock(writer, root, draft))


def _add_dated(writer: Writer, root: Root, draft: Draft) -> Added:
    saved = read_if_present(root.path)
    page = parse_in(root, root.path, saved or template_for(root.kind.file_name))
    text = dated_entry(root.kind, draft, _free_timestamp(root, page, draft.title))
    offset = place_for_newest(page, root.settings.newest)
    if offset < len(page.text):
        text += "\n---\n"
    return _write(writer, root, page, saved, insertion(page, offset, [with_ending(text, page.ending)]), None)


def _free_timestamp(root: Root, page: Page, title: str) -> str:
    """Now, or the first later second at which no entry has this title."""
    texts = {path: read_text(path) for path in theme_files(root)[0]}
    moment = datetime.now()
    while True:
        timestamp = moment.strftime(TIMESTAMP)
        pages = [page, *(parse_in(root, path, text) for path, text in texts.items() if timestamp in text)]
        if identity(timestamp, title) not in {e.key for other in pages for e in other.read_entries(timestamp)}:
            return timestamp
        moment += timedelta(seconds=1)


def _add_convention(writer: Writer, root: Root, draft: Draft) -> Added:
    draft = draft._replace(text="\n\n".join([tidy(draft.text), *(part(*pair) for pair in draft.parts.items())]))
    tree = load_tree(root)
    title = re.sub(r"\A#+ ", "", one_line(draft.section) or draft.title)
    key = identity(*read_heading(title))
    found = [entry for entry in tree.entries if entry.key == key]
    found = found or [entry for entry in tree.entries if entry.key.casefold() == key.casefold()]
    if len(found) > 1:
        message = f'there is a second section "{title}" at {found[1].place}'
        raise CtxError(message, "run `ctx validate` and mend that first", found[0].path, found[0].line)
    if found:
        entry, page = found[0], tree.pages[found[0].path]
        text = draft.text if draft.section else draft.rest
        if not text:
            raise CtxError(f'"{title}" is already a section', "add to it with --section", page.path, entry.line)
        return _write(writer, root, page, page.text, _first_bullet(page, entry, text, draft), entry)

    if title.lower() in ("themes", "recent"):
        raise CtxError(f'"{title}" is the name of a part of the page', "call the section something else")
    saved = tree.text_of(root.path)
    page = tree.page if saved else parse_in(root, root.path, template_for(root.kind.file_name))
    body, fields = (bullet(draft.text, draft.fields, "-").rstrip(), ()) if draft.section else (draft.rest, draft.fields)
    # A section that was retitled keeps the id that this title would give.
    if hashed_id("C", key) in {entry.written_id for entry in tree.entries}:
        fields = (("Id", hashed_id("C", f"{key}\n{datetime.now()}")), *fields)
    text = with_ending(section(3 if page.recent else 2, title, [body], fields), page.ending)
    return _write(writer, root, page, saved, insertion(page, page.staging_end, [text]), None)


def _first_bullet(page: Page, entry: Entry, text: str, draft: Draft) -> Edit:
    """Head the section's list if it opens with one, and otherwise start a list above its text."""
    lines = page.outline.lines(entry.heading.end, entry.end)
    offset, first = next(((start, line) for start, _, line in lines if line.strip()), (entry.end, ""))
    listed = re.match(r"[-*+](?= )", first) if not is_rule(first) else None
    item = with_ending(bullet(text, draft.fields, listed[0] if listed else "-"), page.ending)
    before = page.text[max(0, offset - 200) : offset]
    if listed:
        return Edit(offset, offset, end_of_line(before, page.ending) + item)
    # A comment ends the list, so that indented code below does not become part of the new item.
    stop = f"{page.ending}<!-- -->{page.ending}" if first.startswith((" ", "\t")) else ""
    after = page.ending if offset < len(page.text) else ""
    return Edit(offset, offset, blank_line(before, page.ending) + item + stop + after)


def _write(writer: Writer, root: Root, page: Page, saved: str | None, edit: Edit, grown: Entry | None) -> Added:
    refuse_any(conflict_markers(page.outline, page.path))
    if page.outline.unclosed and page.outline.unclosed.start < edit.start:
        refuse_any(unclosed_block(page.outline, page.path))
    text = splice(page.text, [edit])
    entry = _read_back(root, page, text, edit, grown)
    writer.write(page.path, saved, text)
    staged = page.staged_count + (grown is None) if page.path == root.path else 0
    return Added(entry, too_big(root, staged, size_of(text), page))


def _read_back(root: Root, page: Page, text: str, edit: Edit, grown: Entry | None) -> Entry:
    """The entry that `edit` made or grew. The text after the next heading cannot have changed in meaning."""
    last = next((span for span in page.spans[1:] if span.start >= edit.start), None)
    reach = last.heading.end if last and last.heading else len(page.text)
    reread = parse_in(root, page.path, text[: reach + len(edit.text)])
    shifted = {
        span.start + len(edit.text) * (span.start >= edit.start) for span in page.spans[1:] if span.start < reach
    }
    starts = {span.start for span in reread.spans[1:]}
    new = {grown.start} if grown else starts - shifted
    entries = [entry for entry in reread.entries if entry.start in new]
    newly_unclosed = reread.outline.unclosed and not page.outline.unclosed
    if len(entries) != 1 or starts != shifted | new or newly_unclosed:
        remedy = "put its headings and HTML in a code fence"
        raise CtxError("this text would not stay inside one entry", remedy, page.path)
    return entries[0]

"""Changing one entry where it stands. Its id stays the same."""

import re
from collections.abc import Callable, Mapping

from ctx_knowledge.knowledge.borrowed.refusals import refuse_borrowed, refuse_personal
from ctx_knowledge.knowledge.compose import one_line, part, tidy, without_fields
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import FIELD_NAMES, Entry
from ctx_knowledge.knowledge.gathering import gather
from ctx_knowledge.knowledge.page import Page, parse_page
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.markdown.escapes import contained, escape, heading_text, literal
from ctx_knowledge.markdown.fields import split_values, with_fields
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, line_ending, splice, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.secrets import masked

# Gives an entry's new content: its text from the heading on, without a closing rule.
Change = Callable[[Entry], str]

_LABEL = re.compile(r"\n(?P<marker>(?:[-*+] )?)\*\*(?P<name>[^*\n]{1,30}?)(?:\*\*:|:\*\*)")
_PARAGRAPH_END = re.compile(r"\n(?=[ \t]*\n|#|```|~~|[-*+] )")


def rewrite(project: Project, entry: Entry, change: Change, *, dry_run: bool = False) -> Entry:
    """Replace an entry's content with what `change` makes of it, as it stands under the lock."""
    refuse_borrowed(entry)
    root = root_of(project, entry.kind)
    return edit_pages(root.path, lambda editor: _rewrite(editor, root, entry.id, change), dry_run=dry_run)


def _rewrite(editor: Editor, root: Root, id: str, change: Change) -> Entry:
    tree = load_tree(root)
    old = Selector(tree.entries).one(id)
    if old in tree.pieces:  # Readers see it joined with its pieces in the inbox, so join them before it is changed.
        tree = gather(editor.writer, tree, [old])
        old = Selector(tree.entries).one(id)
    page = tree.pages[old.path]
    opened = editor.open(page.path, outline=page.outline, allow_open_block=True)
    content = _keeping_id(old, change(old))
    edit = Edit(old.start, old.start + len(old.content), content)

    def read_back(text: str) -> Entry:
        new = edited_entry(page, old, text)
        if new.id != old.id:
            raise CtxError("this text would change the entry's id", "leave its `Id` field as it is", old.path, old.line)
        _refuse_taken_title(tree, old, new)
        return new

    return editor.save(opened, [edit], read_back)


def _keeping_id(old: Entry, content: str) -> str:
    """The content, with an `Id` field if it would otherwise give the entry another id."""
    alone = parse_page(content, old.kind, is_theme=True).entries
    if alone and alone[0].id != old.id:
        return set_fields(old, {"Id": old.id}, content)
    return content


def edited_entry(page: Page, old: Entry, text: str) -> Entry:
    """The entry as it reads in the page's new text, provided that nothing else reads differently."""
    growth = len(text) - len(page.text)
    expected = []
    for span in page.spans:
        shift = growth if span.start > old.start else 0
        expected.append((span.role, span.start + shift))
    edited = page.with_text(text)
    if [(span.role, span.start) for span in edited.spans] != expected:
        remedy = "start it with its heading, and put any other `#` or `##` line in a code fence"
        raise CtxError("this text would not be exactly one entry", remedy, page.path, old.line)
    return edited.entries[page.entries.index(old)]


def _refuse_taken_title(tree: Tree, old: Entry, new: Entry) -> None:
    for other in tree.entries:
        if other.key == new.key and other is not old:
            raise CtxError(f'"{new.title}" is already at {other.place}', "choose another title")


def set_fields(entry: Entry, fields: Mapping[str, str | None], content: str | None = None) -> str:
    """The entry's content, or this new content for it, with these fields. `None` takes one away."""
    return with_fields(content or entry.content, FIELD_NAMES, fields, line_ending(entry.outline.text))


def extend_fields(entry: Entry, fields: Mapping[str, str]) -> str:
    """The entry's content with these values added to those that its fields have."""
    extended = {name: _extended_value(entry, name, value) for name, value in fields.items()}
    return set_fields(entry, extended)


def _extended_value(entry: Entry, name: str, value: str) -> str:
    """A field's value as it is written, followed by the items of `value` that it lacks."""
    written = entry.texts(name)
    present = set(entry.values(name))
    for item in split_values(value):
        if item in present:
            continue
        present.add(item)
        if name == "Surface":
            written.append(f"`{item}`")
        else:
            written.append(escape(item))
    return ", ".join(written)


def revised(entry: Entry, *, title: str, body: str, parts: Mapping[str, str]) -> str:
    """The entry's content with whichever of a title, a body and labelled parts are given."""
    level = entry.heading.level
    ending = line_ending(entry.outline.text)
    content = entry.content
    heading = _heading_line(entry)
    prose_end = len(content)
    if entry.fields:
        prose_end = len(content[: entry.fields[0].start].rstrip())
    prose = content[len(heading) : prose_end]
    field_list = content[prose_end:]

    if title:
        stamp = f"[{entry.timestamp}] " if entry.timestamp else ""
        heading = f"{'#' * level} {heading_text(stamp + one_line(title))}"
    if body:
        prose = with_ending(f"\n\n{without_fields(contained(tidy(body), level))}", ending)
    for name, value in parts.items():
        paragraph = without_fields(contained(part(name, value), level))
        prose = _with_part(prose, name, paragraph, ending)
    return heading + prose + field_list


def supersede(project: Project, entry: Entry, successor: Entry, *, dry_run: bool = False) -> Entry:
    """Mark an entry as overtaken by another."""
    refuse_personal(successor)
    if entry.id == successor.id:
        raise CtxError("an entry cannot supersede itself", "name the older one and the newer one")
    return rewrite(project, entry, lambda old: superseded_by(old, successor), dry_run=dry_run)


def superseded_by(entry: Entry, successor: Entry) -> str:
    """The entry's content, marked under its heading and in any `**Status**`. An earlier mark goes."""
    heading = _heading_line(entry)
    body = entry.content[len(heading) :]
    body = re.sub(r"\A\s*~~Superseded by [^\r\n]*", "", body).lstrip("\r\n")
    body = re.sub(r"\A(\*\*Status(?:\*\*:|:\*\*) *)Accepted\b", r"\1Superseded", body)
    blocks = [heading, f"~~Superseded by {successor.id}: {literal(masked(successor.title))}~~"]
    if body:
        blocks.append(body)
    blank_line = line_ending(entry.outline.text) * 2
    return blank_line.join(blocks)


def _heading_line(entry: Entry) -> str:
    return entry.content[: entry.heading.end - entry.start].rstrip("\r\n")


def _with_part(prose: str, name: str, paragraph: str, ending: str) -> str:
    """Replace the paragraph that has this label, or add one. Later paragraphs may be about other things, and stay."""
    outline = Outline(prose)
    labels = [found for found in outline.find(_LABEL) if not outline.block_at(found.start())]
    named = [found for found in labels if found["name"].lower().removesuffix("s") == name]
    if not named:
        return prose + with_ending(f"\n\n{paragraph}", ending)

    start = named[0].start() + len(named[0]["marker"])
    stops = [found.start() for found in (*labels, *outline.find(_PARAGRAPH_END))]
    stop = min((offset for offset in stops if offset > start), default=len(prose))
    end = len(prose[:stop].rstrip())
    return splice(prose, [Edit(start, end, with_ending(paragraph, ending))])

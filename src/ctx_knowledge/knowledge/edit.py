"""Changing one entry where it stands. Its id stays the same."""

import re
from collections.abc import Callable, Mapping

from ctx_knowledge.knowledge.compose import check_parts, one_line, part, tidy, without_fields
from ctx_knowledge.knowledge.entry import FIELD_NAMES, Entry
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.tree import Tree, load_tree, parse_in
from ctx_knowledge.markdown.escapes import contained, escape, heading_text, literal
from ctx_knowledge.markdown.fields import split_values, with_fields
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, line_ending, splice, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.writer import Writer, exclusively

_LABEL = re.compile(r"\n((?:[-*+] )?)\*\*([^*\n]{1,30}?)(?:\*\*:|:\*\*)")
_PARAGRAPH_END = re.compile(r"\n(?=[ \t]*\n|#|```|~~|[-*+] )")


def rewrite(project: Project, entry: Entry, change: Callable[[Entry], str]) -> Entry:
    """Replace an entry's content with what `change` makes of it, as it stands under the lock."""
    root = root_of(project, entry.kind)

    def under_lock(writer: Writer) -> Entry:
        tree = load_tree(root)
        old = Selector(tree.entries).one(entry.id)
        page = tree.pages[old.path]
        refuse_any(conflict_markers(page.outline, page.path))
        content = change(old)
        edited, new = _with_content(tree, page, old, content)
        if new.id != old.id:
            edited, new = _with_content(tree, page, old, set_fields(old, {"Id": old.id}, content))
        if twin := next((other for other in tree.entries if other.key == new.key and other is not old), None):
            raise CtxError(f'"{new.title}" is already at {twin.place}', "choose another title")
        writer.write(page.path, page.text, edited.text)
        return new

    return exclusively(root.path, under_lock)


def set_fields(entry: Entry, fields: Mapping[str, str | None], content: str | None = None) -> str:
    """The entry's content with these fields. `None` takes one away."""
    return with_fields(content or entry.content, FIELD_NAMES, fields, line_ending(entry.outline.text))


def extend_fields(entry: Entry, fields: Mapping[str, str]) -> str:
    """The entry's content with these values added to those that its fields have."""
    extended = {}
    for name, value in fields.items():
        old = [field.value for field in entry.fields if field.name == name]
        new = [item for item in split_values(value) if item not in entry.values(name)]
        extended[name] = ", ".join([*old, *(f"`{item}`" if name == "Surface" else escape(item) for item in new)])
    return set_fields(entry, extended)


def revised(project: Project, entry: Entry, title: str, body: str, parts: Mapping[str, str]) -> str:
    """The entry's content with whichever of a title, a body and labelled parts are given."""
    check_parts(parts, project.settings)
    content, level, ending = entry.content, entry.heading.level, line_ending(entry.outline.text)
    heading_end = len(content[: entry.heading.end - entry.start].rstrip("\r\n"))
    prose_end = len(content[: entry.fields[0].start].rstrip()) if entry.fields else len(content)
    heading, prose = content[:heading_end], content[heading_end:prose_end]
    if title:
        stamp = f"[{entry.timestamp}] " if entry.timestamp else ""
        heading = f"{'#' * level} {heading_text(stamp + one_line(title))}"
    if body:
        prose = with_ending(f"\n\n{without_fields(contained(tidy(body), level))}", ending)
    for name, value in parts.items():
        prose = _with_part(prose, name, without_fields(contained(part(name, value), level)), ending)
    return heading + prose + content[prose_end:]


def superseded_by(entry: Entry, successor: Entry) -> str:
    """The entry's content, marked under its heading and in any `**Status**`."""
    if entry.id == successor.id:
        raise CtxError("an entry cannot supersede itself", "name the newer one with --by")
    ending, content = line_ending(entry.outline.text), entry.content
    mark = f"~~Superseded by {successor.id}: {literal(successor.title)}~~"
    heading = content[: entry.heading.end - entry.start].rstrip("\r\n")
    body = re.sub(r"\A\s*~~Superseded by [^\r\n]*", "", content[len(heading) :]).lstrip("\r\n")
    body = re.sub(r"\A(\*\*Status(?:\*\*:|:\*\*) *)Accepted\b", r"\1Superseded", body)
    return (ending * 2).join(filter(None, (heading, mark, body)))


def _with_part(prose: str, name: str, paragraph: str, ending: str) -> str:
    """Only the labelled paragraph is replaced. Whatever follows it may be no part of it, and stays."""
    outline = Outline(prose)
    labels = [found for found in outline.find(_LABEL) if not outline.block_at(found.start())]
    label = next((found for found in labels if found[2].lower().removesuffix("s") == name), None)
    if label is None:
        return prose + with_ending(f"\n\n{paragraph}", ending)
    start = label.start() + len(label[1])
    stops = [*labels, *outline.find(_PARAGRAPH_END)]
    end = len(prose[: min([len(prose), *(stop.start() for stop in stops if stop.start() > start)])].rstrip())
    return splice(prose, [Edit(start, end, with_ending(paragraph, ending))])


def _with_content(tree: Tree, page: Page, old: Entry, content: str) -> tuple[Page, Entry]:
    """The page with this content in place of the entry's, provided that nothing else reads differently."""
    text = splice(page.text, [Edit(old.start, old.start + len(old.content), content)])
    edited = parse_in(tree.root, page.path, text)
    if not page.outline.unclosed:
        refuse_any(unclosed_block(edited.outline, page.path))
    refuse_any(conflict_markers(edited.outline, page.path))
    growth = len(content) - len(old.content)
    expected = [(span.role, span.start + growth * (span.start > old.start)) for span in page.spans]
    if [(span.role, span.start) for span in edited.spans] != expected:
        remedy = "start it with its heading, and put any other `#` or `##` line in a code fence"
        raise CtxError("this text would not be exactly one entry", remedy, page.path, old.line)
    return edited, edited.entries[page.entries.index(old)]

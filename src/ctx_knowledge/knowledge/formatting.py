"""`ctx fmt`: mdformat, one span at a time, wherever it changes nothing that a reader would see."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import mdformat
from markdown_it import MarkdownIt

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.health import index_block
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.page import Page, Span, parse_page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import load_tree, parse_in
from ctx_knowledge.markdown.links import definitions
from ctx_knowledge.markdown.splice import Edit, content_end, splice, with_ending
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.project.writer import Writer, exclusively

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Formatted(NamedTuple):
    changed: list[Path]
    notes: list[str]


def format_pages(root: Root, only: set[Path] | None, *, check: bool) -> Formatted:
    def under_lock(writer: Writer | None) -> Formatted:
        done = Formatted([], [])
        for page in (page for path, page in load_tree(root).pages.items() if not only or path in only):
            refuse_any(conflict_markers(page.outline, page.path) + unclosed_block(page.outline, page.path))
            text = splice(page.text, _edits(page, done.notes))
            if _facts(parse_in(root, page.path, text)) != _facts(page):
                done.notes.append(f"{place(page.path)}: left alone, because its entries would read differently")
            elif text != page.text:
                done.changed.append(page.path)
                if writer:
                    writer.write(page.path, page.text, text)
        return done

    return under_lock(None) if check else exclusively(root.path, under_lock)


def _edits(page: Page, notes: list[str]) -> Iterator[Edit]:
    references, index = definitions(page.text), index_block(page)
    for span in tracked(page.spans, len(page.spans), f"Formatting {page.path.name}"):
        if span == page.themes:
            yield from _one_line_bullets(page)
        elif not (index and span.start <= index.stop and index.start < span.end):
            start = max(span.start, page.outline.body_start)
            old = with_ending(page.text[start : span.end], "\n")
            if (new := _formatted(old, span, page, references)) is None:
                name = f'"{span.heading.text}"' if span.heading else "the preamble"
                where = place(page.path, page.outline.line_of(start))
                notes.append(f"{where}: left {name} alone, because its text or code would change")
            elif new != old:
                yield Edit(start, span.end, with_ending(new, page.ending))


def _formatted(text: str, span: Span, page: Page, references: dict[str, Any]) -> str | None:
    """The heading is kept as typed, since mdformat would put backslashes into its timestamp."""
    end = content_end(text)
    heading, _, body = text[:end].partition("\n") if span.heading else ("", "", text[:end])
    if not (heading or body):
        return text
    tidy = mdformat.text(body, extensions={"gfm", "simple_breaks"}, options={"number": True}).rstrip("\n")
    content = "\n\n".join(filter(None, (heading.strip(), tidy)))
    if _reading(content, page, references) != _reading(text[:end], page, references):
        return None
    rule = "\n\n---" if text[end:].strip() else ""
    after_front_matter = "\n" * (not span.heading and page.outline.body_start > page.outline.start)
    return after_front_matter + content + rule + ("\n\n" if span.end < len(page.text) else "\n")


def _reading(text: str, page: Page, references: dict[str, Any]) -> object:
    """What people see rendered, and what agents see in the source: code, words, escapes, definitions and fields."""
    tokens = _PARSER.parse(text, {"references": dict(references)})
    code = [token.content for token in tokens if token.type in ("fence", "code_block", "html_block")]
    code += [child.content for token in tokens for child in token.children or () if child.type == "code_inline"]
    html = re.sub(
        r" ?(</?(?:p|li|ul|ol)>) ?", r"\1", " ".join(_PARSER.renderer.render(tokens, _PARSER.options, {}).split())
    )
    # Rendering drops a table's spare cells and a list's own numbers, and other dialects give meaning to indentation.
    source = re.findall(r"[^\W_]+|\\", text), re.findall(r"(?m)^(?:!!!|\?\?\?|:::).*\n *", text)
    facts = _facts(parse_page(text, page.kind, is_theme=True))
    return html, [block.strip("\n") for block in code], source, definitions(text).keys(), facts


def _one_line_bullets(page: Page) -> Iterator[Edit]:
    for bullet in page.bullets:
        first, *rest = with_ending(page.text[bullet.start : bullet.text_end], "\n").rstrip().split("\n")
        if rest:
            yield Edit(bullet.start, bullet.text_end, " ".join([first.rstrip(), *map(str.strip, rest)]) + page.ending)


def _facts(page: Page) -> object:
    bullets = [(bullet.name, bullet.gist, bullet.link) for bullet in page.bullets]
    return [span.role for span in page.spans], list(map(_entry_facts, page.entries)), bullets


def _entry_facts(entry: Entry) -> object:
    return entry.key, entry.id, entry.superseded, [(field.name, field.value) for field in entry.fields]

"""`ctx fmt`: mdformat, one span at a time, wherever it changes nothing that a reader would see."""

import re
from collections.abc import Sequence, Set
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mdformat
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.gaps import Gap, unread_themes
from ctx_knowledge.knowledge.lint.damage import index_block
from ctx_knowledge.knowledge.page import Page, Span, parse_page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import load_tree
from ctx_knowledge.markdown.links import Definitions, definitions, definitions_mentioned
from ctx_knowledge.markdown.splice import Edit, content_end, splice, with_ending
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.progress import tracked

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_SPACE_AROUND_BLOCK_TAG = r" ?(</?(?:p|li|ul|ol)>) ?"
_WORD_OR_BACKSLASH = r"[^\W_]+|\\"
# A line that opens an admonition in MkDocs or Docusaurus, and the indentation after it, which has meaning there.
_ADMONITION = r"(?m)^(?:!!!|\?\?\?|:::).*\n *"
_EXTENSIONS = frozenset({"gfm", "simple_breaks"})
# The last line of a bullet, when another follows at once.
_BULLET_BEFORE_ANOTHER = re.compile(r"(?m)^(?:[-*+] |  +\S).*\n(?=[-*+] )")
_BULLETS_AT_ONCE = 500


class Formatted(NamedTuple):
    """`notes` say what was left alone, and `gaps` which theme files could not be read."""

    changed: list[Path]
    notes: list[str]
    gaps: list[Gap]


class _Meaning(NamedTuple):
    """What people see rendered, and what agents see in the source. Formatting must change none of it."""

    html: str
    code: list[str]
    words: list[str]  # Rendering drops a table's spare cells and a list's own numbers.
    admonitions: list[str]
    defined_labels: set[str]
    structure: object


def format_trees(roots: Sequence[Root], only: Set[Path], *, dry_run: bool) -> Formatted:
    """Format the pages of these roots, or `only` some of them, in one transaction."""

    def work(editor: Editor) -> Formatted:
        done = Formatted(changed=[], notes=[], gaps=[])
        for root in roots:
            tree = load_tree(root)
            done.gaps.extend(unread_themes(tree))
            for page in tree.pages.values():
                is_chosen = not only or page.path in only
                if is_chosen and page.text:
                    _format_page(editor, page, done)
        return done

    return edit_pages([root.path for root in roots], work, dry_run=dry_run)


def _format_page(editor: Editor, page: Page, done: Formatted) -> None:
    """Format one page, and record in `done` what was changed or left alone."""
    opened = editor.open(page.path, outline=page.outline)
    edits = _edits(page, done.notes)
    text = splice(page.text, edits)
    if text == page.text:
        return
    if _structure(page.with_text(text)) != _structure(page):
        done.notes.append(f"{place(page.path)}: left alone, because its entries would read differently")
        return
    editor.save(opened, edits, read_back=lambda _: None)  # It was read back just above.
    done.changed.append(page.path)


def _edits(page: Page, notes: list[str]) -> list[Edit]:
    """An edit for each span that mdformat can tidy. A note is added for each that it cannot."""
    references = definitions(page.text)
    index = index_block(page)
    edits = []
    for span in tracked(page.spans, len(page.spans), f"Formatting {page.path.name}"):
        if span == page.themes:
            edits += _one_line_bullets(page)
            continue
        touches_index = span.start <= index.stop and index.start < span.end
        if index and touches_index:
            continue
        start = max(span.start, page.outline.body_start)
        old = with_ending(page.text[start : span.end], "\n")
        new = _formatted(old, span, page, references)
        if new is None:
            name = f'"{span.heading.text}"' if span.heading else "the preamble"
            where = place(page.path, page.outline.line_of(start))
            notes.append(f"{where}: left {name} alone, because its text or code would change")
        elif new != old:
            edits.append(Edit(start, span.end, with_ending(new, page.ending)))
    return edits


def _formatted(text: str, span: Span, page: Page, references: Definitions) -> str | None:
    """The text of a span, tidied, or `None` if that would change its meaning."""
    end = content_end(text)
    content = text[:end]
    if not content:
        return text
    new = _tidied(content, has_heading=span.heading is not None)
    used = definitions_mentioned(content + new, references)
    if _meaning(new, page, used) != _meaning(content, page, used):
        return None

    has_front_matter = page.outline.body_start > page.outline.start
    if has_front_matter and span.role == "preamble":
        new = "\n" + new
    if text[end:].strip():
        new += "\n\n---"
    if span.end < len(page.text):
        new += "\n"
    return new + "\n"


def _tidied(content: str, *, has_heading: bool) -> str:
    """The heading is kept as typed, since mdformat would put backslashes into its timestamp."""
    heading = ""
    body = content
    if has_heading:
        heading, _, body = content.partition("\n")
    pieces = [mdformat.text(piece, extensions=_EXTENSIONS, options={"number": True}) for piece in _pieces(body)]
    blocks = [heading.strip(), "".join(pieces).rstrip("\n")]
    return "\n\n".join(block for block in blocks if block)


def _pieces(body: str) -> list[str]:
    """A text cut between its bullets, if it has very many. mdformat reads a whole list again for each of its items."""
    ends = [bullet.end() for bullet in _BULLET_BEFORE_ANOTHER.finditer(body)]
    cuts = [0, *ends[_BULLETS_AT_ONCE::_BULLETS_AT_ONCE], len(body)]
    return [body[start:end] for start, end in pairwise(cuts)]


def _meaning(text: str, page: Page, references: Definitions) -> _Meaning:
    tokens = _PARSER.parse(text, {"references": dict(references)})
    html = " ".join(_PARSER.renderer.render(tokens, _PARSER.options, {}).split())
    return _Meaning(
        html=re.sub(_SPACE_AROUND_BLOCK_TAG, r"\1", html),
        code=[code.strip("\n") for code in _code_in(tokens)],
        words=re.findall(_WORD_OR_BACKSLASH, text),
        admonitions=re.findall(_ADMONITION, text),
        defined_labels=set(definitions(text)),
        structure=_structure(parse_page(text, page.kind, is_theme=True)),
    )


def _code_in(tokens: list[Token]) -> list[str]:
    code = []
    for token in tokens:
        if token.type in ("fence", "code_block", "html_block"):
            code.append(token.content)
        code += [child.content for child in token.children or () if child.type == "code_inline"]
    return code


def _one_line_bullets(page: Page) -> list[Edit]:
    """Edits that put each wrapped theme bullet on one line."""
    edits = []
    for bullet in page.bullets:
        first, *rest = with_ending(page.text[bullet.start : bullet.text_end], "\n").rstrip().split("\n")
        if rest:
            line = " ".join([first.rstrip(), *map(str.strip, rest)])
            edits.append(Edit(bullet.start, bullet.text_end, line + page.ending))
    return edits


def _structure(page: Page) -> object:
    """All that ctx reads from a page, as a value to compare."""
    entries = []
    for entry in page.entries:
        fields = [(field.name, field.value) for field in entry.fields]
        entries.append((entry.key, entry.id, entry.superseded, fields))
    roles = [span.role for span in page.spans]
    bullets = [(bullet.name, bullet.gist, bullet.link) for bullet in page.bullets]
    return roles, entries, bullets

"""Moving pieces from the inbox into their home entries (see `pieces`): append, verify, and only then remove."""

from collections.abc import Iterable
from pathlib import Path

from ctx_knowledge.knowledge import inbox_files
from ctx_knowledge.knowledge.editing import refuse_damaged
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.pieces import Contents, contents_once_joined
from ctx_knowledge.knowledge.placement import removals
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.writer import Writer


def gathered(tree: Tree, homes: Iterable[Entry]) -> Tree:
    """The tree as it is once each of these entries has taken in its pieces. Nothing is written."""
    texts: dict[Path, str | None] = {}
    pieces = {home: tree.pieces[home] for home in homes}
    for path, contents in contents_once_joined(pieces).items():
        text = _rewritten(tree.pages[path], contents)
        texts[path] = text
        if path in tree.inbox and inbox_files.is_spent(text):
            texts[path] = None
    if not texts:
        return tree
    return tree.with_texts(texts)


def gather(writer: Writer, tree: Tree, homes: Iterable[Entry]) -> Tree:
    """Have these entries take in their pieces on the disk, and return the tree as it then is."""
    after = gathered(tree, homes)
    write_gathered(writer, tree, after)
    return after


def write_gathered(writer: Writer, before: Tree, after: Tree) -> None:
    """Write what `gathered` gave. Homes are written and read back first, and only then do the inbox's files go."""
    for path in sorted(before.pages, key=lambda path: path in before.inbox):
        old = before.text_of(path)
        new = after.text_of(path)
        if old is None or old == new:
            continue
        if new is None:
            inbox_files.delete(writer, path, old)
        else:
            writer.write(path, old, new)
            writer.confirm(path, new)


def _rewritten(page: Page, contents: Contents) -> str:
    """The page's text with these new contents. It is refused unless every entry reads back as expected."""
    refuse_damaged(page.outline, page.path)
    edits = []
    expected = []
    for entry in page.entries:
        content = contents.get(entry, entry.content)
        if content is None:
            edits += removals(page, [(entry.start, entry.end)])
        else:
            edits.append(Edit(entry.start, entry.start + len(entry.content), content))
            expected.append(content)
    text = splice(page.text, edits)
    if [entry.content for entry in page.with_text(text).entries] != expected:
        message = "a section would not read back with what the inbox adds to it, so nothing was written"
        raise CtxError(message, "look for a heading or open HTML in the inbox's conventions", page.path)
    return text

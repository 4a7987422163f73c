"""The one way to edit a page: a root, a theme file, TASKS.md or a file in the archive.

def work(editor: Editor) -> Result:
    opened = editor.open(path, template="# A new page\\n")
    return editor.save(opened, edits_for(opened.text), read_back)

edit_pages(path, work, dry_run=dry_run)
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.lint.damage import conflict_markers, damage_in, unclosed_block
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.project.writer import Writer, exclusively

Result = TypeVar("Result")


class OpenPage(NamedTuple):
    """A page that is about to be edited.

    `saved` is the file's text, or `None` if there is no file. `outline` is of the text that edits refer to:
    the same text, or the template if the file is missing or empty.
    """

    path: Path
    saved: str | None
    outline: Outline

    @property
    def text(self) -> str:
        return self.outline.text


class Editor:
    """Opens and saves pages within one transaction. In a dry run it makes every check and writes nothing."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer

    def open(
        self, path: Path, *, template: str = "", outline: Outline | None = None, allow_open_block: bool = False
    ) -> OpenPage:
        """Read a page, and refuse it if it has conflict markers or a fence or comment that is never closed.

        Pass `outline` if the page was already parsed in this transaction. With `allow_open_block`, only an
        edit below the start of such a block is refused.
        """
        if outline is not None and outline.text:
            opened = OpenPage(path, outline.text, outline)
        else:
            saved = read_if_present(path)
            if saved is None:
                refuse_left_out(path)
            opened = OpenPage(path, saved, Outline(saved or template))

        if allow_open_block:
            refuse_any(conflict_markers(opened.outline, path))
        else:
            refuse_damaged(opened.outline, path)
        return opened

    def save(self, opened: OpenPage, edits: Iterable[Edit], read_back: Callable[[str], Result]) -> Result:
        """Apply `edits`, and return what `read_back` makes of the new text.

        `read_back` runs before anything is written, and raises `CtxError` if the text does not say what was meant.
        """
        edits = list(edits)
        text = splice(opened.text, edits)
        if text == opened.text:
            return read_back(text)
        _refuse_edits_in_open_block(opened, edits)
        _refuse_new_damage(opened, edits, text)
        result = read_back(text)
        self.writer.write(opened.path, opened.saved, text)
        return result

    def replace(self, path: Path, text: str | None) -> None:
        """Write a whole file that is no page, such as a record in the archive. `None` deletes it."""
        self.writer.write(path, read_if_present(path), text)


def edit_pages(guards: Path | Sequence[Path], work: Callable[[Editor], Result], *, dry_run: bool = False) -> Result:
    """Run `work` under the lock of each guard, and undo all its writes if it fails.

    A guard is a root, which also covers its theme files, or TASKS.md. `work` runs again if a file changes
    under it, so it must read what it needs each time.
    """
    if isinstance(guards, Path):
        guards = [guards]
    for guard in guards:
        require_trusted(guard)
        if not guard.parent.is_dir():
            refuse_left_out(guard)
            if not dry_run:
                guard.parent.mkdir(parents=True, exist_ok=True)  # The lock lies beside its guard.
    return exclusively(guards, lambda writer: work(Editor(writer)), dry_run=dry_run)


def refuse_damaged(outline: Outline, path: Path) -> None:
    """Refuse a text whose structure cannot be relied on: it has conflict markers, or a block that never ends."""
    refuse_any(damage_in(outline, path))


def _refuse_edits_in_open_block(opened: OpenPage, edits: list[Edit]) -> None:
    block = opened.outline.unclosed
    if block and any(edit.start > block.start for edit in edits):
        refuse_any(unclosed_block(opened.outline, opened.path))


def _refuse_new_damage(opened: OpenPage, edits: list[Edit], text: str) -> None:
    """Refuse edits that leave a block open or add conflict markers.

    No block is open at a heading. So only the stretch between the headings around the edits is parsed again,
    which keeps a small edit of a large page quick.
    """
    old = opened.outline
    above = old.headings_in(0, min(edit.start for edit in edits))
    below = old.headings_in(max(edit.end for edit in edits), len(old.text))
    start = above[-1].start if above else 0
    end = below[0].end if below else len(old.text)
    growth = len(text) - len(old.text)
    stretch = Outline(text[start : end + growth])

    findings = conflict_markers(stretch, opened.path)
    was_open = old.unclosed is not None and old.unclosed.start < end
    if not was_open:
        findings = unclosed_block(stretch, opened.path) + findings
    if findings:
        lines_above = old.line_of(start) - 1
        refuse_any([finding._replace(line=finding.line + lines_above) for finding in findings])

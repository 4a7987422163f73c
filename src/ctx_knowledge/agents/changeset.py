"""Changes to files that belong to the user, made so that they can be repeated and taken back."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ctx_knowledge.markdown.splice import blank_line, line_ending, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import BOM, read_if_present
from ctx_knowledge.project.writer import Writer, exclusively

# From a file's text to its new text. `None` stands for no file.
Change = Callable[[str | None], str | None]


def apply_changes(top: Path, changes: Mapping[Path, Change], *, dry_run: bool) -> dict[Path, str]:
    """Make all of the changes or none, and say of each file whether it is created, updated or removed."""

    def under_lock(writer: Writer | None) -> dict[Path, str]:
        before = {path: read_if_present(path) for path in changes}
        after = {path: change(before[path]) for path, change in changes.items()}
        done = {}
        for path in (path for path in changes if before[path] != after[path]):
            if writer:
                writer.write(path, before[path], after[path])
            done[path] = "created" if before[path] is None else "removed" if after[path] is None else "updated"
        return done

    return under_lock(None) if dry_run else exclusively(top / "setup", under_lock)


def marked_block(path: Path, begin: str, end: str, content: str | None) -> Change:
    """Keep `content` between two marker lines, or with `None` take the block out."""

    def change(text: str | None) -> str | None:
        old, ending = text or "", line_ending(text or "")
        starts, ends = (
            [*re.finditer(rf"(?m)(?:^|(?<={BOM})){re.escape(line)}[ \t]*\r?$\n?", old)] for line in (begin, end)
        )
        block = "" if content is None else with_ending(f"{begin}\n{content}\n{end}\n", ending)
        if not starts and not ends:
            return old + blank_line(old, ending) + block if block else text
        if len(starts) != 1 or len(ends) != 1 or starts[0].start() > ends[0].start():
            raise CtxError(f"`{begin}` and `{end}` do not form one block", "mend or delete those lines", path)
        before, after = old[: starts[0].start()], old[ends[0].end() :]
        if not block and before.endswith(ending * 2):
            before = before.removesuffix(ending)
        return before + block + after or None

    return change


def json_change(path: Path, edit: Callable[[dict[str, Any]], None]) -> Change:
    """Edit a JSON object in place, keeping its order, indentation and line ending. An emptied file is removed."""

    def change(text: str | None) -> str | None:
        source = (text or "").removeprefix(BOM).strip() or "{}"
        try:
            settings = json.loads(source)
            if not isinstance(settings, dict):
                raise CtxError("this is not a JSON object", "mend it, then run this again")
            edit(settings)
        except json.JSONDecodeError as error:
            remedy = "mend it; ctx cannot keep comments or trailing commas"
            raise CtxError(f"not JSON: {error.msg}", remedy, path, error.lineno) from None
        except CtxError as error:
            raise CtxError(error.message, error.remedy, path) from None
        if settings == json.loads(source):
            return text
        indent = re.search(r"\n([ \t]+)", source)
        written = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return BOM * (text or "").startswith(BOM) + with_ending(written, line_ending(source)) if settings else None

    return change

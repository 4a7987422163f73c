"""Changes to files that belong to the user, made so that they can be repeated and taken back."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.markdown.splice import blank_line, end_of_line, line_ending, with_ending
from ctx_knowledge.project.encoding import BOM
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.writer import Writer
from ctx_knowledge.results.setup import Verb
from ctx_knowledge.setup.clients import FILES_WITH_COMMENTS
from ctx_knowledge.setup.json_text import as_plain_json, comments_in, rewritten

# From a file's text to its new text. `None` stands for no file.
Change = Callable[[str | None], str | None]
JsonObject = dict[str, Any]

# Every set-up in a project takes the lock of this name. No such file is made.
GUARD_NAME = ".ctx-setup"
_RUN_AGAIN = "mend it, then run this again"


def apply_changes(writer: Writer, changes: Mapping[Path, Change]) -> dict[Path, Verb]:
    """Work out every change, then write them in order. Say of each file that changes what became of it."""
    before = {path: read_settings(path) for path in changes}
    after = {path: change(before[path]) for path, change in changes.items()}
    done: dict[Path, Verb] = {}
    for path in changes:
        if before[path] == after[path]:
            continue
        writer.write(path, before[path], after[path])
        if before[path] is None:
            done[path] = "created"
        elif after[path] is None:
            done[path] = "removed"
        else:
            done[path] = "updated"
    return done


def read_settings(path: Path) -> str | None:
    """A file's text, or `None` if there is no such file. One that a sparse checkout leaves out is refused."""
    text = read_if_present(path)
    if text is None:
        refuse_left_out(path)
    return text


def marked_block(path: Path, begin: str, end: str, content: str | None) -> Change:
    """Keep `content` between two marker lines, or with `None` take the block out."""

    def put_in(saved: str | None) -> str:
        text = saved or ""
        ending = line_ending(text)
        block = with_ending(f"{begin}\n{content}\n{end}\n", ending)
        around = _text_around_block(text, begin, end, path)
        if around is None:
            return text + blank_line(text, ending) + block
        above, below = around
        return above + block + below

    def take_out(saved: str | None) -> str | None:
        text = saved or ""
        around = _text_around_block(text, begin, end, path)
        if around is None:
            return saved
        above, below = around
        ending = line_ending(text)
        if above.endswith(ending * 2):
            above = above.removesuffix(ending)  # The blank line that was put before the block.
        return (above + below) or None

    if content is None:
        return take_out
    return put_in


def _text_around_block(text: str, begin: str, end: str, path: Path) -> tuple[str, str] | None:
    """The text above a marked block and below it, or `None` if there is no block."""
    begins = _lines_that_are(begin, text)
    ends = _lines_that_are(end, text)
    if not begins and not ends:
        return None

    has_one_of_each = len(begins) == 1 and len(ends) == 1
    if not has_one_of_each or begins[0].start() > ends[0].start():
        raise CtxError(f"`{begin}` and `{end}` do not form one block", "mend or delete those lines", path)
    return text[: begins[0].start()], text[ends[0].end() :]


def _lines_that_are(marker: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<![^\r\n{BOM}]){re.escape(marker)}[ \t]*(?:\r\n|\r|\n|\Z)", text))


def json_change(path: Path, edit: Callable[[JsonObject], None]) -> Change:
    """Edit a JSON object in place. A file that this leaves with no setting and no comment is removed."""

    def change(saved: str | None) -> str | None:
        text = _with_an_object(saved or "")
        settings = _parse_object(text, path)
        try:
            edit(settings)
        except CtxError as error:
            raise CtxError(error.message, error.remedy, path) from None
        if settings == _parse_object(text, path):
            return saved
        if not settings and not comments_in(text):
            return None
        return rewritten(text, settings)

    return change


def read_json(path: Path) -> JsonObject:
    """The object in a JSON file. It is empty if there is no such file."""
    return _parse_object(_with_an_object(read_settings(path) or ""), path)


def _with_an_object(text: str) -> str:
    """A file that is blank, or has only comments, stands for an empty object."""
    if as_plain_json(text).strip():
        return text
    ending = line_ending(text)
    return text + end_of_line(text, ending) + "{}" + ending


def _parse_object(text: str, path: Path) -> JsonObject:
    """Comments and trailing commas are refused in a file whose client takes plain JSON only."""
    source = text.removeprefix(BOM)
    remedy = "mend it; this file can have no comments or trailing commas"
    if any(path.match(name) for name in FILES_WITH_COMMENTS):
        source = as_plain_json(text)
        remedy = _RUN_AGAIN
    try:
        settings = json.loads(source, object_pairs_hook=_without_repeats, parse_constant=_refuse_constant)
    except CtxError as error:
        raise CtxError(error.message, error.remedy, path) from None
    except json.JSONDecodeError as error:
        raise CtxError(f"not JSON: {error.msg}", remedy, path, error.lineno) from None
    except (RecursionError, ValueError):
        raise CtxError("this JSON is nested too deeply, or has too long a number", _RUN_AGAIN, path) from None
    if not isinstance(settings, dict):
        raise CtxError("this is not a JSON object", _RUN_AGAIN, path)
    return settings


def _refuse_constant(name: str) -> None:
    raise CtxError(f"not JSON: `{name}` is no value", _RUN_AGAIN)


def _without_repeats(pairs: list[tuple[str, object]]) -> JsonObject:
    """The pairs as an object. A repeated key is refused, since there is no telling which value a client takes."""
    values = {}
    for key, value in pairs:
        if key in values:
            raise CtxError(f"`{key}` is given twice", "keep one, then run this again")
        values[key] = value
    return values


def object_at(settings: JsonObject, key: str) -> JsonObject:
    """The object under a key, which is added if it is missing."""
    value = settings.setdefault(key, {})
    if not isinstance(value, dict):
        raise CtxError(f"`{key}` is not an object", _RUN_AGAIN)
    return value


def list_at(settings: JsonObject, key: str) -> list[object]:
    """The list under a key, which is added if it is missing."""
    value = settings.setdefault(key, [])
    if not isinstance(value, list):
        raise CtxError(f"`{key}` is not a list", _RUN_AGAIN)
    return value

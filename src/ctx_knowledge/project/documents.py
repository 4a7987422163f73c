"""JSON and YAML that people type: settings, plans and `--json-file`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import BOM

MAX_DEPTH = 32
_SLIPS = {"```": "take off the Markdown fence", "\xa0": "replace the no-break space with a plain one"}


def parse_json(text: str, path: Path) -> object:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        return _mapping(pairs, path, None)

    try:
        return json.loads(text.removeprefix(BOM), object_pairs_hook=without_repeats, parse_int=str)
    except json.JSONDecodeError as error:
        remedy = _likely_remedy(text, error.lineno, "mend it there; JSON has no comments and no last comma")
        raise CtxError(f"not JSON: {error.msg}", remedy, path, error.lineno) from None
    except RecursionError:
        raise _too_deep(path, None) from None


def parse_documents(text: str, path: Path) -> list[object]:
    """The documents in a JSON or YAML text.

    YAML scalars stay as they were typed, since it would read a title `no` as false and `1.10` as 1.1.
    """
    if text.removeprefix(BOM).lstrip().startswith("{"):
        try:
            return [parse_json(text, path)]
        except CtxError as not_json:
            try:
                return _parse_yaml(text, path)
            except CtxError:
                raise not_json from None
    return _parse_yaml(text, path)


def key_name(key: str) -> str:
    """A key as we spell it, whatever its case and spacing."""
    return key.strip().lower().replace("-", "_")


def line_with(needle: str, text: str) -> int | None:
    """The first line that mentions `needle`, for pointing at a bad value."""
    position = text.lower().find(needle.lower()) if needle else -1
    return text.count("\n", 0, position) + 1 if position >= 0 else None


def _parse_yaml(text: str, path: Path) -> list[object]:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        return _build(yaml.parse(text.removeprefix(BOM), loader), path, most_values=4 * len(text) + 1000)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        if "nesting" in str(error.problem):  # The parser reads ahead, and may reach its own limit first.
            raise _too_deep(path, line) from None
        usual = "indent with spaces, not tabs" if "\n\t" in text else "a value that holds `: ` or ` #` needs quotes"
        remedy = _likely_remedy(text, line or 1, usual)
        raise CtxError(f"not YAML: {error.problem}", remedy, path, line) from None
    except yaml.YAMLError as error:
        raise CtxError(f"not YAML: {str(error).splitlines()[0]}", "remove that character", path) from None


def _build(events: Iterable[Any], path: Path, most_values: int) -> list[object]:
    """Build values from parser events. PyYAML's own loaders bound neither nesting nor aliases."""
    import yaml

    items: list[object] = []
    opened: list[tuple[Any, list[object], int]] = []
    anchors: dict[str, tuple[object, int]] = {}
    values = 0
    for event in events:
        line = _line_of(event)
        value: object
        if isinstance(event, yaml.CollectionStartEvent):
            if len(opened) == MAX_DEPTH:
                raise _too_deep(path, line)
            opened.append((event, items, values))
            items = []
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            value = items
            event, outer, values_before = opened.pop()
            if isinstance(event, yaml.MappingStartEvent):
                pairs = zip(map(_key_text, items[::2]), items[1::2], strict=True)
                value = _mapping(pairs, path, _line_of(event))
            items, size = outer, values - values_before + 1
            values += 1
        elif isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in ("", "~", "null") else event.value
            size = 1 + len(event.value)
            values += size
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise CtxError(f"`*{event.anchor}` reads as a YAML alias", "put it in quotes", path, line)
            value, size = anchors[event.anchor]
            values += size
            if values > most_values:
                raise CtxError("YAML aliases expand past 4 times the file", "write them out", path, line)
        else:
            continue
        if event.anchor:
            anchors[event.anchor] = (value, size)
        items.append(value)
    return [document for document in items if document is not None]


def _likely_remedy(text: str, line: int, otherwise: str) -> str:
    near = "".join(text.split("\n")[max(0, line - 2) : line])
    return next((remedy for slip, remedy in _SLIPS.items() if slip in near), otherwise)


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _key_text(key: object) -> str:
    return key if isinstance(key, str) else "?"


def _mapping(pairs: Iterable[tuple[str, object]], path: Path, line: int | None) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for key, value in pairs:
        if key_name(key) in mapping:
            raise CtxError(f"`{key}` is given twice", "keep one", path, line)
        mapping[key_name(key)] = value
    return mapping


def _too_deep(path: Path, line: int | None) -> CtxError:
    return CtxError(f"nested past the limit of {MAX_DEPTH} levels", "flatten it", path, line)

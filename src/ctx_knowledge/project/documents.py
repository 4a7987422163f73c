"""JSON and YAML that people type: settings, plans and `--json-file`. One reader and one way to check its values."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ctx_knowledge.project.encoding import BOM
from ctx_knowledge.project.errors import CtxError

MAX_DEPTH = 32
# YAML aliases can make a small file expand to gigabytes. The slack is for a file of a few lines.
_MOST_EXPANSION = 4
_EXPANSION_SLACK = 1000
# Common mistakes in pasted text, each with its remedy.
_SLIPS = {"```": "take off the Markdown fence", "\xa0": "replace the no-break space with a plain one"}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = ("", "~", "null")

Fields = Mapping[str, object]


class Document(NamedTuple):
    """A text that someone typed. Its methods check a value from it, and a refusal points at the value's line."""

    text: str
    path: Path

    def values(self) -> list[object]:
        """One value for each document in the text."""
        if not self.text.strip():
            return []
        return parse_documents(self.text, self.path)

    def refusal(self, about: str, message: str, remedy: str) -> CtxError:
        """An error at the first line that mentions `about`, which is a key or a value."""
        return CtxError(message, remedy, self.path, line_with(about, self.text))

    def fields(self, value: object, what: str, known: Collection[str] | None = None, *, hint: str = "") -> Fields:
        """The value as keys and values. With `known`, any other key is refused, and `hint` replaces the advice."""
        if not isinstance(value, dict):
            remedy = "put a space after each colon"
            if known:
                remedy = f"give it keys from: {_listed(known)}"
            raise self.refusal(str(value), f"this {what} is not a set of `key: value` lines", hint or remedy)

        if known is None:
            return value
        for key in value:
            if key not in known:
                raise self.refusal(key, f"`{key}` is not a key of this {what}", hint or f"use {_listed(known)}")
        return value

    def text_of(self, fields: Fields, key: str) -> str | None:
        """The key's text, as it was typed."""
        value = fields.get(key)
        if value is None or isinstance(value, str):
            return value
        raise self.refusal(key, f"`{key}` is not text", "put it in quotes")

    def list_of(self, fields: Fields, key: str) -> list[object]:
        """The key's items, without the empty ones."""
        value = fields.get(key) or []
        if not isinstance(value, list):
            raise self.refusal(key, f"`{key}` is not a list", "start each of its lines with `- `")
        return [item for item in value if item is not None]

    def switch_of(self, fields: Fields, key: str) -> bool | None:
        """The key's value as true or false, or `None` if it is not given."""
        value = fields.get(key)
        if value is None:
            return None
        switch = as_switch(value)
        if switch is None:
            raise self.refusal(key, f"`{key}` is not a switch", "give `true` or `false`")
        return switch


def one_or_more(value: object) -> list[object]:
    """The items of a list, without the empty ones. A single value counts as a list of one."""
    if isinstance(value, list):
        return [item for item in value if item]
    if value:
        return [value]
    return []


def as_switch(value: object) -> bool | None:
    """What `true`, `no`, `On` and the like mean. `None` for anything else."""
    return _SWITCHES.get(str(value).strip().lower())


def parse_json(text: str, path: Path) -> object:
    """The value in a JSON text. Keys are spelt as by `key_name`, whole numbers stay text, and no key may repeat."""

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
    if not text.removeprefix(BOM).lstrip().startswith("{"):
        return _parse_yaml(text, path)
    try:
        return [parse_json(text, path)]
    except CtxError as not_json:
        try:  # YAML may open with a brace too.
            return _parse_yaml(text, path)
        except CtxError:
            raise not_json from None


def key_name(key: str) -> str:
    """A key as we spell it, whatever its case and spacing."""
    return key.strip().lower().replace("-", "_")


def line_with(needle: str, text: str) -> int | None:
    """The first line that mentions `needle`, for pointing at a bad value."""
    position = text.lower().find(needle.lower())
    if not needle or position < 0:
        return None
    return text.count("\n", 0, position) + 1


def _listed(keys: Iterable[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)


def _parse_yaml(text: str, path: Path) -> list[object]:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    builder = _Builder(path, most_size=_MOST_EXPANSION * len(text) + _EXPANSION_SLACK)
    try:
        for event in yaml.parse(text.removeprefix(BOM), loader):
            if isinstance(event, yaml.ScalarEvent):
                builder.scalar(event)
            elif isinstance(event, yaml.AliasEvent):
                builder.alias(event)
            elif isinstance(event, yaml.CollectionStartEvent):
                builder.open(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                builder.close(is_mapping=isinstance(event, yaml.MappingEndEvent))
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(error, text, path) from None
    except yaml.YAMLError as error:
        raise CtxError(f"not YAML: {str(error).splitlines()[0]}", "remove that character", path) from None
    return [document for document in builder.items if document is not None]


class _Builder:
    """Builds values from the YAML parser's events. PyYAML's own loaders bound neither nesting nor aliases."""

    def __init__(self, path: Path, most_size: int) -> None:
        self.items: list[object] = []
        self._path = path
        self._size = 0
        self._most_size = most_size
        # For each collection that is open: its first event, the items around it, and the size before it.
        self._opened: list[tuple[Any, list[object], int]] = []
        self._anchors: dict[str, tuple[object, int]] = {}

    def scalar(self, event: Any) -> None:
        value = event.value
        if not event.style and value in _NULLS:
            value = None
        size = 1 + len(event.value)
        self._size += size
        self._add(event, value, size)

    def alias(self, event: Any) -> None:
        if event.anchor not in self._anchors:
            raise CtxError(f"`*{event.anchor}` reads as a YAML alias", "put it in quotes", self._path, _line_of(event))
        value, size = self._anchors[event.anchor]
        self._size += size
        if self._size > self._most_size:
            message = f"YAML aliases expand past {_MOST_EXPANSION} times the file"
            raise CtxError(message, "write them out", self._path, _line_of(event))
        self.items.append(value)

    def open(self, event: Any) -> None:
        if len(self._opened) == MAX_DEPTH:
            raise _too_deep(self._path, _line_of(event))
        self._opened.append((event, self.items, self._size))
        self.items = []

    def close(self, is_mapping: bool) -> None:
        event, outer_items, size_before = self._opened.pop()
        value: object = self.items
        if is_mapping:
            keys = map(_key_text, self.items[::2])
            pairs = zip(keys, self.items[1::2], strict=True)
            value = _mapping(pairs, self._path, _line_of(event))
        self.items = outer_items
        self._size += 1
        self._add(event, value, self._size - size_before)

    def _add(self, event: Any, value: object, size: int) -> None:
        if event.anchor:
            self._anchors[event.anchor] = (value, size)
        self.items.append(value)


def _not_yaml(error: Any, text: str, path: Path) -> CtxError:
    line = None
    if error.problem_mark:
        line = error.problem_mark.line + 1
    if "nesting" in str(error.problem):  # The parser reads ahead, and may reach its own limit first.
        return _too_deep(path, line)
    usual_remedy = "a value that holds `: ` or ` #` needs quotes"
    if "\n\t" in text:
        usual_remedy = "indent with spaces, not tabs"
    return CtxError(f"not YAML: {error.problem}", _likely_remedy(text, line or 1, usual_remedy), path, line)


def _likely_remedy(text: str, line: int, otherwise: str) -> str:
    """The remedy for a common slip on this line or the one before."""
    near = "".join(text.split("\n")[max(0, line - 2) : line])
    for slip, remedy in _SLIPS.items():
        if slip in near:
            return remedy
    return otherwise


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _key_text(key: object) -> str:
    if isinstance(key, str):
        return key
    return "?"


def _mapping(pairs: Iterable[tuple[str, object]], path: Path, line: int | None) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for key, value in pairs:
        if key_name(key) in mapping:
            raise CtxError(f"`{key}` is given twice", "keep one", path, line)
        mapping[key_name(key)] = value
    return mapping


def _too_deep(path: Path, line: int | None) -> CtxError:
    return CtxError(f"nested past the limit of {MAX_DEPTH} levels", "flatten it", path, line)

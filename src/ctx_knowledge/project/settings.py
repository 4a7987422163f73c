"""`.ctxrc`. Unknown keys are ignored, because the Go ctx shares the file."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple
from zlib import crc32

from ctx_knowledge.project.cache import cache_path
from ctx_knowledge.project.documents import Document, as_switch
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.stamps import stamp_of
from ctx_knowledge.project.trust import SETTINGS_NAME

HOOK_NAMES = ("session-start", "subagent-start", "prompt", "read", "post-edit", "stop")
# The parts that an add requires, unless `required_parts` names fewer.
USUAL_PARTS = {"learning": ("context", "lesson", "application"), "decision": ("context", "rationale", "consequence")}
_PARSED_NAME = "settings.json"


class Documented(NamedTuple):
    """Names that `doc` must mention: `names`, and what `pattern` finds in the files of `source`, or their stems."""

    doc: str
    names: tuple[str, ...] = ()
    source: str = ""
    pattern: str = ""
    mention: str = "{name}"


class Source(NamedTuple):
    """A folder of records, or a log, that is read where it is. `path` is from the project's top."""

    path: str
    kind: str


class Settings(NamedTuple):
    entry_count_learnings: int = 30
    entry_count_decisions: int = 20
    convention_section_count: int = 12
    theme_page_byte_ceiling: int = 65536
    title_slug_max_len: int = 50
    token_budget: int = 8000
    task_budget_pct: float = 0.4
    convention_budget_pct: float = 0.2
    placeholders: tuple[str, ...] = ()
    required_parts: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    source_roots: tuple[str, ...] = ()
    documented: tuple[Documented, ...] = ()
    newest: str = "first"
    inbox: bool = False
    semantic: bool = False
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    files: Mapping[str, str] = MappingProxyType({})
    hooks: Mapping[str, bool] = MappingProxyType({})
    sources: tuple[Source, ...] = ()
    inherit: bool = True


def load_settings(top: Path, *, reader: Path | None = None) -> Settings:
    """The settings of the project at `top`. Another project that reads them, at `reader`, uses its own cache."""
    path = top / SETTINGS_NAME
    stamp = stamp_of(path)
    document = Document(read_if_present(path) or "", path)
    name = _PARSED_NAME
    if reader:
        name = f"settings-{crc32(os.fsencode(top)):08x}.json"
    return _settings_from(document, values_by_way_of_cache(document, stamp, reader or top, name))


def parse_settings(text: str, path: Path) -> Settings:
    document = Document(text, path)
    return _settings_from(document, document.values())


def file_key(name: str) -> str:
    """The key under `files` for a file: `decision`, `decisions` and `DECISIONS.md` are all one."""
    return name.lower().removesuffix(".md").removesuffix("s")


def values_by_way_of_cache(document: Document, stamp: str, top: Path, name: str) -> list[object]:
    """The document's values, which are kept as JSON under `name` in the cache of `top`, if it has one.

    Importing the YAML parser would be a quarter of a hook's time. `stamp` tells whether the file has changed.
    """
    if not document.text or not stamp:
        return document.values()
    parsed = cache_path(top) / name
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        values = list(json.loads(parsed.read_bytes())[stamp])
        if all(isinstance(value, dict) for value in values):
            return values
    values = document.values()
    with suppress(OSError):
        parsed.write_text(json.dumps({stamp: values}), encoding="ascii")
    return values


def _settings_from(document: Document, values: list[object]) -> Settings:
    given: dict[str, Any] = {}
    for fields in values:
        given.update(_known_settings(fields, document))

    budget = os.environ.get("CTX_TOKEN_BUDGET")
    if budget:
        given["token_budget"] = _budget_from_environment(budget)
    return Settings(**given)


def _known_settings(fields: object, document: Document) -> dict[str, object]:
    if not isinstance(fields, dict):
        raise CtxError("settings are not `key: value` lines", "put a space after each colon", document.path, 1)
    known = {}
    for key, value in fields.items():
        if key in Settings._fields and value is not None:
            known[key] = _read(key, value, document)
    return known


def _budget_from_environment(budget: str) -> int:
    try:
        return _count(budget)
    except ValueError:
        raise CtxError("bad value for `CTX_TOKEN_BUDGET`", f"give {_COUNT.expected}") from None


def _read(key: str, value: object, document: Document) -> object:
    """Convert one setting. The functions below raise `ValueError` for a bad value, and this says what was expected."""
    reader = _READERS.get(key, _COUNT)
    try:
        return reader.read(value)
    except (ValueError, TypeError, OverflowError, RecursionError, re.error):
        raise document.refusal(key, f"bad value for `{key}`", f"give {reader.expected}") from None


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError
    return value.strip()


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(_text, value))
    return (_text(value),)


def _count(value: object) -> int:
    count = int(_text(value))
    if count < 0:
        raise ValueError
    return count


def _share(value: Any) -> float:
    share = float(value)
    if not 0 <= share <= 1:
        raise ValueError
    return share


def _first_or_last(value: object) -> str:
    end = _text(value).lower()
    if end not in ("first", "last"):
        raise ValueError
    return end


def _switch(value: object) -> bool:
    switch = as_switch(value)
    if switch is None:
        raise ValueError
    return switch


def _documented_pairs(value: Any) -> tuple[Documented, ...]:
    return tuple(map(_documented_pair, value))


def _documented_pair(value: Any) -> Documented:
    fields = dict(value)
    names = _texts(fields.pop("names", []))
    texts = {key: _text(text) for key, text in fields.items()}
    pair = Documented(names=names, **texts)
    re.compile(pair.pattern)
    if not pair.names and not pair.source:
        raise ValueError
    if Path(pair.source).anchor:
        raise ValueError
    return pair


def _files(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError
    return {file_key(name): _text(path).replace("\\", "/") for name, path in value.items()}


def _required_parts(value: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(value, dict):
        raise ValueError
    required = {}
    for name, parts in value.items():
        kind = file_key(name)
        typed = " ".join(_texts(parts or []))
        required[kind] = tuple(typed.lower().replace(",", " ").split())
        if kind not in USUAL_PARTS or not set(required[kind]) <= set(USUAL_PARTS[kind]):
            raise ValueError
    return required


def _sources(value: object) -> tuple[Source, ...]:
    if not isinstance(value, list):
        value = [value]
    return tuple(_source(item) for item in value if item is not None)


def _source(value: object) -> Source:
    if not isinstance(value, dict):
        raise ValueError
    path = _text(value.get("path")).replace("\\", "/")
    kind = file_key(_text(value.get("kind")))
    if not path or kind not in ("learning", "decision", "convention"):
        raise ValueError
    return Source(path=path, kind=kind)


def _hooks(value: object) -> dict[str, bool]:
    """The Go ctx has keys of its own under `hooks`, which are ignored like any others."""
    if not isinstance(value, dict):
        return dict.fromkeys(HOOK_NAMES, _switch(value))
    named = {key.replace("_", "-"): switch for key, switch in value.items()}
    return {name: _switch(named[name]) for name in HOOK_NAMES if name in named}


class _Reader(NamedTuple):
    read: Callable[[object], object]
    expected: str


_COUNT = _Reader(_count, "a whole number, 0 or more")
_SHARE = _Reader(_share, "a share from 0 to 1")
_SWITCH = _Reader(_switch, "`true` or `false`")
_READERS = {
    "task_budget_pct": _SHARE,
    "convention_budget_pct": _SHARE,
    "placeholders": _Reader(_texts, "a list of phrases"),
    "required_parts": _Reader(_required_parts, "some of each kind's own parts, such as `learning: [lesson]`"),
    "inbox": _SWITCH,
    "semantic": _SWITCH,
    "semantic_model": _Reader(_text, "a model's name on the Hugging Face hub, or a folder"),
    "source_roots": _Reader(_texts, "a list of folders"),
    "documented": _Reader(
        _documented_pairs, "a list, each with `doc` and either `names` or `source` and a regular expression `pattern`"
    ),
    "newest": _Reader(_first_or_last, "`first` or `last`"),
    "files": _Reader(_files, "a map such as `decisions: docs/DECISIONS.md`"),
    "sources": _Reader(_sources, "a list, each with a `path` and a `kind` of learning, decision or convention"),
    "inherit": _SWITCH,
    "hooks": _Reader(_hooks, "a map such as `prompt: false`"),
}

"""`.ctxrc`. Unknown keys are ignored, because the Go ctx shares the file."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ctx_knowledge.project.documents import line_with, parse_documents
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present

SETTINGS_NAME = ".ctxrc"


class Documented(NamedTuple):
    """Names that `doc` must mention: `names`, and what `pattern` finds in the files of `source`, or their stems."""

    doc: str
    names: tuple[str, ...] = ()
    source: str = ""
    pattern: str = ""
    mention: str = "{name}"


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
    source_roots: tuple[str, ...] = ()
    documented: tuple[Documented, ...] = ()
    newest: str = "first"
    semantic: bool = False
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    files: Mapping[str, str] = MappingProxyType({})


def load_settings(top: Path) -> Settings:
    path = top / SETTINGS_NAME
    return parse_settings(read_if_present(path) or "", path)


def parse_settings(text: str, path: Path) -> Settings:
    values: dict[str, Any] = {}
    for document in parse_documents(text, path) if text.strip() else []:
        if not isinstance(document, dict):
            raise CtxError("settings are not `key: value` lines", "put a space after each colon", path, 1)
        for key, value in document.items():
            if key in Settings._fields and value is not None:
                values[key] = _read(key, value, key, path, line_with(key, text))
    if budget := os.environ.get("CTX_TOKEN_BUDGET"):
        values["token_budget"] = _read("token_budget", budget, "CTX_TOKEN_BUDGET", None, None)
    return Settings(**values)


def _read(key: str, value: object, name: str, path: Path | None, line: int | None) -> object:
    read, expected = _READERS.get(key, (_count, "a whole number, 0 or more"))
    try:
        return read(value)
    except (ValueError, TypeError, re.error):
        raise CtxError(f"bad value for `{name}`", f"give {expected}", path, line) from None


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise TypeError
    return value.strip()


def _count(value: object) -> int:
    if (count := int(_text(value))) < 0:
        raise ValueError
    return count


def _share(value: Any) -> float:
    if not 0 <= (share := float(value)) <= 1:
        raise ValueError
    return share


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list) else [value]))


def _end(value: object) -> str:
    if (end := _text(value).lower()) not in ("first", "last"):
        raise ValueError
    return end


def _switch(value: object) -> bool:
    return ("false", "true", "no", "yes", "off", "on").index(_text(str(value)).lower()) % 2 == 1


def _pairs(value: Any) -> tuple[Documented, ...]:
    def pair(given: Any) -> Documented:
        texts: dict[str, Any] = {key: (_texts if key == "names" else _text)(text) for key, text in dict(given).items()}
        found = Documented(**texts)
        re.compile(found.pattern)
        if not (found.names or found.source) or Path(found.source).anchor:
            raise ValueError
        return found

    return tuple(map(pair, value))


def _files(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise TypeError
    # `decision`, `decisions` and `DECISIONS.md` all name the same root.
    return {name.removesuffix(".md").removesuffix("s"): _text(path).replace("\\", "/") for name, path in value.items()}


_READERS: dict[str, tuple[Callable[[object], object], str]] = {
    "task_budget_pct": (_share, "a share from 0 to 1"),
    "convention_budget_pct": (_share, "a share from 0 to 1"),
    "placeholders": (_texts, "a list of phrases"),
    "semantic": (_switch, "`true` or `false`"),
    "semantic_model": (_text, "a model's name on the Hugging Face hub, or a folder"),
    "source_roots": (_texts, "a list of folders"),
    "documented": (_pairs, "a list, each with `doc` and either `names` or `source` and a regular expression `pattern`"),
    "newest": (_end, "`first` or `last`"),
    "files": (_files, "a map such as `decisions: docs/DECISIONS.md`"),
}

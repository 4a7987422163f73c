"""The user's own configuration, which no repository can set."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.documents import Document, one_or_more
from ctx_knowledge.project.encoding import decode
from ctx_knowledge.project.settings import values_by_way_of_cache
from ctx_knowledge.project.stamps import stamp_of

_PARSED_NAME = "user-settings.json"


class Grant(NamedTuple):
    """The tracked files of `repository` may lead to `path`, and to what is below it."""

    repository: Path
    path: Path


class UserSettings(NamedTuple):
    """`also` are context folders that every project of this user's reads besides its own."""

    trusted: tuple[Grant, ...] = ()
    also: tuple[Path, ...] = ()


def user_settings_path() -> Path:
    # Every hook looks for this file, and importing platformdirs would be a fifth of its time.
    if sys.platform == "linux":
        folder = os.environ.get("XDG_CONFIG_HOME", "").strip() or os.path.expanduser("~/.config")  # noqa: PTH111
        return Path(folder, "ctx", "config.yaml")
    import platformdirs

    return platformdirs.user_config_path("ctx", appauthor=False) / "config.yaml"


def load_user_settings(*, reader: Path | None = None) -> UserSettings:
    """Read the user's configuration. `reader` is the top of a project whose cache may keep the parsed file."""
    path = user_settings_path()
    if not path.exists():
        return UserSettings()
    stamp = stamp_of(path)
    document = Document(decode(path.read_bytes(), path), path)
    if reader:
        return _settings_from(document, values_by_way_of_cache(document, stamp, reader, _PARSED_NAME))
    return _settings_from(document, document.values())


def parse_user_settings(text: str, path: Path) -> UserSettings:
    document = Document(text, path)
    return _settings_from(document, document.values())


def _settings_from(document: Document, values: list[object]) -> UserSettings:
    """Unknown keys are ignored, since another version of ctx may share the file."""
    grants = []
    also = []
    for value in values:
        fields = document.fields(value, "configuration")
        grants += [_grant(document, item) for item in document.list_of(fields, "trusted")]
        also += [_folder(document, item) for item in one_or_more(fields.get("also"))]
    return UserSettings(trusted=tuple(grants), also=tuple(also))


def _folder(document: Document, item: object) -> Path:
    """A relative path is taken from the configuration's own folder, so that it means the same in every project."""
    if not isinstance(item, str) or "\0" in item:
        raise document.refusal("also", "bad value for `also`", "give a list of context folders")
    typed = os.path.expanduser(item.strip())  # noqa: PTH111  (an unknown user's name is left as it is)
    return Path(os.path.normpath(document.path.parent / typed))


def _grant(document: Document, item: object) -> Grant:
    fields = document.fields(item, "trusted path", known=Grant._fields)
    repository = document.text_of(fields, "repository")
    path = document.text_of(fields, "path")
    if not repository or not path:
        raise document.refusal("trusted", "a trusted path is incomplete", "give it `repository` and `path`")
    return Grant(Path(repository), Path(path))

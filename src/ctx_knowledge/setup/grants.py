"""Finding what a repository's tracked files lead to outside it, and recording what the user trusts."""

import json
import os
import re
from pathlib import Path

from ctx_knowledge.markdown.splice import line_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import GitUnavailable, git, split_paths
from ctx_knowledge.project.locate import CONTEXT_NAME
from ctx_knowledge.project.settings import Settings, load_settings
from ctx_knowledge.project.trust import SETTINGS_NAME, Untrusted, escapes_of, escapes_of_setting, is_trusted
from ctx_knowledge.project.user import Grant, parse_user_settings

# The key with its indented lines and list items.
_TRUSTED = re.compile(r"^\ufeff?trusted *:.*(?:\n[ \t-].*|\n\r?(?=\n[ -]))*\n?", re.IGNORECASE | re.MULTILINE)


def find_escapes(top: Path, project_top: Path) -> list[Untrusted]:
    """The paths outside the repository at `top` that its tracked links or the project's settings lead to, untrusted."""
    escapes = []
    for link in _links_in(top):
        try:
            escapes += escapes_of(link)
        except CtxError:  # A loop leads nowhere.
            continue
    escapes += escapes_of(project_top / CONTEXT_NAME)
    if is_trusted(project_top / SETTINGS_NAME):
        for named in _paths_named(load_settings(project_top)):
            escapes += escapes_of_setting(project_top, Path(os.path.normpath(project_top / named)))
    distinct = {(escape.top, escape.target): escape for escape in escapes}
    return list(distinct.values())


def with_grants(text: str, grants: list[Grant], path: Path) -> str:
    """The user's configuration with these as its `trusted` list. The rest of it stays as it was typed."""
    newline = line_ending(text)
    lines = ["trusted:"]
    for grant in grants:
        lines.append(f"  - repository: {json.dumps(str(grant.repository), ensure_ascii=False)}")
        lines.append(f"    path: {json.dumps(str(grant.path), ensure_ascii=False)}")
    block = newline.join(lines) + newline
    found = _TRUSTED.search(text)
    if found:
        changed = text[: found.start()] + block + text[found.end() :]
    elif not text or text.endswith("\n"):
        changed = text + block
    else:
        changed = text + newline + block
    if not _reads_as(changed, grants, path):
        raise CtxError("this is not laid out as `key: value` lines", "edit its `trusted` list by hand", path)
    return changed


def _reads_as(text: str, grants: list[Grant], path: Path) -> bool:
    try:
        return list(parse_user_settings(text, path).trusted) == grants
    except CtxError:
        return False


def _links_in(top: Path) -> list[Path]:
    """The tracked paths that are links now. Without git to say which are tracked, every link."""
    try:
        paths = [top / name for name in split_paths(git(top, "ls-files", "-z"))]
    except GitUnavailable:
        return _links_below(top)

    links = []
    submodules = []
    for path in paths:
        if path.is_symlink():
            links.append(path)
        elif (path / ".git").exists():
            submodules.append(path)
    for submodule in submodules:
        links += _links_in(submodule)
    return links


def _links_below(top: Path) -> list[Path]:
    links = []
    for folder, folders, names in os.walk(top):
        if ".git" in folders:
            folders.remove(".git")
        paths = [Path(folder, name) for name in (*folders, *names)]
        links += [path for path in paths if path.is_symlink()]
    return links


def _paths_named(settings: Settings) -> list[str]:
    paths = [*settings.files.values(), *settings.source_roots, settings.semantic_model]
    paths += [os.path.expanduser(source.path) for source in settings.sources]  # noqa: PTH111  (it never raises)
    for pair in settings.documented:
        paths.append(pair.doc)
        paths.append(_before_any_wildcard(pair.source))
    return paths


def _before_any_wildcard(pattern: str) -> str:
    """`docs/api` for `docs/api/v*/*.md`."""
    return re.sub(r"[^/]*[*?\[].*", "", pattern)

"""`ctx init`: the five files, or a `.ctxrc` that points at the roots and records that a project already has."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.borrowed.adoption import with_sources
from ctx_knowledge.knowledge.borrowed.discovery import Discovery, FoundSource, Overgrown, is_foreign_log
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.kinds import KINDS, Kind
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.records.file_names import is_markdown
from ctx_knowledge.knowledge.templates import FILE_NAMES, template_for
from ctx_knowledge.markdown.splice import end_of_line, line_ending
from ctx_knowledge.project.documents import parse_documents
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import find_named, is_present, list_folder, read_if_present, read_text
from ctx_knowledge.project.locate import Project, project_at
from ctx_knowledge.project.settings import file_key, parse_settings
from ctx_knowledge.project.trust import SETTINGS_NAME, is_trusted

# A `files:` line with nothing after it but a comment, and the indentation of the line below, if it has any.
_FILES_OPENING = r"(?im)^\ufeff?files\s*:[ \t]*(?:#.*)?\r?\n(?=(?P<indent> +)\w|)"
_CHECKLIST_NAMES = ("TASKS.md", "TODO.md")
_CHECKBOX = r"(?m)^\ufeff?[ \t]*(?:[-*+]|\d+[.)])[ \t]+\[.?\](?!\()"


class Scaffold(NamedTuple):
    """The files that were made, those that were found elsewhere in the project, and those that were in place.

    `passed_over` are files such as a TODO.md that are not the project's checklist, and so are not read.
    `sources` were added to the settings, and `unlisted` could not be.
    """

    created: list[Path]
    adopted: list[Path]
    kept: list[Path]
    passed_over: list[Path]
    sources: list[FoundSource]
    unlisted: list[FoundSource]
    overgrown: list[Overgrown]


def initialise(context: Path) -> Scaffold:
    """Make what is missing. No file that exists is changed, except that `.ctxrc` may gain lines."""
    # Bad settings and files that a sparse checkout leaves out are refused before any folder is made.
    project = project_at(context)
    for name in FILE_NAMES:
        refuse_left_out(project.file(name))
    return edit_pages(context / "init", lambda editor: _initialise(editor, project_at(context)))


def _initialise(editor: Editor, project: Project) -> Scaffold:
    roots = _roots_elsewhere(project)
    adopted = {kind.file_name: path for kind, path in roots.items()}
    places = {kind.plural: path for kind, path in roots.items()}
    checklists = _checklists_elsewhere(project)
    checklist = _checklist_to_adopt(project, checklists)
    if checklist:
        checklists.remove(checklist)
        adopted["TASKS.md"] = checklist
        places["tasks"] = checklist
    settings_path = project.top / SETTINGS_NAME
    saved = read_if_present(settings_path)
    settings = saved or ""
    if adopted:
        settings = _with_files(settings, places, settings_path, oldest_first=_are_oldest_first(roots))

    discovery = Discovery(project._replace(settings=parse_settings(settings, settings_path)))
    scaffold = Scaffold(
        created=[],
        adopted=list(adopted.values()),
        kept=[],
        passed_over=checklists,
        sources=[],
        unlisted=[],
        overgrown=list(discovery.overgrown()),
    )
    settings = _with_found_sources(discovery.sources(), settings, settings_path, scaffold)
    if settings != (saved or ""):
        editor.writer.write(settings_path, saved, settings)
    for name in FILE_NAMES:
        path = project.file(name)
        if is_present(path):
            scaffold.kept.append(path)
        elif name not in adopted:
            editor.writer.write(path, None, template_for(name))
            scaffold.created.append(path)
    return scaffold


def _with_found_sources(found: list[FoundSource], settings: str, path: Path, scaffold: Scaffold) -> str:
    """The text of the settings with these sources added. `scaffold` records whether that could be done."""
    if not found:
        return settings
    longer = with_sources(settings, [each.source for each in found], path)
    if longer is None:
        scaffold.unlisted.extend(found)
        return settings
    scaffold.sources.extend(found)
    return longer


def _folders_to_look_in(project: Project) -> list[Path]:
    folders = [project.top]
    docs = find_named(project.top, "docs")
    if docs and is_trusted(docs):
        folders.append(docs)
    return folders


def _checklists_elsewhere(project: Project) -> list[Path]:
    """Each TASKS.md and TODO.md at the top or in `docs/`, but for the one that the settings name."""
    own = project.file("TASKS.md").resolve()
    found = []
    for folder in _folders_to_look_in(project):
        for name in _CHECKLIST_NAMES:
            path = find_named(folder, name)
            if path and is_trusted(path) and path.is_file() and path.resolve() != own:
                found.append(path)
    return found


def _checklist_to_adopt(project: Project, checklists: list[Path]) -> Path | None:
    """The first that has a checkbox, unless the project has a checklist already."""
    if file_key("TASKS.md") in project.settings.files or is_present(project.file("TASKS.md")):
        return None
    for path in checklists:
        with suppress(CtxError):  # One that cannot be read is passed over.
            if re.search(_CHECKBOX, read_text(path)):
                return path
    return None


def _roots_elsewhere(project: Project) -> dict[Kind, Path]:
    """The roots that lie at the top or in `docs/`, of the kinds that the project has no other root for."""
    folders = _folders_to_look_in(project)
    found: dict[Kind, Path] = {}
    for kind in KINDS:
        if kind.name in project.settings.files or is_present(project.file(kind.file_name)):
            continue
        for folder in folders:
            path = find_named(folder, kind.file_name)
            if path and not is_foreign_log(path, kind) and not _is_beside_records(path, kind):
                found.setdefault(kind, path)
    return found


def _is_beside_records(path: Path, kind: Kind) -> bool:
    """Whether a file with no `## Themes` has Markdown files where its themes would go. Those are a source."""
    folder = find_named(path.parent, kind.plural)
    if folder is None or not any(is_markdown(item.name) for item in list_folder(folder)):
        return False
    return parse_page(read_text(path), kind).themes is None


def _with_files(settings: str, files: dict[str, Path], path: Path, *, oldest_first: bool) -> str:
    """The text of the settings at `path`, with these files under `files`."""
    ending = line_ending(settings)
    settings += end_of_line(settings, ending)
    if not _has_key(settings, "newest") and oldest_first:
        settings += f"newest: last{ending}"
    if not _has_key(settings, "files"):
        settings += f"files:{ending}"

    places = {name: file.relative_to(path.parent).as_posix() for name, file in files.items()}
    lines = [f"{name}: {root}" for name, root in places.items()]
    opening = re.search(_FILES_OPENING, settings)
    if opening:
        indent = opening["indent"] or "  "
        added = "".join(indent + line + ending for line in lines)
        settings = settings[: opening.end()] + added + settings[opening.end() :]
        if _files_in(settings, path).items() >= places.items():
            return settings
    raise CtxError("cannot add to `files` as it is written", f"add `{', '.join(lines)}` to it by hand", path)


def _has_key(settings: str, key: str) -> bool:
    return re.search(rf"(?im)^\ufeff?{key}\s*:", settings) is not None


def _files_in(settings: str, path: Path) -> dict[str, object]:
    """The value of `files`, as these settings read."""
    documents = parse_documents(settings, path)
    if not documents or not isinstance(documents[-1], dict):
        return {}
    files = documents[-1].get("files")
    if not isinstance(files, dict):
        return {}
    return files


def _are_oldest_first(roots: dict[Kind, Path]) -> bool:
    """Whether the dated entries of these roots rise, and never fall."""
    rises = False
    for kind, path in roots.items():
        dates = [entry.date for entry in parse_page(read_text(path), kind).staging if entry.date]
        for upper, lower in pairwise(dates):
            if upper > lower:
                return False
            if upper < lower:
                rises = True
    return rises

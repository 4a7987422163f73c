"""`ctx init`: the five files, or a `.ctxrc` that points at the roots a project already has."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.templates import FILE_NAMES, template_for
from ctx_knowledge.markdown.splice import end_of_line, line_ending, with_ending
from ctx_knowledge.project.documents import parse_documents
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import find_named, read_if_present, read_text
from ctx_knowledge.project.locate import Project, project_at
from ctx_knowledge.project.settings import SETTINGS_NAME
from ctx_knowledge.project.writer import Writer, exclusively


class Scaffold(NamedTuple):
    created: list[Path]
    adopted: list[Path]
    kept: list[Path]


def initialise(context: Path) -> Scaffold:
    """Make what is missing. No file that exists is changed, except that `.ctxrc` may gain lines."""
    project_at(context)  # Bad settings are refused before anything is made.
    context.mkdir(parents=True, exist_ok=True)
    return exclusively(context / "init", lambda writer: _initialise(writer, project_at(context)))


def _initialise(writer: Writer, project: Project) -> Scaffold:
    adopted = _roots_elsewhere(project)
    if adopted:
        path = project.top / SETTINGS_NAME
        saved = read_if_present(path)
        writer.write(path, saved, _with_roots(saved or "", adopted, project))
    scaffold = Scaffold([], list(adopted.values()), [])
    for name in FILE_NAMES:
        path = project.file(name)
        if path.exists():
            scaffold.kept.append(path)
        elif name not in adopted:
            writer.write(path, None, template_for(name))
            scaffold.created.append(path)
    return scaffold


def _roots_elsewhere(project: Project) -> dict[str, Path]:
    folders = [project.top, find_named(project.top, "docs") or project.top]
    found = {}
    for kind in KINDS:
        path = next(filter(None, (find_named(folder, kind.file_name) for folder in folders)), None)
        if path and kind.name not in project.settings.files and not project.file(kind.file_name).exists():
            found[kind.file_name] = path
    return found


def _with_roots(settings: str, roots: dict[str, Path], project: Project) -> str:
    path, ending = project.top / SETTINGS_NAME, line_ending(settings)
    places = {
        name.lower().removesuffix(".md"): root.relative_to(project.top).as_posix() for name, root in roots.items()
    }
    lines = [f"{name}: {root}" for name, root in places.items()]
    settings += end_of_line(settings, ending)
    if not re.search(r"(?im)^\ufeff?newest\s*:", settings) and _oldest_first(roots):
        settings += f"newest: last{ending}"
    if not re.search(r"(?im)^\ufeff?files\s*:", settings):
        settings += f"files:{ending}"
    if opening := re.search(r"(?im)^\ufeff?files\s*:[ \t]*(?:#.*)?\r?\n(?=( +)\w|)", settings):
        added = with_ending("".join(f"{opening[1] or '  '}{line}\n" for line in lines), ending)
        settings = settings[: opening.end()] + added + settings[opening.end() :]
        if _places(settings, path).items() >= places.items():
            return settings
    raise CtxError("cannot add to `files` as it is written", f"add `{', '.join(lines)}` to it by hand", path)


def _places(settings: str, path: Path) -> dict[str, object]:
    documents = parse_documents(settings, path)
    files = documents[-1].get("files") if documents and isinstance(documents[-1], dict) else None
    return files if isinstance(files, dict) else {}


def _oldest_first(roots: dict[str, Path]) -> bool:
    """Whether the dated entries of these roots rise, and never fall."""
    steps = []
    for kind in KINDS:
        if path := roots.get(kind.file_name):
            dates = filter(None, (entry.date for entry in parse_page(read_text(path), kind).staging))
            steps += [earlier < later for earlier, later in pairwise(dates) if earlier != later]
    return bool(steps) and all(steps)

"""Finding the decision records, rules and memories that a project already has."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from ctx_knowledge.knowledge.borrowed.sources import SourcePlace
from ctx_knowledge.knowledge.kinds import CONVENTION, DECISION, KINDS, LEARNING, Kind
from ctx_knowledge.knowledge.records.file_names import is_markdown, kind_by_name
from ctx_knowledge.knowledge.records.reading import Shape, read_records
from ctx_knowledge.knowledge.records.rules import RULE_FOLDERS
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_text
from ctx_knowledge.project.git import GitUnavailable
from ctx_knowledge.project.locate import CONTEXT_NAME, Project, is_project_top
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.revisions import present_files
from ctx_knowledge.project.settings import Source

# What lies in these is someone else's, or is made up.
_FOREIGN_FOLDER = re.compile(
    r"(?i)node_modules|vendor(?:ed)?|third[-_]?party|site-packages|\.?venv|(?:.*[-_])?(?:tests?|fixtures?|testdata)_*"
    r"|examples?|samples?|(?:.*-)?templates?"
)
# Outside git there is no list of the project's files, and the folder may be a whole home directory.
_DEPTH_WITHOUT_GIT = 3
# A file within these costs an agent no more than half of a default briefing.
_MOST_LINES_OF_INSTRUCTIONS = 200
_MOST_BYTES_OF_INSTRUCTIONS = 16_000
_INSTRUCTION_FILES = ("claude.md", "agents.md", ".claude/claude.md", "gemini.md", ".github/copilot-instructions.md")


class FoundSource(NamedTuple):
    source: Source
    records: int


class Overgrown(NamedTuple):
    """A file of instructions that is too long, given that an agent reads all of it in each conversation."""

    path: Path
    lines: int
    size: int


class Discovery:
    """A search of the files that git tracks or would track below a project's top. Other projects are passed over."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._top = project.top.resolve()
        self._files = _files_below(self._top)

    def sources(self) -> list[FoundSource]:
        """The folders and logs that have at least one record, and are not yet among the project's sources or roots."""
        present = [normpath(source.path) for source in self._project.settings.sources]
        found = []
        for path, kind in sorted(self._candidates().items()):
            if any(_overlap(path, other) for other in present) or not self._is_ours(path):
                continue
            source = Source(path=path, kind=kind.name)
            records = self._count_records(source)
            if records:
                found.append(FoundSource(source, records))
                present.append(path)
        return found

    def overgrown(self) -> Iterator[Overgrown]:
        for file in self._files:
            path = self._top / file
            if file.lower() not in _INSTRUCTION_FILES or path.is_symlink():
                continue
            with suppress(CtxError, OSError):
                text = read_text(path)
                lines = len(text.splitlines())
                size = len(text.encode())
                if lines > _MOST_LINES_OF_INSTRUCTIONS or size > _MOST_BYTES_OF_INSTRUCTIONS:
                    yield Overgrown(path, lines, size)

    def _candidates(self) -> dict[str, Kind]:
        """The paths that look like sources, each with the kind of its records."""
        candidates = {}
        folders: set[str] = set()
        for file in self._files:
            candidates.update(self._suggested_by(file))
            if is_markdown(file):
                folders.update(_folders_above(file))

        for folder in folders:
            kind = self._kind_of_folder(folder)
            if kind:
                candidates[folder] = kind
        return candidates

    def _suggested_by(self, file: str) -> dict[str, Kind]:
        """The source that one file points to: adr-tools' folder, Claude's memory folder, or itself as a log."""
        name = basename(file)
        folder = dirname(file)
        if name == ".adr-dir":
            return self._named_by_adr_tools(file)
        if name == "MEMORY.md" and basename(folder).lower().lstrip(".") == "memory":
            return {folder: LEARNING}
        if not is_markdown(name) or name.lower().endswith(".mdc"):
            return {}

        kind = kind_by_name(name)
        if kind and self._is_log(file, kind):
            return {file: kind}
        return {}

    def _kind_of_folder(self, folder: str) -> Kind | None:
        if any(f"/{folder.lower()}".endswith(f"/{rules}") for rules in RULE_FOLDERS):
            return CONVENTION
        name = basename(folder)
        kind = kind_by_name(name)
        # A folder called `learning` or `decision` is more often code or a tutorial.
        if kind is None or "." in name[1:] or name.lower() in ("learning", "decision", "convention"):
            return None
        root = self._project.file(kind.file_name)
        if root.exists() and root.resolve().with_name(kind.plural) == self._top / dirname(folder) / name.lower():
            return None  # It holds that root's themes.
        return kind

    def _is_log(self, file: str, kind: Kind) -> bool:
        """Whether it has entries that a root cannot have, or a name that only a log of decisions has."""
        roots = {self._project.file(each.file_name).resolve() for each in KINDS}
        if (self._top / file).resolve() in roots:
            return False
        is_named_as_log = kind is DECISION and "log" in basename(file).lower()
        return is_foreign_log(self._top / file, kind, any_heading=is_named_as_log)

    def _named_by_adr_tools(self, file: str) -> dict[str, Kind]:
        with suppress(CtxError, OSError):
            folder = normpath(join(dirname(file), read_text(self._top / file).strip()))
            if any(name.startswith(f"{folder}/") for name in self._files):
                return {folder: DECISION}
        return {}

    def _is_ours(self, path: str) -> bool:
        """Whether a path is outside context folders, nested projects, vendored code, tests and examples."""
        folders = list(_folders_above(path))
        if (self._top / path).is_relative_to(self._project.context.resolve()):
            return False
        for folder in folders:
            name = basename(folder)
            if name == CONTEXT_NAME or _FOREIGN_FOLDER.fullmatch(name) or is_project_top(self._top / folder):
                return False
        return True

    def _count_records(self, source: Source) -> int:
        reading = SourcePlace(self._top, source, taken=()).read()
        return sum(len(page.entries) for page in reading.pages)


def is_foreign_log(path: Path, kind: Kind, *, any_heading: bool = False) -> bool:
    """Whether a file has several entries, as `###` headings or the rows of a table."""
    shapes = {Shape.H3, Shape.H4, Shape.TABLE}
    if any_heading:
        shapes |= {Shape.H1, Shape.H2}
    with suppress(CtxError, OSError):
        contents = read_records(read_text(path), path, kind)
        has_sections = any(heading.level == 2 for heading in contents.outline.headings)
        if kind is CONVENTION and (has_sections or contents.shape is Shape.TABLE):
            return False
        return contents.shape in shapes and len(contents.records) > 1
    return False


def _overlap(first: str, second: str) -> bool:
    return f"{first}/".startswith(f"{second}/") or f"{second}/".startswith(f"{first}/")


def _folders_above(file: str) -> Iterator[str]:
    folder = dirname(file)
    while folder:
        yield folder
        folder = dirname(folder)


def _files_below(top: Path) -> list[str]:
    if repository_top(top):
        with suppress(GitUnavailable, CtxError):
            return sorted(set(present_files(top)))
    files = []
    for folder, subfolders, names in os.walk(top):
        inside = Path(folder).relative_to(top)
        files += [(inside / name).as_posix() for name in names]
        subfolders[:] = [name for name in subfolders if name != ".git" and not _FOREIGN_FOLDER.fullmatch(name)]
        if len(inside.parts) == _DEPTH_WITHOUT_GIT:
            subfolders.clear()
    return sorted(files)

"""The projects of one repository."""

from pathlib import Path, PurePosixPath

from ctx_knowledge.project import revisions
from ctx_knowledge.project.locate import CONTEXT_NAME, Project, project_at, repository_top
from ctx_knowledge.project.settings import SETTINGS_NAME


def projects_in(folder: Path, against: str | None) -> list[Project]:
    """Every project in the repository, and any that has been deleted since `against`."""
    top = repository_top(folder)
    if top is None:
        names = [path.relative_to(folder).as_posix() for path in folder.rglob(".c[ot][nx]*")]
    else:
        base = revisions.merge_base(top, against) if against else None
        names = revisions.present_files(top)
        if base:
            renames = revisions.renamed_since(top, base).items()
            moved = {old.parent for new, old in renames if old.parent.name == new.parent.name == CONTEXT_NAME}
            earlier = (path for path in revisions.blobs_at(top, base) if not moved & {*path.parents})
            names += [path.relative_to(top).as_posix() for path in earlier]
    tops = set()
    for parts in (PurePosixPath(name).parts for name in names if CONTEXT_NAME in name or SETTINGS_NAME in name):
        tops |= {parts[:index] for index, part in enumerate(parts) if part in (CONTEXT_NAME, SETTINGS_NAME)}
    return [project_at((top or folder).joinpath(*parts, CONTEXT_NAME)) for parts in sorted(tops)]

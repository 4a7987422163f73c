"""All the places that a project borrows from."""

from ctx_knowledge.knowledge.borrowed.place import BorrowedPlace
from ctx_knowledge.knowledge.borrowed.projects import outer_places
from ctx_knowledge.knowledge.borrowed.sources import sources_of
from ctx_knowledge.project.locate import Project


def borrowed_places(project: Project) -> list[BorrowedPlace]:
    """Its sources, then other projects' places from the nearest out. A file that two of them have is the first's."""
    return [*sources_of(project), *outer_places(project)]

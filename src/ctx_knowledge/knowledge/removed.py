"""Which entries were removed: each has a record in the archive. Hooks import this module, so it loads no parser."""

from pathlib import Path

from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.locate import Project


def records_folder(project: Project) -> Path:
    return project.archive / "removed"


def record_files(project: Project) -> dict[str, Path]:
    """The record of each removal, by the id of the entry."""
    folder = records_folder(project)
    records = {}
    for item in list_folder(folder):
        if item.name.endswith(".md"):
            records[item.name.removesuffix(".md").capitalize()] = folder / item.name
    return records


def removed_ids(project: Project) -> frozenset[str]:
    """The ids of all the entries that were removed. No file is opened."""
    return frozenset(record_files(project))

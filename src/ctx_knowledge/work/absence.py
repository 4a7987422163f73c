"""The checklists that should be on the disk and are not."""

from pathlib import Path

from ctx_knowledge.knowledge.absence import absences_of, tracked_names
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.lint.inbox import stray_files
from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.locate import Project


def is_archive_name(name: str) -> bool:
    return name.startswith("tasks-") and name.endswith(".md")


def absent_checklists(project: Project) -> list[Finding]:
    """A finding for each checklist that is missing or out of reach, and for each stray file in the inbox."""
    findings = []
    for path, absence in absences_of(_expected_paths(project)).items():
        code = "missing-file"
        if absence.is_doubtful:
            code = "unchecked"
        findings.append(Finding(code, path, 1, absence.message, absence.remedy))
    return findings + stray_files(project)


def _expected_paths(project: Project) -> list[Path]:
    """TASKS.md, and every archive that git or the disk knows of."""
    folder = project.archive
    names = set(tracked_names(folder))
    names.update(found.name for found in list_folder(folder))

    paths = [project.file("TASKS.md")]
    paths += [folder / name for name in sorted(names) if is_archive_name(name)]
    if folder.is_symlink():
        paths.append(folder)
    return paths

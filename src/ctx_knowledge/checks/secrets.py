"""Secrets in the memory's own files. A finding gives the place and the sort, and never the secret."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project import revisions
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import list_folder, read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.secrets import Secret, secrets_in
from ctx_knowledge.work.board import Board


class Leak(NamedTuple):
    """A secret that was found. `value` is the secret itself, for comparing with a commit."""

    finding: Finding
    value: str


def leaks_in_trees(trees: Sequence[Tree]) -> list[Leak]:
    leaks = []
    for tree in trees:
        for page in tree.pages.values():
            leaks += leaks_in_page(page)
    return leaks


def leaks_elsewhere(project: Project, board: Board) -> list[Leak]:
    """The secrets outside the entries: in the checklists, the constitution, the glossary and the archive's folders."""
    leaks = []
    for checklist in board.checklists:
        leaks += _leaks_in_text(checklist.text, checklist.path)
    for path in _other_files(project):
        with suppress(CtxError, OSError):  # Whatever needs such a file says that it cannot be read.
            leaks += _leaks_in_text(read_if_present(path) or "", path)
    return leaks


def secret_findings(
    project: Project, leaks: Sequence[Leak], trees: Sequence[Tree], against: str | None
) -> list[Finding]:
    """Warnings, and errors for the secrets that the merge base with `against` did not have."""
    if not leaks or not against:
        return [leak.finding for leak in leaks]
    committed = _text_at(project, trees, against)
    findings = []
    for finding, value in leaks:
        if " ".join(value.split()) in committed:
            findings.append(finding)
        else:
            message = f"{finding.message}, new since {against}"
            findings.append(finding._replace(message=message).as_error())
    return findings


def leaks_in_page(page: Page) -> list[Leak]:
    leaks = []
    for secret in secrets_in(page.text):
        leak = _leak(secret, page.outline, page.path)
        entry = _entry_at(page, secret.start)
        if entry:
            remedy = f"revoke it, and take it out with `ctx edit {entry.id}`"
            finding = at_entry("secret", entry, f"holds what looks like {secret.sort}", remedy)
            leak = leak._replace(finding=finding._replace(line=leak.finding.line))
        leaks.append(leak)
    return leaks


def _leaks_in_text(text: str, path: Path) -> list[Leak]:
    secrets = secrets_in(text)
    if not secrets:
        return []
    outline = Outline(text)
    return [_leak(secret, outline, path) for secret in secrets]


def _leak(secret: Secret, outline: Outline, path: Path) -> Leak:
    message = f"this line holds what looks like {secret.sort}"
    finding = Finding("secret", path, outline.line_of(secret.start), message, "revoke it, and take it out")
    return Leak(finding, value=outline.text[secret.start : secret.end])


def _entry_at(page: Page, offset: int) -> Entry | None:
    started = bisect_right(page.entries, offset, key=lambda entry: entry.start)
    if started and offset < page.entries[started - 1].end:
        return page.entries[started - 1]
    return None


def _other_files(project: Project) -> list[Path]:
    paths = [project.file("CONSTITUTION.md"), project.file("GLOSSARY.md")]
    for name in ("consolidated", "set-aside"):
        folder = project.archive / name
        with suppress(CtxError, OSError):
            paths += sorted(folder / item.name for item in list_folder(folder) if item.name.endswith(".md"))
    return paths


def _text_at(project: Project, trees: Sequence[Tree], ref: str) -> str:
    """All that the memory's files said at the merge base with `ref`, so that a secret which only moved is not new."""
    from ctx_knowledge.history.commits import Commit, repository_with
    from ctx_knowledge.history.past import memory_in

    top = repository_with(project, ref)
    commit = Commit(project, top, revisions.merge_base(top, ref))
    roots = [tree.root for tree in trees]
    texts = []
    for memory in (memory_in(project, commit), memory_in(project, commit, roots)):
        texts += [outline.text for outline in memory.outlines.values()]

    others = [path.resolve() for path in _other_files(project)]
    texts += commit.read([path for path in others if path in commit.files]).values()
    return " ".join(" ".join(texts).split())  # A checkout may have changed the line endings inside a key.

"""`ctx validate`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.checks.review import review
from ctx_knowledge.cli.arguments import Json, KindName, PageFiles, existing, project, project_roots, roots_named
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.knowledge.roots import Root, roots_of
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.files import read_text
from ctx_knowledge.project.locate import Project, project_above, project_around, project_at
from ctx_knowledge.project.monorepo import projects_in


def validate(
    files: PageFiles = None,
    against: Annotated[
        str | None, typer.Option(metavar="REF", help="Also find entries lost since the merge base with REF.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    everywhere: Annotated[bool, typer.Option("--all", help="Check every project in the repository.")] = False,
    tracked: Annotated[bool, typer.Option("--tracked", help="Count only files that git tracks.")] = False,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Check that no entry is lost, hidden or doubled.

    Example:
      ctx validate
      ctx validate --against HEAD
    """
    if files and everywhere:
        raise typer.BadParameter("it takes no FILE", param_hint="--all")
    scopes = _scopes(files, kind, against, everywhere)
    reviews = [review(here, roots, against=against, tracked_only=tracked) for here, roots in scopes]
    findings = [finding for item in reviews for finding in item.findings]
    errors = sum(finding.severity == "error" for finding in findings)
    ok = not (findings if strict else errors)
    if as_json:
        say_json({"ok": ok, "findings": [finding.as_json() for finding in findings]})
    else:
        say_all(findings)
        trees = [tree for item in reviews for tree in item.trees]
        entries, pages = sum(len(tree.entries) for tree in trees), sum(len(tree.pages) for tree in trees)
        verdict = f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
        say(f"{'✓' if ok else '✗'} {counted(entries, 'entry')} in {counted(pages, 'file')}: {verdict}")
    raise typer.Exit(0 if ok else 1)


def _scopes(
    files: list[Path] | None, kind: str | None, against: str | None, everywhere: bool
) -> list[tuple[Project, list[Root] | None]]:
    if files:
        # The checklist is tied to every root, so naming it means its whole project.
        tasks = [existing(file).absolute() for file in files if file.name.lower() == "tasks.md"]
        pages = [file for file in files if file.name.lower() != "tasks.md"]
        wholes = [(_project_with_tasks(path), None) for path in tasks]
        roots = roots_named(pages, kind) if pages else []
        covered = [root.path for whole, _ in wholes for root in roots_of(whole)]
        return [*wholes, *((project_around(r.path, r.settings), [r]) for r in roots if r.path not in covered)]
    if not everywhere:
        if not against and not project().file("TASKS.md").exists():
            project_roots()  # Having no root is refused, except that with REF it is a loss to report.
        return [(project(), None)]
    if projects := projects_in(Path.cwd(), against):
        return [(here, None) for here in projects]
    raise CtxError("there is no project in this repository", "run `ctx init`")


def _project_with_tasks(path: Path) -> Project:
    read_text(path)
    above = project_above(path.parent)
    return above if above and above.file("TASKS.md") == path else project_at(path.parent)

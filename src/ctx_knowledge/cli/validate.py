"""`ctx validate`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, page_named, project_roots
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.knowledge.tree import load_tree
from ctx_knowledge.knowledge.validation import findings_in
from ctx_knowledge.project.errors import counted


def validate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Roots or theme files. By default, the whole project."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Check that no entry is lost, hidden or doubled.

    Example:
      ctx validate --strict
    """
    roots = [page_named(file, kind)[0] for file in files] if files else project_roots()
    trees = [load_tree(root) for root in {root.path: root for root in roots}.values()]
    findings = [finding for tree in trees for finding in findings_in(tree)]
    errors = sum(finding.severity == "error" for finding in findings)
    ok = not (findings if strict else errors)
    if as_json:
        say_json({"ok": ok, "findings": [finding.as_json() for finding in findings]})
    else:
        say_all(findings)
        entries, files_read = sum(len(tree.entries) for tree in trees), sum(len(tree.pages) for tree in trees)
        verdict = f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
        say(f"{'✓' if ok else '✗'} {counted(entries, 'entry')} in {counted(files_read, 'file')}: {verdict}")
    raise typer.Exit(0 if ok else 1)

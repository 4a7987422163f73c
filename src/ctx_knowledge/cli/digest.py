"""`ctx digest`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, Relink, at_terminal, page_named, project_roots
from ctx_knowledge.cli.outcomes import Report, report_of
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.cli.plans import plan_lines
from ctx_knowledge.cli.review import review
from ctx_knowledge.disclosure.digest import Digest, draft_digest
from ctx_knowledge.disclosure.fold import apply_plan
from ctx_knowledge.disclosure.planfile import plans_as_yaml, save_plans
from ctx_knowledge.project.errors import CtxError, place


def digest(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A root or theme file. By default, all three roots.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="PLAN", help="Write the plan as YAML, to edit.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Carry the plan out, after asking.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. Needed away from a terminal.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Take doubtful cuts too, together.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Let --out replace a file that was edited.")] = False,
    relink: Relink = False,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Propose themes for staged entries, and fold them on approval.

    Without --apply, no page changes.

    Example:
      ctx digest
      ctx digest --apply --yes
    """
    if yes and not apply:
        raise typer.BadParameter("it goes with --apply", param_hint="--yes")
    pages = [page_named(file, kind)] if file else [(root, root.path) for root in project_roots()]
    digests = [draft_digest(root, page, everything=everything) for root, page in pages]
    due = [item for item in digests if item.outcome.changed]
    if out:
        save_plans(out, plans_as_yaml((place(item.page), item.plan) for item in due or digests), replace=force)
    asking = apply and not yes
    if asking and due and (as_json or not at_terminal()):
        raise CtxError("a digest needs a person's approval", "show them `ctx digest`, then add --yes")
    # With nobody to ask, all of it is done before any is printed, so that a closed pipe cannot stop it half-way.
    done = {item.page: _carry_out(item, relink) for item in digests if yes and (item in due or relink)}
    reports, declined = [], False
    for item in digests:
        report = done.get(item.page) or report_of(item.outcome, relink, dry_run=True)
        if not as_json:
            say_all([*plan_lines(item, list_entries=not (out or yes)), *(() if yes else report.mend_lines())])
        if asking and item in due:
            approved = review(item)
            declined |= not approved
            report = _carry_out(approved, relink) if approved else report
        if not (as_json or report.dry_run):
            say(*report.lines(), "")
        report.warn()
        reports.append(item.as_json() | _done(report, apply))
    if declined:
        raise CtxError("a plan was declined, and its entries stay staged", "to edit it at leisure, use --out")
    if as_json:
        say_json(reports[0] if file else {"plans": reports})
    elif due and not apply:
        say_all(_next_steps(due, out))


def _carry_out(item: Digest, relink: bool) -> Report:
    return report_of(apply_plan(item.root, item.page, item.plan), relink, dry_run=False)


def _done(report: Report, applied: bool) -> dict[str, object]:
    done = report.as_json()
    return done | {"applied": True} if applied else {key: done[key] for key in ("notes", "relinked")}


def _next_steps(due: list[Digest], out: Path | None) -> Iterator[str]:
    if out:
        yield f"\nWrote {place(out)}. Edit it, then run:"
        yield from (f"  ctx disclosure apply {place(item.page)} --plan {place(out)}" for item in due)
        return
    if any(pick.uncertain for item in due for theme in item.plan.assignments for pick in theme.entries):
        yield "A ? marks an entry whose theme is uncertain."
    yield "Nothing has moved. Add --apply to fold, or --out plan.yaml to edit the plan first."

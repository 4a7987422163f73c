"""`ctx digest`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from ctx_knowledge.cli.apply import summary_of, warn_of
from ctx_knowledge.cli.arguments import Json, KindName, at_terminal, page_named, project_roots
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.disclosure.fold import apply_plan
from ctx_knowledge.disclosure.mover import Outcome
from ctx_knowledge.disclosure.plan import Assignment, Plan
from ctx_knowledge.disclosure.planfile import plans_as_yaml, save_plans
from ctx_knowledge.disclosure.propose import propose
from ctx_knowledge.disclosure.themes import clipped
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import load_tree
from ctx_knowledge.project.errors import CtxError, counted, place
from ctx_knowledge.project.files import size_of

_ENTRIES_LISTED = 300


class Digest(NamedTuple):
    root: Root
    page: Path
    plan: Plan
    held: list[Finding]
    outcome: Outcome

    @property
    def sizes(self) -> dict[str, int]:
        trees = {"before": self.outcome.before, "after": self.outcome.after}
        return {when: size_of(tree.text_of(self.page) or "") for when, tree in trees.items()}


def digest(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A root or theme file. By default, all three roots."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="PLAN", help="Write the plan as YAML, to edit.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Carry the plan out, after asking.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask. Needed away from a terminal.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="Take doubtful cuts too, together.")] = False,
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
    digests = [_draft(root, page, everything) for root, page in pages]
    due = [item for item in digests if item.outcome.changed]
    if out:
        save_plans(out, plans_as_yaml((place(item.page), item.plan) for item in due or digests))
    if apply and due and not yes and (as_json or not at_terminal()):
        raise CtxError("a digest needs a person's approval", "show them `ctx digest`, then add --yes")
    if not as_json:
        for item in digests:
            say_all(_report(item, list_entries=not out))
    if apply and due and not yes and not typer.confirm("Apply this plan?", err=True):
        raise CtxError("nothing was moved", "to edit the plan first, use --out")
    if apply:
        digests = [_carry_out(item, as_json) if item in due else item for item in digests]
    for item in digests:
        warn_of(item.outcome)
    if as_json:
        plans = [_as_json(item, apply) for item in digests]
        say_json(plans[0] if file else {"plans": plans})
    elif due and not apply:
        say_all(_next_steps(due, out))


def _draft(root: Root, page: Path, everything: bool) -> Digest:
    plan, held = propose(load_tree(root), page, everything=everything)
    return Digest(root, page, plan, held, apply_plan(root, page, plan, dry_run=True))


def _carry_out(item: Digest, quiet: bool) -> Digest:
    outcome = apply_plan(item.root, item.page, item.plan)
    if not quiet:
        say(f"{item.page.name}: {summary_of(outcome, dry_run=False)}")
    return item._replace(outcome=outcome)


def _as_json(item: Digest, applied: bool) -> dict[str, object]:
    held = [finding.as_json() for finding in item.held]
    report = {"path": place(item.page), "sizes": item.sizes, "held": held, "notes": item.outcome.notes}
    done = {"applied": True, "moved": item.outcome.moved, "themes": item.outcome.themes} if applied else {}
    return item.plan.as_json() | report | done


def _report(item: Digest, list_entries: bool) -> Iterator[str]:
    outcome, sizes = item.outcome, item.sizes
    if outcome.changed:
        amount = f"{counted(outcome.moved, 'entry')} into {counted(len(outcome.themes), 'theme')}"
        yield f"{place(item.page)}: {amount}, {sizes['before']:,} → {sizes['after']:,} bytes\n"
    else:
        yield f"{place(item.page)}: nothing to fold"
    listed = list_entries and outcome.moved <= _ENTRIES_LISTED
    for assignment in item.plan.assignments:
        yield from _assignment_lines(item, assignment, listed)
    if list_entries and not listed:
        yield "  The entries are too many to list here; --out writes them all.\n"
    if item.held:
        yield "  Left staged:"
        yield from (f"    {finding}" for finding in item.held)
        yield ""


def _assignment_lines(item: Digest, assignment: Assignment, listed: bool) -> Iterator[str]:
    before, after = item.outcome.before, item.outcome.after
    path = before.folder_of(item.page) / f"{assignment.slug_path}.md"
    indent = "  " * (1 + assignment.slug_path.count("/"))
    state = "" if path in before.themes else "new, "
    amount = f"+{counted(len(assignment.entries), 'entry')}, {size_of(after.text_of(path) or ''):,} bytes"
    yield f"{indent}{assignment.theme} ({state}{amount}) → {path.relative_to(item.page.parent).as_posix()}"
    yield f"{indent}  gist: {assignment.gist}"
    if assignment.suggestion:
        yield f"{indent}  kept as written; it could also mention: {assignment.suggestion}"
    for pick in assignment.entries if listed else ():
        others = f" (or {', '.join(pick.alternatives)})" if pick.alternatives else ""
        yield f"{indent}  {'?' if pick.uncertain else '-'} {pick.id} {clipped(pick.title or '', 90)}{others}"
    if listed:
        yield ""


def _next_steps(due: list[Digest], out: Path | None) -> Iterator[str]:
    if out:
        yield f"\nWrote {place(out)}. Edit it, then run:"
        yield from (f"  ctx disclosure apply {place(item.page)} --plan {place(out)}" for item in due)
        return
    if any(pick.uncertain for item in due for theme in item.plan.assignments for pick in theme.entries):
        yield "A ? marks an entry whose theme is uncertain."
    yield "Nothing has moved. Add --apply to fold, or --out plan.yaml to edit the plan first."

"""`ctx digest`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, Relink, at_terminal, project_if_any
from ctx_knowledge.cli.outcomes import applied_lines, relinked_lines, show_warnings
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.cli.plans import next_steps, plan_lines
from ctx_knowledge.cli.review import review
from ctx_knowledge.operations.digest import (
    ApplyDigests,
    DraftDigest,
    SavePlans,
    apply_digests,
    draft_digests,
    save_plans,
)
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results.themes import AppliedDigest, Digest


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

    project = project_if_any()
    # Mended links are previewed only for someone who is yet to approve them.
    request = DraftDigest(file=file, kind=kind, everything=everything, relink=relink and not yes)
    drafted = draft_digests(project, request)
    show_warnings(drafted["warnings"])
    drafts = drafted["plans"]

    has_changes = any(draft["preview"]["changed"] for draft in drafts)
    must_ask = apply and has_changes and not yes
    if must_ask and (as_json or not at_terminal()):
        raise CtxError("a digest needs a person's approval", "show them `ctx digest`, then add --yes")
    if out:
        save_plans(SavePlans(digests=drafts, out=out, force=force))

    if must_ask:
        _ask_and_apply(project, drafts, file=file, relink=relink, list_entries=not out)
    elif apply and (yes or as_json):
        _apply_unasked(project, ApplyDigests(digests=drafts, file=file, relink=relink and yes), as_json=as_json)
    elif as_json:
        _show_json(drafts, file)
    else:
        _show_drafts(drafts, out)


def _apply_unasked(project: Project | None, request: ApplyDigests, *, as_json: bool) -> None:
    """Carry out every plan before printing any, so that a closed pipe cannot stop the work half-way."""
    done = apply_digests(project, request)["plans"]
    if as_json:
        _show_json(done, request.file)
    else:
        _show_applied(done, relink=request.relink)


def _ask_and_apply(
    project: Project | None, drafts: list[Digest], *, file: Path | None, relink: bool, list_entries: bool
) -> None:
    """Put each draft to the person, and carry it out as soon as they approve it."""
    declined = False
    for draft in drafts:
        _show_draft(draft, list_entries=list_entries)
        if not draft["preview"]["changed"]:
            show_warnings(draft["warnings"])
            continue
        approved = review(project, draft, file)
        if approved is None:
            declined = True
            show_warnings(draft["warnings"])
            continue
        [done] = apply_digests(project, ApplyDigests(digests=[approved], file=file, relink=relink))["plans"]
        say(*applied_lines(done, dry_run=False), "")
        show_warnings(done["warnings"])
    if declined:
        raise CtxError("a plan was declined, and its entries stay staged", "to edit it at leisure, use --out")


def _show_drafts(drafts: list[Digest], out: Path | None) -> None:
    for draft in drafts:
        _show_draft(draft, list_entries=not out)
        show_warnings(draft["warnings"])
    say_all(next_steps(drafts, out))


def _show_draft(draft: Digest, *, list_entries: bool) -> None:
    say_all(plan_lines(draft, list_entries=list_entries))
    say_all(relinked_lines(draft, dry_run=True))


def _show_applied(digests: list[AppliedDigest], *, relink: bool) -> None:
    for done in digests:
        say_all(plan_lines(done, list_entries=False))
        if done["preview"]["changed"] or relink:
            say(*applied_lines(done, dry_run=False), "")
        show_warnings(done["warnings"])


def _show_json(digests: Sequence[Digest], file: Path | None) -> None:
    for each in digests:
        show_warnings(each["warnings"])
    if file:
        say_json(digests[0])
    else:
        say_json({"plans": digests})

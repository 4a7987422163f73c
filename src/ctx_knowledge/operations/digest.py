"""Folding staged entries into themes: drafting a plan, saving it, and carrying it out.

`disclosure/propose.py` drafts a plan, `disclosure/fold.py` turns one into moves, and the mover makes them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure import fold
from ctx_knowledge.disclosure.mover import Outcome, movable_part, refuse_unmendable
from ctx_knowledge.disclosure.neighbours import out_of_reach
from ctx_knowledge.disclosure.plan_yaml import digests_as_yaml
from ctx_knowledge.disclosure.planfile import PlanFile, save_draft
from ctx_knowledge.disclosure.preview import digest_of
from ctx_knowledge.knowledge.gaps import absent_roots
from ctx_knowledge.knowledge.gathering import gathered
from ctx_knowledge.knowledge.kinds import LEARNING, kind_named
from ctx_knowledge.knowledge.lint.damage import damage_in
from ctx_knowledge.knowledge.lint.inbox import faults_in
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.knowledge.roots import Root, find_page, find_roots, root_of
from ctx_knowledge.knowledge.tree import load_tree
from ctx_knowledge.operations.secrecy import refuse_secret_in
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project, no_project, project_around
from ctx_knowledge.project.options import option
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.results.themes import AppliedDigest, AppliedDigests, Digest, Digests, Moved, MovedByPlan, SavedPlans

_UNNAMED_SOURCE = Path("plan")


@dataclass(frozen=True, kw_only=True)
class DraftDigest:
    """`file` is a root or a theme file. `everything` takes doubtful cuts too, and `relink` previews mended links."""

    file: Path | None = None
    kind: str | None = None
    everything: bool = False
    relink: bool = False


@dataclass(frozen=True, kw_only=True)
class ApplyPlan:
    """`plan` is JSON or YAML text, or a dictionary. `source` is what a refusal calls it.

    With no `file`, it applies to the root of `kind`, or else of the kind that it states.
    """

    plan: str | Mapping[str, object]
    source: Path = _UNNAMED_SOURCE
    file: Path | None = None
    kind: str | None = None
    relink: bool = False
    dry_run: bool = False
    allow_secret: bool = False


@dataclass(frozen=True, kw_only=True)
class ApplyDigests:
    """`file` is the one that the digests were drafted for, if one was named."""

    digests: Sequence[Digest]
    file: Path | None = None
    relink: bool = False


@dataclass(frozen=True, kw_only=True)
class ReviseDigest:
    """`plan` takes the place of the one in `digest`."""

    digest: Digest
    plan: str | Mapping[str, object]
    source: Path = _UNNAMED_SOURCE
    file: Path | None = None


@dataclass(frozen=True, kw_only=True)
class SavePlans:
    digests: Sequence[Digest]
    out: Path
    force: bool = False


class Target(NamedTuple):
    """The page whose entries are folded, and the ids of removed entries, which never are."""

    root: Root
    page: Path
    removed: frozenset[str]


def draft_digest(project: Project | None, request: DraftDigest) -> Digest:
    """Propose themes for the entries of `file`, or else of the root of `kind`. Nothing moves."""
    target = find_target(project, request.file, request.kind)
    if project and not request.file:
        absent = absent_roots(project, target.root.kind)
        if absent:
            raise CtxError(absent[0].message, "bring it back first", absent[0].path)
    return _draft(target, request)


def draft_digests(project: Project | None, request: DraftDigest) -> Digests:
    """Propose themes for the entries of `file`, or else of every root. Nothing moves."""
    if request.file:
        return Digests(plans=[draft_digest(project, request)], warnings=[])
    if project is None:
        raise no_project()
    warnings = [str(gap) for gap in absent_roots(project)]
    if request.kind:
        warnings.append(f"{option('kind')} is for a file that is named, so every root is taken")
    targets = [find_target(project, None, root.kind.name) for root in find_roots(project, [])]
    return Digests(plans=[_draft(target, request) for target in targets], warnings=warnings)


def apply_plan(project: Project | None, request: ApplyPlan) -> MovedByPlan:
    """Move entries as a plan says. It asks nobody, so get a person's approval first."""
    outcome, page = _carry_out(project, request)
    left_staged = [entry.id for entry in outcome.after.page_at(page).staging]
    return MovedByPlan(**outcome.as_json(), left_staged=left_staged)


def _carry_out(project: Project | None, request: ApplyPlan) -> tuple[Outcome, Path]:
    """Check a plan and move its entries. Returns what the move did, and the page that the entries left."""
    plans = PlanFile(request.plan, request.source)
    kind = request.kind
    if not request.file and not kind and plans.stated_kind:
        kind = plans.stated_kind.name
    root, page, removed = find_target(project, request.file, kind)
    plan = plans.plan_for(root.kind)
    if not request.allow_secret:
        for assignment in plan.assignments:
            refuse_secret_in(f"{assignment.theme} {assignment.slug} {assignment.gist}", "a theme's name or gist")

    outcome = fold.apply_plan(root, page, plan, removed, relink=request.relink, dry_run=request.dry_run)
    if request.relink:
        outcome.relinking.notes.extend(out_of_reach(project, root))
    return outcome, page


def apply_digests(project: Project | None, request: ApplyDigests) -> AppliedDigests:
    """Carry out drafted digests: all of them, or none."""
    roots = [find_target(project, request.file, digest["kind"]).root for digest in request.digests]

    def apply_one(digest: Digest) -> AppliedDigest:
        done = Moved(moved=0, themes=[], changed=[], deleted=[], relinked=[], notes=[], warnings=[])
        if digest["preview"]["changed"] or request.relink:
            plan = ApplyPlan(plan=digest, file=request.file, kind=digest["kind"], relink=request.relink)
            outcome, _ = _carry_out(project, plan)
            done = outcome.as_json()
        # The move's own notes replace those of the dry run, and the draft's other warnings still hold.
        outdated = set(digest["notes"])
        kept = [warning for warning in digest["warnings"] if warning not in outdated]
        return {**digest, **done, "applied": True, "warnings": kept + done["warnings"]}

    def apply_all(_: Writer) -> AppliedDigests:
        return AppliedDigests(plans=[apply_one(digest) for digest in request.digests], warnings=[])

    if not roots:
        return AppliedDigests(plans=[], warnings=[])
    return exclusively([root.path for root in roots], apply_all)


def revise_digest(project: Project | None, request: ReviseDigest) -> Digest:
    """Check an edited plan, fill in its slugs, gists and titles, and say what it would do. Nothing moves."""
    root, page, removed = find_target(project, request.file, request.digest["kind"])
    plan = PlanFile(request.plan, request.source).plan_for(root.kind)
    outcome = fold.apply_plan(root, page, plan, removed, dry_run=True)
    plan = fold.spelt_out(outcome.before, page, plan, removed)
    return digest_of(page, plan, outcome, held=request.digest["held"])


def plans_as_text(digests: Sequence[Digest]) -> str:
    """The digests' plans as YAML for a person to edit."""
    return digests_as_yaml(digests)


def save_plans(request: SavePlans) -> SavedPlans:
    """Write the plans that would change something to one YAML file. If none would, they are all written."""
    due = [digest for digest in request.digests if digest["preview"]["changed"]]
    save_draft(request.out, digests_as_yaml(due or request.digests), replace=request.force)
    return SavedPlans(path=place(request.out), warnings=[])


def _draft(target: Target, request: DraftDigest) -> Digest:
    from ctx_knowledge.disclosure.propose import propose  # It loads numpy, which applying a plan does without.

    root, page, removed = target
    stored = load_tree(root)
    tree = movable_part(stored)
    if not tree.exists and tree.orphans:
        remedy = "bring it back from git, or list them in a new one with `ctx disclosure repair`"
        raise CtxError("this file is missing, though it has theme files", remedy, root.path)
    refuse_unmendable(tree)

    plan, held = propose(gathered(tree, tree.pieces), page, removed, everything=request.everything)
    if page == root.path:
        for inbox_page in stored.inbox.values():
            held += damage_in(inbox_page.outline, inbox_page.path) or faults_in(inbox_page)

    outcome = fold.apply_plan(root, page, plan, removed, relink=request.relink, dry_run=True)
    return digest_of(page, plan, outcome, held=[finding.as_json() for finding in held])


def find_target(project: Project | None, file: Path | None, kind: str | None) -> Target:
    """The page that `file` names, or else the root of `kind`."""
    if file:
        root, named = find_page(project, file, kind)
        page = root.links_start(named)
    elif project:
        root = root_of(project, kind_named(kind or LEARNING.name))
        page = root.path
    else:
        raise no_project()
    if project is None or root_of(project, root.kind).path != root.path:
        project = project_around(root.path, root.settings)
    return Target(root, page, frozenset(removed_ids(project)))

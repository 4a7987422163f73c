"""A digest: a plan for one page, with what it would do."""

from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.fold import apply_plan, settled
from ctx_knowledge.disclosure.mover import Outcome, refuse_unmendable
from ctx_knowledge.disclosure.plan import Plan
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import load_tree
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.files import size_of


class Digest(NamedTuple):
    """`held` says why each entry that the plan leaves staged was left."""

    root: Root
    page: Path
    plan: Plan
    held: list[Finding]
    outcome: Outcome

    @property
    def sizes(self) -> dict[str, int]:
        trees = {"before": self.outcome.before, "after": self.outcome.after}
        return {when: size_of(tree.text_of(self.page) or "") for when, tree in trees.items()}

    def as_json(self) -> dict[str, object]:
        held = [finding.as_json() for finding in self.held]
        return self.plan.as_json() | {"path": place(self.page), "sizes": self.sizes, "held": held}


def draft_digest(root: Root, page: Path, *, everything: bool = False) -> Digest:
    from ctx_knowledge.disclosure.propose import propose

    tree = load_tree(root)
    refuse_unmendable(tree)
    plan, held = propose(tree, page, everything=everything)
    return Digest(root, page, plan, held, apply_plan(root, page, plan, dry_run=True))


def with_plan(digest: Digest, plan: Plan) -> Digest:
    """The digest with an edited plan, which is checked and has its slugs, gists and titles filled in."""
    outcome = apply_plan(digest.root, digest.page, plan, dry_run=True)
    return digest._replace(plan=settled(outcome.before, digest.page, plan), outcome=outcome)

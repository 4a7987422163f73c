"""A person's changes to a drafted plan."""

from ctx_knowledge.disclosure.plan import Assignment, Plan
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.errors import CtxError


def themes_fitting(plan: Plan, query: str) -> list[Assignment]:
    wanted = query.strip().casefold()
    exact = [item for item in plan.assignments if wanted in (item.theme.casefold(), item.slug_path.casefold())]
    return exact or [item for item in plan.assignments if wanted and item.theme.casefold().startswith(wanted)]


def renamed(plan: Plan, tree: Tree, theme: Assignment, name: str, gist: str) -> Plan:
    exists = any(listed.name == theme.theme for listed in tree.themes.values())
    if exists and name != theme.theme:
        raise CtxError(f'"{theme.theme}" exists already', "rename it afterwards with `ctx theme rename`")
    has_children = any(other.parent == theme.slug_path for other in plan.assignments)
    new = theme._replace(theme=name, gist=gist, slug=theme.slug if exists or has_children else None)
    return plan._replace(assignments=tuple(new if item is theme else item for item in plan.assignments))


def reassigned(plan: Plan, id: str, name: str) -> Plan:
    """The plan with an entry in the theme called `name`, which may be new. With no name it stays staged."""
    picks = tuple(
        p._replace(uncertain=False, alternatives=()) for a in plan.assignments for p in a.entries if p.id == id
    )
    targets = themes_fitting(plan, name)
    if len(targets) > 1:
        raise CtxError(f'"{name}" fits several themes', "type more of the name")
    assignments = [
        item._replace(entries=tuple(pick for pick in item.entries if pick.id != id) + picks * (item in targets))
        for item in plan.assignments
    ]
    new = [Assignment(name, None, None, picks)] if name and not targets else []
    return plan._replace(assignments=(*assignments, *new))

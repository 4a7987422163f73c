"""All of a project's trees together."""

from collections.abc import Iterable

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.roots import roots_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.project.locate import Project


def load_trees(project: Project) -> list[Tree]:
    return [load_tree(root) for root in roots_of(project)]


def entries_in(trees: Iterable[Tree]) -> list[Entry]:
    return [entry for tree in trees for entry in tree.entries]


def find_entry(project: Project, query: str) -> Entry:
    return Selector(entries_in(load_trees(project))).one(query)


def replaced_ids(project: Project, queries: Iterable[str]) -> str:
    """A `Replaces` value. It takes over what these entries replaced, so that the record outlives them."""
    selector = Selector(entries_in(load_trees(project)))
    entries = [selector.one(query) for query in queries]
    return ", ".join(dict.fromkeys(id for entry in entries for id in (entry.id, *entry.replaces)))

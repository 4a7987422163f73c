"""The one function that says what is wrong with a tree."""

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.health import warnings
from ctx_knowledge.knowledge.invariants import errors
from ctx_knowledge.knowledge.tree import Tree


def findings_in(tree: Tree, *, errors_only: bool = False) -> list[Finding]:
    """Every finding, page by page and in line order."""
    found = errors(tree) if errors_only else errors(tree) + warnings(tree)
    order = {path: position for position, path in enumerate(tree.pages)}
    return sorted(found, key=lambda finding: (order[finding.path], finding.line))

"""Everything that is wrong with a root and its themes."""

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.lint.errors import errors_in
from ctx_knowledge.knowledge.lint.warnings import warnings_in
from ctx_knowledge.knowledge.tree import Tree


def findings_in(tree: Tree, *, errors_only: bool = False) -> list[Finding]:
    """Every finding, page by page and in line order."""
    found = errors_in(tree)
    if errors_only:
        found = [finding for finding in found if finding.severity == "error"]
    else:
        found += warnings_in(tree)
    page_order = {path: position for position, path in enumerate(tree.pages)}
    return sorted(found, key=lambda finding: (page_order[finding.path], finding.line))

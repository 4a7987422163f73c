"""Reading Python."""

import ast
import warnings
from collections.abc import Iterator

from ctx_knowledge.graph.facts import Facts

_LEAVES = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop, ast.alias)
_BRANCHES = frozenset(
    kind
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and not issubclass(kind, _LEAVES)
)


def python_facts(source: bytes) -> Facts:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Facts(has_errors=True)
    facts = Facts(list(_definitions(module.body, "")))
    for node in _branches(module):
        if isinstance(node, ast.Call):
            if name := getattr(node.func, "id", None) or getattr(node.func, "attr", None):
                facts.symbols.append((name, "call", node.lineno))
        elif isinstance(node, ast.Import):
            facts.imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            # The name may be a module or something in one. Resolving tries the longest reading first.
            package = "." * node.level + (f"{node.module}." if node.module else "")
            facts.imports += [package + alias.name for alias in node.names]
    for node in module.body:
        if "CROSSCUTTING_SCOPE" in _assigned(node):
            constants = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
            facts.scope += [value for value in constants if isinstance(value, str)]
    return facts


def _branches(module: ast.Module) -> list[ast.AST]:
    """The nodes that can hold a call or an import. `ast.walk` also opens the leaves, and takes longer than parsing."""
    nodes: list[ast.AST] = [module]
    for node in nodes:
        for field in node._fields:
            value = getattr(node, field)
            if type(value) in _BRANCHES:
                nodes.append(value)
            elif value and type(value) is list:
                nodes += [child for child in value if type(child) in _BRANCHES]
    return nodes


def _definitions(body: list[ast.stmt], owner: str) -> Iterator[tuple[str, str, int]]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield owner + node.name, "method" if owner else "function", node.lineno
        elif isinstance(node, ast.ClassDef):
            yield owner + node.name, "class", node.lineno
            yield from _definitions(node.body, f"{owner}{node.name}.")
        elif isinstance(node, ast.If | ast.Try):
            yield from _definitions([*node.body, *node.orelse], owner)
        elif not owner:
            yield from ((name, "constant" if name.isupper() else "variable", node.lineno) for name in _assigned(node))


def _assigned(node: ast.stmt) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [target.id for target in targets if isinstance(target, ast.Name)]

"""Reading a Python file's definitions, calls and imports."""

import ast
import warnings
from collections.abc import Iterator

from ctx_knowledge.graph.facts import Facts, Symbol

# Nodes that can hold neither a call nor an import.
_LEAVES = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop, ast.alias)
_NODE_TYPES = [kind for kind in vars(ast).values() if isinstance(kind, type) and issubclass(kind, ast.AST)]
_BRANCHES = frozenset(kind for kind in _NODE_TYPES if not issubclass(kind, _LEAVES))


def python_facts(source: bytes) -> Facts:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
        definitions = list(_definitions(module.body, owner=""))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Facts(has_errors=True)

    facts = Facts(symbols=definitions, scope=list(_crosscutting_scope(module)))
    for node in _branch_nodes(module):
        if isinstance(node, ast.Call):
            facts.symbols += _call(node)
        elif isinstance(node, ast.Import):
            facts.imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            facts.imports += _imported_from(node)
    return facts


def _branch_nodes(module: ast.Module) -> list[ast.AST]:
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


def _call(node: ast.Call) -> list[Symbol]:
    """The name that is called. A call such as `handlers[0]()` has none."""
    if isinstance(node.func, ast.Name):
        return [Symbol(node.func.id, "call", node.lineno)]
    if isinstance(node.func, ast.Attribute):
        return [Symbol(node.func.attr, "call", node.lineno)]
    return []


def _imported_from(node: ast.ImportFrom) -> list[str]:
    """`from .a import b` gives `.a.b`, where `b` may be a module or something in one."""
    package = "." * node.level
    if node.module:
        package += f"{node.module}."
    return [package + alias.name for alias in node.names]


def _definitions(body: list[ast.stmt], owner: str) -> Iterator[Symbol]:
    """What a module or a class defines. `owner` is empty for a module, and such as `Booking.` for a class."""
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            kind = "method" if owner else "function"
            yield Symbol(owner + node.name, kind, node.lineno)
        elif isinstance(node, ast.ClassDef):
            yield Symbol(owner + node.name, "class", node.lineno)
            yield from _definitions(node.body, owner=f"{owner}{node.name}.")
        elif isinstance(node, ast.If | ast.Try):
            yield from _definitions(node.body + node.orelse, owner)
        elif not owner:
            yield from _variables(node)


def _variables(node: ast.stmt) -> Iterator[Symbol]:
    for name in _assigned_names(node):
        kind = "constant" if name.isupper() else "variable"
        yield Symbol(name, kind, node.lineno)


def _crosscutting_scope(module: ast.Module) -> Iterator[str]:
    """The strings that the module assigns to `CROSSCUTTING_SCOPE`."""
    for statement in module.body:
        if "CROSSCUTTING_SCOPE" not in _assigned_names(statement):
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def _assigned_names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Assign):
        targets = node.targets
    elif isinstance(node, ast.AnnAssign):
        targets = [node.target]
    else:
        return []
    return [target.id for target in targets if isinstance(target, ast.Name)]

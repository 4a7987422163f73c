"""Reading Go, JavaScript, TypeScript, Rust and Java, with the `symbols` extra.

The grammars' own tag queries miss constants, aliases, enums and records, so these are ours. A capture is named
for the kind of symbol that it is.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from ctx_knowledge.graph.facts import Facts, Symbol

if TYPE_CHECKING:
    from tree_sitter import Parser, Query

_SCRIPT = """
(function_declaration name: (_) @function) (generator_function_declaration name: (_) @function)
(class_declaration name: (_) @class) (method_definition name: (_) @method)
(program (lexical_declaration (variable_declarator name: (identifier) @constant)))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @constant)))
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: (identifier) @call)
(import_statement source: (_) @import) (export_statement source: (_) @import)
(call_expression function: (_) @_loader arguments: (arguments . (string) @import)
  (#any-of? @_loader "require" "import"))
"""
_TYPED = """
(interface_declaration name: (_) @interface) (type_alias_declaration name: (_) @type)
(enum_declaration name: (_) @enum) (abstract_class_declaration name: (_) @class)
"""
_GO = """
(function_declaration name: (_) @function) (method_declaration name: (_) @method)
(type_spec name: (_) @type) (type_alias name: (_) @type)
(source_file (const_declaration (const_spec (identifier) @constant)))
(source_file (var_declaration [(var_spec name: (_) @variable) (var_spec_list (var_spec name: (_) @variable))]))
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])
(import_spec path: (_) @import)
"""
_RUST = """
(function_item name: (_) @function) (function_signature_item name: (_) @function)
(struct_item name: (_) @struct) (enum_item name: (_) @enum) (trait_item name: (_) @trait)
(type_item name: (_) @type) (const_item name: (_) @constant) (static_item name: (_) @constant)
(macro_definition name: (_) @macro) (macro_invocation macro: (identifier) @call)
(call_expression function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
(mod_item name: (_) @import !body) (use_declaration argument: (_) @import)
"""
_JAVA = """
(class_declaration name: (_) @class) (interface_declaration name: (_) @interface)
(enum_declaration name: (_) @enum) (record_declaration name: (_) @record) (method_declaration name: (_) @method)
(field_declaration declarator: (variable_declarator name: (_) @constant) (#match? @constant "^[A-Z][A-Z0-9_]*$"))
(method_invocation name: (_) @call) (object_creation_expression type: (type_identifier) @call)
(import_declaration (scoped_identifier) @import)
"""


class Grammar(NamedTuple):
    """A tree-sitter language: the package that has it, our query, and the package's function that loads it."""

    package: str
    query: str
    function: str = "language"


_JAVASCRIPT = Grammar("tree_sitter_javascript", _SCRIPT)
_TYPESCRIPT = Grammar("tree_sitter_typescript", _SCRIPT + _TYPED, function="language_typescript")
GRAMMARS = {
    "js": _JAVASCRIPT,
    "jsx": _JAVASCRIPT,
    "mjs": _JAVASCRIPT,
    "cjs": _JAVASCRIPT,
    "ts": _TYPESCRIPT,
    "mts": _TYPESCRIPT,
    "cts": _TYPESCRIPT,
    "tsx": _TYPESCRIPT._replace(function="language_tsx"),
    "go": Grammar("tree_sitter_go", _GO),
    "rs": Grammar("tree_sitter_rust", _RUST),
    "java": Grammar("tree_sitter_java", _JAVA),
}


def grammar_facts(source: bytes, suffix: str) -> Facts:
    """The symbols and imports of a file whose suffix is in `GRAMMARS`."""
    from tree_sitter import QueryCursor

    parser, query = _compiled(GRAMMARS[suffix])
    root = parser.parse(source).root_node
    facts = Facts(has_errors=root.has_error)
    for kind, nodes in QueryCursor(query).captures(root).items():
        for node in nodes:
            text = source[node.start_byte : node.end_byte].decode(errors="replace")
            if kind == "import":
                facts.imports.append(text.strip("\"'`"))
            elif kind != "_loader":
                facts.symbols.append(Symbol(text, kind, line=node.start_point[0] + 1))
    return facts


@cache
def _compiled(grammar: Grammar) -> tuple["Parser", "Query"]:
    from tree_sitter import Language, Parser, Query

    load = getattr(import_module(grammar.package), grammar.function)
    language = Language(load())
    return Parser(language), Query(language, grammar.query)

"""Keep a project's Markdown memory complete, and small enough to read.

The names in `__all__` are the public API. Every module and package below this one is private, and may change.
"""

# Spelt out, and loaded on first use, so that the command does not pay for `typing` or for the API.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctx_knowledge.api import CtxError, add, apply, packet, parse, propose, search, validate
    from ctx_knowledge.results.entries import Entry, Page
    from ctx_knowledge.results.findings import Finding, Validation
    from ctx_knowledge.results.packet import Packet
    from ctx_knowledge.results.search import Results
    from ctx_knowledge.results.themes import Applied, Plan

__all__ = [
    "Applied",
    "CtxError",
    "Entry",
    "Finding",
    "Packet",
    "Page",
    "Plan",
    "Results",
    "Validation",
    "add",
    "apply",
    "packet",
    "parse",
    "propose",
    "search",
    "validate",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'ctx_knowledge' has no attribute {name!r}")
        from ctx_knowledge import api

        return getattr(api, name)

"""Optional dependencies."""

from importlib.util import find_spec

from ctx_knowledge.project.errors import CtxError

EXTRAS = {
    "mcp": ("mcp",),
    "observe": ("coverage",),
    "semantic": ("onnxruntime", "tokenizers", "huggingface_hub"),
    "symbols": ("tree_sitter",),
}


def has_extra(name: str) -> bool:
    return all(map(find_spec, EXTRAS[name]))


def how_to_install(name: str) -> str:
    return f'from a clone of ctx, run `pip install ".[{name}]"`'


def require_extra(name: str) -> None:
    if not has_extra(name):
        raise CtxError(f"this needs the `{name}` extra", how_to_install(name))

"""One self-contained file. Its policy lets only its own scripts run, and lets nothing be fetched."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from ctx_knowledge.operations.view import Content

_ASSETS = Path(__file__).parent / "assets"
_LIBRARIES = ("markdown-it.umd.min.js", "dagre.min.js")
# They share one scope, and each uses only what is in those before it.
_SCRIPTS = (
    *("dom", "memory", "addresses", "references", "markdown", "rows"),
    *("stemmer", "terms", "scores", "likeness", "matching", "search"),
    *("knowledge", "entry"),
    *("board", "cone_layout", "cone", "task"),
    *("related", "files", "attention"),
    *("plan", "review_cards", "review_columns", "review_outcome", "review"),
    "app",
)
_STYLES = ("base", "frame", "parts", "prose", "knowledge", "work", "cone", "review")
# A browser's developer tools would ask for the file that this comment names.
_SOURCE_MAP = re.compile(r"^//# sourceMappingURL=.*", re.MULTILINE)


def render_page(content: Content) -> Iterator[str]:
    scripts = [_SOURCE_MAP.sub("", _asset(f"vendor/{name}")) for name in _LIBRARIES]
    scripts.append("\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS))
    template = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True).get_template("page.html")
    return template.generate(
        name=content.name,
        date=content.date,
        has_review=content.has_review,
        style="\n".join(_asset(f"styles/{name}.css") for name in _STYLES),
        # With no `<` in it, nothing in the JSON can end its element.
        json=(piece.replace("<", "\\u003c") for piece in content.json),
        scripts=scripts,
        hashes=[b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
        notices=_asset("vendor/NOTICES.txt"),
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")

"""One self-contained file. Its policy lets only its own script run, and lets nothing be fetched."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from ctx_knowledge.project.cache import cache_in
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.view.data import page_data

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("dom.js", "knowledge.js", "work.js", "files.js", "app.js")


def write_page(project: Project, out: Path | None) -> Path:
    path = out or cache_in(project.top) / "view.html"
    if path.resolve().suffix.lower() not in (".html", ".htm"):
        raise CtxError("the page is HTML", "give it a name such as memory.html", path)
    script = "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    environment = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    html = environment.get_template("page.html").render(
        name=project.top.resolve().name,
        data=page_data(project),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    path.write_bytes(html.encode(errors="replace"))
    return path

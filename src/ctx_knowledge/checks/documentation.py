"""The documentation gate: each name that ships is mentioned where a reader would look. Truth it cannot check."""

import re
from collections.abc import Iterator

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.files import read_if_present, read_text
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.settings import SETTINGS_NAME, Documented


def documentation_findings(project: Project) -> Iterator[Finding]:
    for pair in project.settings.documented:
        path, names = project.top / pair.doc, _names(project, pair)
        text = read_if_present(path)
        if text is None or not names:
            message = (
                f"{pair.doc} is not there" if names else f"the pattern for {pair.doc} finds no name in {pair.source}"
            )
            yield Finding("undocumented", project.top / SETTINGS_NAME, 1, message, "mend that pair of `documented`")
            continue
        words = " ".join(text.split())
        for name, origin in names.items():
            mention = pair.mention.replace("{name}", name)
            if not re.search(rf"(?<![\w-]){re.escape(mention)}(?![\w-])", words):
                yield Finding(
                    "undocumented", path, 1, f'"{mention}", from {origin}, is not mentioned', "describe it here"
                )


def _names(project: Project, pair: Documented) -> dict[str, str]:
    """Each name, with where it comes from."""
    names = dict.fromkeys(pair.names, SETTINGS_NAME)
    for path in sorted(path for path in project.top.glob(pair.source) if path.is_file()) if pair.source else ():
        if not pair.pattern:
            names[path.stem] = place(path)
            continue
        for found in re.finditer(pair.pattern, read_text(path).replace("\r\n", "\n"), re.MULTILINE):
            names.setdefault(found[found.lastindex or 0], place(path))
    return names

"""Looking inside one page: `ctx index` and `ctx disclosure inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, PageFile, existing, page_named
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.knowledge.tree import load_tree
from ctx_knowledge.knowledge.validation import findings_in
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.files import read_text


def index(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any Markdown file.", show_default=False)],
    depth: Annotated[int, typer.Option(min=2, help="The deepest heading level to list.")] = 2,
    as_json: Json = False,
) -> None:
    """List a file's headings.

    Example:
      ctx index .context/LEARNINGS.md
    """
    outline = Outline(read_text(existing(file)))
    headings = [heading for heading in outline.headings if 2 <= heading.level <= depth]
    if as_json:
        say_json([{"level": heading.level, "text": heading.text} for heading in headings])
    else:
        say_all("  " * (heading.level - 2) + heading.text for heading in headings)


def inspect(file: PageFile, as_json: Json = False, kind: KindName = None) -> None:
    """Show a page's staged entries, its themes and any findings.

    Example:
      ctx disclosure inspect .context/LEARNINGS.md --json
    """
    root, path = page_named(file, kind)
    tree = load_tree(root)
    page = tree.page_at(path)
    themes = [bullet for bullet in page.bullets if bullet.link]
    findings = [finding for finding in findings_in(tree) if tree.is_under(finding.path, path)]
    if as_json:
        say_json(
            {
                "kind": root.kind.name,
                "staging": [
                    {"timestamp": entry.timestamp, "title": entry.title, "id": entry.id, "line": entry.line}
                    for entry in page.staging
                ],
                "themes": [{"name": theme.name, "gist": theme.gist, "link": theme.link} for theme in themes],
                "findings": [finding.as_json() for finding in findings],
            }
        )
        return
    say(f"{place(path)}: {counted(len(page.staging), root.kind.name)} staged, {counted(len(themes), 'theme')}")
    sections = {
        "Staging": [" ".join(filter(None, (e.id, e.timestamp, e.title))) for e in page.staging],
        "Themes": [f"{theme.name} — {theme.gist} → {theme.link}" for theme in themes],
        "Findings": list(map(str, findings)),
    }
    for title, lines in sections.items():
        if lines:
            say("", title, *(f"  {line}" for line in lines))

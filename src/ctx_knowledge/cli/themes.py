"""`ctx theme …` and `ctx relink`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import (
    AllowSecret,
    DryRun,
    Json,
    KindFilter,
    KindName,
    PageFiles,
    Relink,
    project,
    project_if_any,
)
from ctx_knowledge.cli.outcomes import mend_line, show_applied, show_warnings
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.operations import themes
from ctx_knowledge.project.errors import counted

ThemeName = Annotated[str, typer.Argument(metavar="THEME", help="A theme's name or slug.", show_default=False)]
EntryIds = Annotated[list[str], typer.Argument(metavar="ID...", help="The entries.", show_default=False)]


def list_(kind: KindFilter = None, as_json: Json = False) -> None:
    """List the themes, with their gists.

    Example:
      ctx theme list
    """
    result = themes.list_themes(project(), themes.ListThemes(kind=kind))
    show_warnings(result["warnings"])
    if as_json:
        say_json(result)
    elif result["themes"]:
        say_all("{kind}s/{slug} ({entries}): {name} — {gist}".format(**theme) for theme in result["themes"])
    elif result["warnings"]:
        say("No theme could be read")
    else:
        say("There are no themes yet; `ctx digest` proposes some")


def rename(
    theme: ThemeName,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The new name.", show_default=False)],
    slug: Annotated[str | None, typer.Option(metavar="TEXT", help="The file's name. By default, from NAME.")] = None,
    kind: KindFilter = None,
    relink: Relink = False,
    dry_run: DryRun = False,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Rename a theme and its file.

    Example:
      ctx theme rename payments "Money"
    """
    request = themes.RenameTheme(
        theme=theme, name=name, slug=slug, kind=kind, relink=relink, dry_run=dry_run, allow_secret=allow_secret
    )
    show_applied(themes.rename_theme(project(), request), dry_run=dry_run, as_json=as_json)


def gist(
    theme: ThemeName,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One line.", show_default=False)],
    kind: KindFilter = None,
    dry_run: DryRun = False,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Set the line that says what a theme covers.

    Example:
      ctx theme gist payments "Webhooks, refunds and chargebacks"
    """
    request = themes.SetGist(theme=theme, gist=text, kind=kind, dry_run=dry_run, allow_secret=allow_secret)
    show_applied(themes.set_gist(project(), request), dry_run=dry_run, as_json=as_json)


def merge(
    theme: ThemeName,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The theme that remains.", show_default=False)],
    gist: Annotated[str | None, typer.Option(metavar="TEXT", help="Its gist. By default, both if they fit.")] = None,
    kind: KindFilter = None,
    relink: Relink = False,
    dry_run: DryRun = False,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Move all of one theme into another.

    Example:
      ctx theme merge gates payments --dry-run
    """
    request = themes.MergeThemes(
        theme=theme, into=into, gist=gist, kind=kind, relink=relink, dry_run=dry_run, allow_secret=allow_secret
    )
    show_applied(themes.merge_themes(project(), request), dry_run=dry_run, as_json=as_json)


def move_(
    ids: EntryIds,
    to: Annotated[str, typer.Option(metavar="THEME", help="Where they go.", show_default=False)],
    relink: Relink = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Move entries to a theme, from wherever they are.

    Example:
      ctx theme move "Partial refunds need whole cents" --to payments
    """
    request = themes.MoveEntries(ids=ids, to=to, relink=relink, dry_run=dry_run)
    show_applied(themes.move_entries(project(), request), dry_run=dry_run, as_json=as_json)


def unfold(
    names: Annotated[list[str], typer.Argument(metavar="THEME|ID...", help="One theme, or entries.")],
    kind: KindFilter = None,
    relink: Relink = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Bring entries, or a whole theme, back to staging.

    Example:
      ctx theme unfold payments
    """
    request = themes.Unfold(names=names, kind=kind, relink=relink, dry_run=dry_run)
    show_applied(themes.unfold(project(), request), dry_run=dry_run, as_json=as_json)


def relink(files: PageFiles = None, dry_run: DryRun = False, as_json: Json = False, kind: KindName = None) -> None:
    """Mend links that earlier moves broke.

    Covers links in folded entries, and links from the repository's other Markdown files to a heading that
    has moved.

    Example:
      ctx relink --dry-run
    """
    result = themes.relink(project_if_any(), themes.MendLinks(files=files or (), kind=kind, dry_run=dry_run))
    if as_json:
        say_json(result)
        return
    say_all(mend_line(mend) for mend in result["relinked"])
    say_all(result["warnings"])
    verb = "Would mend" if dry_run else "Mended"
    say(f"{verb} {counted(len(result['relinked']), 'link')}")

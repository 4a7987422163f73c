"""`ctx init`."""

from ctx_knowledge.cli.arguments import Json, chosen_folder
from ctx_knowledge.cli.output import say, say_all, say_json, table, warn_of
from ctx_knowledge.operations.starting import StartProject, start_project
from ctx_knowledge.project.errors import counted


def init(as_json: Json = False) -> None:
    """Start a project's memory in .context/.

    Makes the five files that are missing, and adopts roots found at the top or in docs/. Decision records,
    rule files and logs that git tracks are read where they are from then on. Safe to repeat.

    Example:
      ctx init
    """
    started = start_project(StartProject(folder=chosen_folder.get()))
    warn_of(started["warnings"])
    if as_json:
        say_json(started)
        return

    rows = [("created", path) for path in started["created"]]
    rows += [("adopted", path) for path in started["adopted"]]
    for source in started["sources"]:
        rows.append(("adopted", f"{source['path']} ({counted(source['records'], source['kind'])}, read in place)"))
    rows += [("kept", path) for path in started["kept"]]
    say_all(table(rows, "<<"))

    for note in started["notes"]:
        say("", note)
    if started["sources"]:
        say("", 'Next: ctx search WORDS, or ctx agent --query "what you are about to do"')
    elif started["created"]:
        say("", 'Next: ctx learning add "Title" -c CONTEXT -l LESSON -a APPLICATION')

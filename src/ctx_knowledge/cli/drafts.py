"""The inputs that every `add` command takes, as the Go ctx takes them."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import at_terminal, input_from

STDIN_ARGUMENT = Path("-")


def _text_option(*names: str, help: str) -> object:
    return typer.Option(*names, metavar="TEXT", help=help, show_default=False)


Words = Annotated[list[str] | None, typer.Argument(metavar="[WORDS]...", help="The text. Its first line is the title.")]
Context = Annotated[str, _text_option("--context", "-c", help="What prompted it.")]
Lesson = Annotated[str, _text_option("--lesson", "-l", help="What was learned.")]
Application = Annotated[str, _text_option("--application", "-a", help="What to do from now on.")]
Rationale = Annotated[str, _text_option("--rationale", "-r", help="Why this, and not something else.")]
Consequence = Annotated[str, _text_option("--consequence", help="What follows from it.")]
Section = Annotated[str, _text_option("--section", "-s", help="The section to add to. `Themes` declares a theme.")]
Priority = Annotated[str, _text_option("--priority", "-p", help="A task's priority: high, medium or low.")]
SessionId = Annotated[str, _text_option("--session-id", help="The session that it came from.")]
Branch = Annotated[str, _text_option("--branch", help="The branch that it came from.")]
Commit = Annotated[str, _text_option("--commit", help="The commit that it came from.")]
Replaces = Annotated[
    list[str] | None, typer.Option(metavar="IDS", help="Entries that this one stands for. They may then be deleted.")
]
Consolidates = Annotated[
    list[str] | None, typer.Option(metavar="IDS", help="Entries that this one stands for. They move to the archive.")
]
Supersedes = Annotated[list[str] | None, typer.Option(metavar="IDS", help="Entries to mark as overtaken by this one.")]
TextFile = Annotated[Path | None, typer.Option("--file", "-f", metavar="PATH", help="Read the text from a file.")]
JsonFile = Annotated[Path | None, typer.Option(metavar="PATH", help="Read the values from JSON; they beat flags.")]


def hiding(command: Callable[..., None], *names: str) -> Callable[..., None]:
    """Keep out of the help the options that a command takes only because the Go ctx does."""
    vars(command)["unused"] = names
    return command


def gather(words: list[str] | None, file: Path | None, json_file: Path | None, **flags: str) -> dict[str, str]:
    """The values that were given, by flag name, and the `text` from the first source that has any."""
    values = {name: value for name, value in flags.items() if value.strip()}
    if json_file:
        from ctx_knowledge.operations.adding import read_json_fields

        values |= read_json_fields(*input_from(json_file))

    title_and_body = [values.pop(key) for key in ("title", "body") if key in values]
    if title_and_body:
        values["text"] = "\n".join(title_and_body)
    else:
        values["text"] = _typed_text(words or [], file)
    return values


def _typed_text(words: list[str], file: Path | None) -> str:
    """The text of `--file`, or else the words, or else what is piped in."""
    text = " ".join(words)
    if file:
        text, _ = input_from(file)
    elif not text.strip() and not at_terminal():
        text, _ = input_from(STDIN_ARGUMENT)
    return text

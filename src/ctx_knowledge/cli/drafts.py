"""The inputs that every `add` command takes, as the Go ctx takes them."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import at_terminal, input_from
from ctx_knowledge.knowledge.compose import PARTS, one_line
from ctx_knowledge.project.documents import line_with, parse_json
from ctx_knowledge.project.errors import CtxError

PROVENANCE = {"session_id": "Session", "branch": "Branch", "commit": "Commit"}
_JSON_KEYS = ("title", "body", *PARTS, "priority", "section")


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
    list[str] | None, typer.Option(metavar="IDS", help="Entries that this one consolidates. They may then be deleted.")
]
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
        values |= _from_json(*input_from(json_file))
    text = "\n".join(values.pop(key) for key in ("title", "body") if key in values)
    if not text:
        text = input_from(file)[0] if file else " ".join(words or [])
    if not text.strip() and not file and not at_terminal():
        text = input_from(Path("-"))[0]
    return values | {"text": text}


def provenance(values: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((field, one_line(values[key])) for key, field in PROVENANCE.items() if key in values)


def _from_json(text: str, path: Path) -> dict[str, str]:
    def texts(mapping: object, known: tuple[str, ...]) -> dict[str, str]:
        if not isinstance(mapping, dict):
            raise CtxError("a JSON object is needed", f"give it keys from: {', '.join(known)}", path, 1)
        for key, value in mapping.items():
            if key not in known:
                raise CtxError(f'unknown key "{key}"', f"use {', '.join(known)}", path, line_with(key, text))
            if value is not None and not isinstance(value, str):
                raise CtxError(f'"{key}" is not text', "put it in quotes", path, line_with(key, text))
        return {key: value for key, value in mapping.items() if value and value.strip()}

    document = parse_json(text, path)
    source = document.pop("provenance", None) if isinstance(document, dict) else None
    return texts(document, (*_JSON_KEYS, "provenance")) | texts(source or {}, tuple(PROVENANCE))

"""The command tree. A command's module is imported only when that command is asked for."""

import inspect
import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from ctx_knowledge.cli.arguments import chosen_folder
from ctx_knowledge.cli.commands import COMMANDS, GROUPS
from ctx_knowledge.cli.output import Progress, warn
from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.project.progress import reporter


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status. Every refusal is reported here."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    chosen_folder.set(None)
    reporter.set(Progress())
    try:
        command_tree(completion=not arguments or arguments[0].startswith("-")).main(arguments, prog_name="ctx")
    except SystemExit as exit:
        return int(exit.code or 0)
    except (CtxError, OSError, UnicodeEncodeError) as error:
        warn(f"ctx: {as_refusal(error)}")
    return 1


def command_tree(*, completion: bool = True) -> TyperGroup:
    """Completion costs an import, so a line that starts with a command does without."""
    root = _group("ctx", "Keep a project's Markdown memory complete, and small enough to read.", "")
    version = TyperOption(
        param_decls=["--version"],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_show_version,
        help="Show the version and exit.",
    )
    root.params += [_dir_option(hidden=False), version]
    root.params += typer.main.get_install_completion_arguments() if completion else ()
    return root


class _LazyCommands(Mapping[str, Any]):
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._names = dict.fromkeys(
            line.removeprefix(prefix).split()[0] for line in COMMANDS if line.startswith(prefix)
        )

    def __getitem__(self, name: str) -> Any:
        line = self._prefix + name
        return _command(name, COMMANDS[line]) if line in COMMANDS else _group(name, GROUPS[line], f"{line} ")

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _group(name: str, summary: str, prefix: str) -> TyperGroup:
    commands: Any = _LazyCommands(prefix)
    return TyperGroup(
        name=name,
        commands=commands,
        help=summary,
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _command(name: str, target: str) -> Any:
    module, _, function_name = target.partition(":")
    function = getattr(import_module(f"ctx_knowledge.cli.{module}"), function_name)
    description, _, examples = (inspect.getdoc(function) or "").partition("\n\nExample:")
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    # A query such as `--force` is text, where any other command's unknown option is a mistake.
    settings = {"ignore_unknown_options": True, "help_option_names": ["--help"]} if name == "search" else {}
    app.command(name, help=description, epilog=f"\b\nExample:{examples}", context_settings=settings)(function)
    command = typer.main.get_command(app)
    for parameter in command.params:
        if isinstance(parameter, TyperOption) and parameter.name in getattr(function, "unused", ()):
            parameter.hidden = True
    command.params.append(_dir_option(hidden=True))
    return command


def _dir_option(hidden: bool) -> TyperOption:
    """`--dir` is taken before the command's name or after it."""
    return TyperOption(
        param_decls=["--dir"],
        metavar="FOLDER",
        expose_value=False,
        is_eager=True,
        hidden=hidden,
        callback=lambda _context, _option, value: value and chosen_folder.set(Path(value)),
        help="The context folder. By default CTX_DIR, else the nearest .context/.",
    )


def _show_version(_context: object, _option: object, wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ctx-knowledge {version('ctx-knowledge')}")
        raise typer.Exit

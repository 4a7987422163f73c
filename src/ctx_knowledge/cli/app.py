"""The command tree. A command's module is imported only when that command is asked for."""

import inspect
import os
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from ctx_knowledge.cli.arguments import chosen_folder
from ctx_knowledge.cli.commands import COMMANDS, GROUPS
from ctx_knowledge.cli.output import Progress, prepare_streams, warn
from ctx_knowledge.cli.overview import WHICH_CHECK, Overview
from ctx_knowledge.cli.slips import HelpfulGroup
from ctx_knowledge.project.errors import REFUSALS, as_refusal
from ctx_knowledge.project.progress import reporter

_SUMMARY = "Keep a project's Markdown memory complete and small, and hand an agent the part that it needs."


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status. Every error is reported here, in one line."""
    prepare_streams()
    chosen_folder.set(None)
    reporter.set(Progress())
    starts_with_command = bool(arguments) and not arguments[0].startswith("-")
    try:
        command_tree(completion=not starts_with_command).main(arguments, prog_name="ctx")
    except SystemExit as exit:
        return int(exit.code or 0)
    except Exception as error:
        if os.environ.get("CTX_DEBUG") and not isinstance(error, REFUSALS):
            raise
        warn(f"ctx: {as_refusal(error)}")
    return 1


def command_tree(*, completion: bool = True) -> TyperGroup:
    """The `ctx` command with all its subcommands. Leaving out the options for shell `completion` saves an import."""
    root = _group("ctx", _SUMMARY, prefix="", style=Overview)
    root.epilog = WHICH_CHECK
    version = TyperOption(
        param_decls=["--version"],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_show_version,
        help="Show the version and exit.",
    )
    root.params += [_dir_option(hidden=False), version]
    if completion:
        root.params += typer.main.get_install_completion_arguments()
    return root


class _LazyCommands(Mapping[str, Any]):
    """The commands and groups whose lines start with `prefix`, by their next word."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        lines = [line.removeprefix(prefix) for line in COMMANDS if line.startswith(prefix)]
        self._names = dict.fromkeys(line.split()[0] for line in lines)

    def __getitem__(self, name: str) -> Any:
        line = self._prefix + name
        if line in COMMANDS:
            return _command(name, COMMANDS[line])
        return _group(name, GROUPS[line], f"{line} ")

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _group(name: str, summary: str, prefix: str, style: type[TyperGroup] = HelpfulGroup) -> TyperGroup:
    commands: Any = _LazyCommands(prefix)
    return style(
        name=name,
        commands=commands,
        help=summary,
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _command(name: str, target: str) -> Any:
    """Import the function that `target` names as `module:function`, and make it a command."""
    module, _, function_name = target.partition(":")
    function = getattr(import_module(f"ctx_knowledge.cli.{module}"), function_name)
    description, _, examples = (inspect.getdoc(function) or "").partition("\n\nExample:")

    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    settings: dict[str, object] = {}
    if name == "search":  # A query such as `--force` is text, where any other command's unknown option is a mistake.
        settings = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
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
        callback=_choose_folder,
        help="The context folder. By default CTX_DIR, else the nearest .context/.",
    )


def _choose_folder(_context: object, _option: object, folder: str | None) -> None:
    if folder:
        chosen_folder.set(Path(folder))


def _show_version(_context: object, _option: object, wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ctx-knowledge {version('ctx-knowledge')}")
        raise typer.Exit

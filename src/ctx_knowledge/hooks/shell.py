"""Which files a shell command shows. Codex has no tool for reading, and uses `cat` or `sed` instead."""

import os
import re
from pathlib import Path

_READERS = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "type", "get-content", "gc")
_TOKEN = r"""'([^']*)'|"([^"]*)"|([;&|\n])|([^\s;&|'"]+)"""
# What is longer is a script, or a file being written.
_LONGEST_COMMAND = 2000


def files_read_by(command: str, folder: Path) -> list[str]:
    """The existing files that `command` gives to a program such as `cat`, when it is run in `folder`."""
    paths = []
    for program, *arguments in _simple_commands(command[:_LONGEST_COMMAND]):
        if program == "cd" and arguments:
            folder = folder / arguments[0]
        elif program.rpartition("/")[2].lower() in _READERS:
            paths += [str(folder / argument) for argument in arguments]
    return list(filter(os.path.isfile, paths))


def _simple_commands(command: str) -> list[list[str]]:
    """The words of each command in a pipeline or list."""
    commands: list[list[str]] = [[]]
    for single_quoted, double_quoted, separator, bare in re.findall(_TOKEN, command):
        if separator:
            commands.append([])
        else:
            commands[-1].append(single_quoted + double_quoted + bare)
    return [words for words in commands if words]

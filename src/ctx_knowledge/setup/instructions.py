"""The few lines that tell an agent how to use the memory, and the file in which each client finds them."""

import os
from pathlib import Path

from ctx_knowledge.setup.changeset import Change, marked_block, read_json, read_settings
from ctx_knowledge.setup.clients import CLIENTS
from ctx_knowledge.setup.json_settings import value_at

BEGIN_MARK = "<!-- ctx: begin -->"
END_MARK = "<!-- ctx: end -->"
SHARED_FILE = "AGENTS.md"
_IMPORT = f"@{SHARED_FILE}"
_INSTRUCTIONS = """\
## Project memory

This project's memory is Markdown in git, kept with the `ctx` command or its MCP tools.

- A briefing, and entries that bear on a prompt or a file, arrive by themselves. If no briefing came, run `ctx agent`.
- Before you choose a design, or when something surprises you, run `ctx search WORDS`, then `ctx show ID`.
  Before a task, run `ctx packet ID`.
- Record what the next person could not get from the code: `ctx learning add` for a surprise that cost time,
  `ctx decision add` for a choice between real alternatives. Name its files with `--surface`.
  Facts about the project go here and not in a private memory, which nobody else can read.
- End a commit message with the entries that you relied on: `Ctx: ID, ID`.
- Never delete, shorten or move an entry by hand. When ctx says a digest is due, suggest one, and wait for a yes."""


def file_for(top: Path, client: str) -> Path:
    """The file that holds a client's instructions. Where that is a link to AGENTS.md, it is AGENTS.md."""
    name = SHARED_FILE
    if client == "claude":
        name = "CLAUDE.md"
    elif client == "gemini":
        name = _file_for_gemini(top)
    if os.path.realpath(top / name) == os.path.realpath(top / SHARED_FILE):
        return top / SHARED_FILE
    return top / name


def put_in(path: Path) -> Change:
    """Write the instructions in full, since Claude Code follows no import when it starts in a subfolder."""
    content = _INSTRUCTIONS
    if path.name == "CLAUDE.md" and _is_our_claude_file(path):
        content += f"\n\n{_IMPORT}"
    return marked_block(path, BEGIN_MARK, END_MARK, content)


def take_out(path: Path) -> Change:
    return marked_block(path, BEGIN_MARK, END_MARK, None)


def _is_our_claude_file(path: Path) -> bool:
    """Whether ctx made this CLAUDE.md, or is about to.

    Claude Code stops reading AGENTS.md once there is a CLAUDE.md, so one that ctx makes has to import it.
    """
    text = read_settings(path)
    if text is None:
        return True
    block = text.partition(BEGIN_MARK)[2].partition(END_MARK)[0]
    return _IMPORT in block


def _file_for_gemini(top: Path) -> str:
    """AGENTS.md, unless the project's settings name other files for Gemini to read."""
    names = value_at(read_json(top / CLIENTS["gemini"].hooks_file), ["context", "fileName"])
    if isinstance(names, str):
        names = [names]
    if not isinstance(names, list) or SHARED_FILE in names:
        return SHARED_FILE
    for name in map(str, names):
        if name.endswith(".md") and Path(name).name == name:
            return name
    return SHARED_FILE

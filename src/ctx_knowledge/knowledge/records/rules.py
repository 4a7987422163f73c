"""The files that a rule for an agent applies to, and the client that loads it by itself."""

import re
from pathlib import Path
from posixpath import join

from ctx_knowledge.knowledge.records.front_matter import FrontMatter
from ctx_knowledge.project.patterns import normal_path

# Each folder of rules, and the client that reads it.
RULE_FOLDERS = {".claude/rules": "claude", ".cursor/rules": "cursor", ".github/instructions": "copilot"}
_INSTRUCTION_FILES = {"claude.md": "claude", "copilot-instructions.md": "copilot", "gemini.md": "gemini"}
_GLOB_LABELS = ("globs", "paths", "applyto")
# A rule for every file is anchored to none, or it would head the answer to every question about a file.
_EVERYWHERE = ("*", "**", "**/*", "**/*.*", "*.*", ".")
_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST_GLOBS = 100


def globs_in(front_matter: FrontMatter) -> list[str]:
    """A rule's patterns, with `{a,b}` written out. Those that exclude files are left out."""
    written = []
    for label in _GLOB_LABELS:
        written += front_matter.items(label)

    globs = []
    for glob in _with_braces_expanded(written):
        if not glob.startswith("!") and "`" not in glob:
            globs.append(normal_path(glob.lstrip("/")))
    return globs


def _with_braces_expanded(globs: list[str]) -> list[str]:
    """`*.{ts,tsx}` as `*.ts` and `*.tsx`. Braces multiply, so this stops at `_MOST_GLOBS`."""
    waiting = list(globs)
    expanded: list[str] = []
    while waiting and len(expanded) < _MOST_GLOBS:
        glob = waiting.pop(0)
        braces = _BRACES.search(glob)
        if braces:
            before, after = glob[: braces.start()], glob[braces.end() :]
            choices = [before + choice.strip() + after for choice in braces[1].split(",")]
            waiting = choices + waiting
        else:
            expanded.append(glob)
    return expanded


def surfaces_for(globs: list[str], file: str) -> list[str]:
    """The patterns of the rule in `file`, from the project's top. Those in `web/.cursor/rules` start at `web`."""
    home, _ = _rule_folder_of(file)
    is_for_every_file = not globs or any(glob in _EVERYWHERE for glob in globs)
    if is_for_every_file:
        return [home] if home else []
    return list(dict.fromkeys(_below(home, glob) for glob in globs))


def loading_client(file: str, front_matter: FrontMatter) -> str:
    """The client that is sure to give this rule to its agent. Cursor and Copilot load only one that says when."""
    _, client = _rule_folder_of(file)
    if not client:
        return _INSTRUCTION_FILES.get(Path(file).name.lower(), "")
    always_applies = front_matter.text("alwaysapply").lower() == "true"
    if client == "claude" or always_applies or globs_in(front_matter):
        return client
    return ""


def _below(home: str, glob: str) -> str:
    if glob.startswith(f"{home}/"):  # People write them from the top too.
        return glob
    return join(home, glob)


def _rule_folder_of(file: str) -> tuple[str, str]:
    """The folder that holds `.cursor/rules` or the like, and its client."""
    for folder, client in RULE_FOLDERS.items():
        position = f"/{file.lower()}".find(f"/{folder}/")
        if position >= 0:
            return file[:position].rstrip("/"), client
    return "", ""

"""The keys at the top of a record or a rule.

They are read line by line, since many are not YAML: Cursor writes `globs: *.ts, *.tsx`, and titles hold bare colons.
"""

import re

from ctx_knowledge.markdown.splice import split_lines

_KEY = re.compile(r"[\"']?([^\W\d][\w -]*?)[\"']?[ \t]*:(?:[ \t]+(.*)|)")
_QUOTED = re.compile(r"\"((?:\\.|[^\"\\])*)\"|'((?:''|[^'])*)'")
# In quotes, or up to a comma that is not between braces, as the one in `*.{ts,tsx}` is.
_ITEM = re.compile(r"\"[^\"]*\"|'[^']*'|(?:\{[^{}]*\}|[^,\s])(?:\{[^{}]*\}|[^,])*")
_COMMENT = re.compile(r"(?:\A|\s)#(?:\s.*|\Z)")
_OPENS_A_BLOCK = re.compile(r"[>|][+-]?")
_NULLS = ("~", "null")


class FrontMatter:
    """The values in a file's front matter. Look them up by their keys as `plain_label` spells them."""

    def __init__(self, text: str) -> None:
        self._lines: dict[str, list[str]] = {}
        lines: list[str] = []
        for line in split_lines(text):
            found = _KEY.fullmatch(line.rstrip())
            if found:
                lines = [found[2] or ""]
                self._lines.setdefault(plain_label(found[1]), lines)
            elif line.startswith((" ", "\t", "- ")):
                lines.append(line.strip())

    @property
    def labels(self) -> list[str]:
        return list(self._lines)

    def text(self, label: str) -> str:
        """The value on one line. It is empty if there is none."""
        lines = self._lines.get(label, [""])
        if _OPENS_A_BLOCK.fullmatch(lines[0]):
            return " ".join(lines[1:]).strip()
        written = " ".join(line.removeprefix("- ") for line in lines)
        return _unquoted(written)

    def items(self, label: str) -> list[str]:
        """The items of a list, whether it has dashes, brackets or only commas."""
        lines = [_COMMENT.sub("", line.removeprefix("- ")).strip() for line in self._lines.get(label, ())]
        written = ",".join(filter(None, lines))
        if written.startswith("[") and written.endswith("]"):
            written = written[1:-1]
        items = []
        for item in _ITEM.findall(written):
            items += _ITEM.findall(_unquoted(item))  # A whole list may stand in one pair of quotes.
        return [item.strip() for item in items if not _OPENS_A_BLOCK.fullmatch(item)]


def plain_label(label: str) -> str:
    """One spelling of `Superseded-By`, `superseded_by` and `supersededBy`."""
    return re.sub(r"[\W_]", "", label.lower())


def _unquoted(value: str) -> str:
    """A value without its quotes or a closing comment. A null is empty."""
    value = value.strip()
    quoted = _QUOTED.match(value)
    if quoted and not _COMMENT.sub("", value[quoted.end() :]).strip():
        if quoted[1] is not None:
            return re.sub(r"\\([\"\\])", r"\1", quoted[1])
        return quoted[2].replace("''", "'")
    value = _COMMENT.sub("", value).strip()
    if value in _NULLS:
        return ""
    return value

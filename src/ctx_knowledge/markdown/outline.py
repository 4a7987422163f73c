"""The top-level headings, fences and HTML blocks of a text, exactly as markdown-it-py sees them.

A full parse is too slow to run on every command, and is rarely needed. A heading, fence or comment that
starts at the margin closes every list and quote, so it is top-level unless a fence or HTML block is still
open. Those three are read directly. Any other line that could matter is indented or is other HTML, and
the stretch around it goes to markdown-it-py. The tests hold the result against a full parse.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_BOM = "\ufeff"
_STRIDE = 1024
# Stands for text appended later: a block that hides this heading is unclosed.
_PROBE = "\n\n#\n"
_CANDIDATE = re.compile(r"\n( {0,3})(?:(#{1,6})(?=[ \t\n])(.*)|(`{3,}+(?![^`\n]*`)|~{3,})|(<!--)|<[A-Za-z/!?])")
_MARGIN_HEADING = re.compile(r"\n#{1,6}(?=[ \t\n])")
_FENCE_END = re.compile(r"\n {0,3}(`{3,}+|~{3,}+)[ \t]*(?=\n)")
_UNDERLINE = re.compile(r"\n(?<!\n\n)(?<!\n \n) {0,3}(?:-++|=++)[ \t]*(?=\n)")
# A first `key:` is required, so that a page which merely opens with a rule keeps its first entry.
_FRONT_MATTER = re.compile(r"\n---[ \t]*\n(?:#[^#\n].*\n)*+[\w\"'][^:\n]*:(?s:.*?)\n(?:---|\.\.\.)[ \t]*(?=\n)")


class Heading(NamedTuple):
    """An ATX heading. `end` is where the next line starts."""

    start: int
    end: int
    level: int
    text: str


class Block(NamedTuple):
    """A fence or HTML block: whatever it holds is not structure."""

    start: int
    end: int
    is_fence: bool


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self.headings: list[Heading] = []
        self.blocks: list[Block] = []
        self.unclosed: Block | None = None
        # The text with a newline in front and plain line ends, at the same length. The newline before
        # a line is therefore at that line's offset in `text`, and patterns can begin with it.
        self._lines = f"\n{_with_plain_ends(text)}{_PROBE}"
        self.start = int(text.startswith(_BOM))
        front_matter = _FRONT_MATTER.match(self._lines, self.start)
        self.body_start = min(front_matter.end(), len(text)) if front_matter else self.start
        self._scan()

    def line_of(self, offset: int) -> int:
        end = min(max(offset, self.start), len(self.text)) + 1
        return self._lines_before[end // _STRIDE] + self._lines.count("\n", end - end % _STRIDE, end) - self.start

    def lines(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int, str]]:
        """The start, end and text of each line in a range. Trailing spaces are not to be relied on."""
        start, end = max(start, self.start), len(self.text) if end is None else end
        while start < end:
            following = self._lines.index("\n", start + 1)
            yield start, min(following, end), self._lines[start + 1 : following]
            start = following

    def find(self, pattern: re.Pattern[str], start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
        """Matches of a pattern that begins with `\\n`, for the start of a line. `start()` is its offset."""
        return pattern.finditer(self._lines, start, len(self.text) + 2 if end is None else end + 1)

    def block_at(self, offset: int) -> Block | None:
        index = bisect_right(self.blocks, offset, key=attrgetter("start")) - 1
        return self.blocks[index] if index >= 0 and offset < self.blocks[index].end else None

    def headings_in(self, start: int, end: int) -> list[Heading]:
        first, last = (bisect_right(self.headings, at - 1, key=attrgetter("start")) for at in (start, end))
        return self.headings[first:last]

    def underlined_headings(self) -> Iterator[Heading]:
        """The top-level setext headings. Only the stretches that may hold one are parsed."""
        starts = [self.body_start, *(heading.start for heading in self.headings), len(self.text)]
        suspects = (bisect_right(starts, found.start()) for found in self.find(_UNDERLINE, self.body_start))
        for index in dict.fromkeys(index for index in suspects if index < len(starts)):
            for token, first, last in self._parse(starts[index - 1], starts[index]):
                if token.type == "heading_open" and token.markup in ("-", "="):
                    text = " ".join(self._lines[first + 1 : last + 1].split()[:-1])
                    yield Heading(first, min(last, len(self.text)), int(token.tag[1]), text)

    @cached_property
    def _lines_before(self) -> list[int]:
        """A running count at every stride, from which any line number is a short count away."""
        counts = (self._lines.count("\n", at, at + _STRIDE) for at in range(0, len(self._lines), _STRIDE))
        return list(accumulate(counts, initial=0))

    def _scan(self) -> None:
        position = self.body_start
        while found := self._read_plain_headings(position):
            indent, hashes, _, fence, comment = found.groups()
            start, position = found.start(), max(position, self.headings[-1].end if self.headings else 0)
            if indent or not (hashes or fence or comment):
                position = self._ask(position, found.end())
            elif hashes:
                position = self._add_heading(start)
            elif fence:
                position = self._add_block(start, self._fence_end(fence, found.end()), is_fence=True)
            else:
                position = self._add_block(start, self._comment_end(start), is_fence=False)

    def _read_plain_headings(self, position: int) -> re.Match[str] | None:
        """Take headings for as long as they need no thought, which is most of a page, and give what stopped that."""
        length, add = len(self.text), self.headings.append
        for found in _CANDIDATE.finditer(self._lines, position):
            indent, hashes, rest, _, _ = found.groups()
            start, end = found.span()
            if indent or not hashes or end > length or (text := rest.strip()).endswith("#"):
                return found
            add(Heading(start, end, len(hashes), text))
        return None

    def _fence_end(self, fence: str, position: int) -> int:
        closers = _FENCE_END.finditer(self._lines, position)
        return next((closer.end() for closer in closers if closer[1].startswith(fence)), len(self._lines))

    def _comment_end(self, start: int) -> int:
        closer = self._lines.find("-->", start)
        return self._lines.index("\n", closer) if closer >= 0 else len(self._lines)

    def _ask(self, start: int, reach: int) -> int:
        """Parse from `start` through a heading at the margin that no block hides, and return its end."""
        last_line = len(self._lines) - 1
        while True:
            heading = _MARGIN_HEADING.search(self._lines, reach)
            end = self._lines.index("\n", heading.end()) if heading else last_line
            tokens = list(self._parse(start, end))
            if end == last_line or tokens[-1][0].type not in ("fence", "html_block"):
                break
            reach = end + (end - start)  # Doubling keeps this linear when one block hides many headings.
        for token, first, last in tokens:
            if token.type == "heading_open" and token.markup[0] == "#":
                self._add_heading(first)
            elif token.type in ("fence", "html_block"):
                self._add_block(first, last, is_fence=token.type == "fence")
        return end

    def _parse(self, start: int, end: int) -> Iterator[tuple["Token", int, int]]:
        """The top-level blocks between two line starts, each with its offsets."""
        source = self._lines[start + 1 : end + 1]
        offsets = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=start))
        for token in _block_parser().parse(source):
            if token.level == 0 and token.map:
                yield token, offsets[token.map[0]], offsets[token.map[1]]

    def _add_heading(self, start: int) -> int:
        end = self._lines.index("\n", start + 1)
        if start < len(self.text):
            line = self._lines[start + 1 : end].strip(" \t")
            text = line.lstrip("#")
            level = len(line) - len(text)
            if text.endswith("#") and (unclosed := text.rstrip("#")).endswith((" ", "\t")):
                text = unclosed
            self.headings.append(Heading(start, min(end, len(self.text)), level, text.strip()))
        return end

    def _add_block(self, start: int, end: int, is_fence: bool) -> int:
        self.blocks.append(Block(start, min(end, len(self.text)), is_fence))
        if end >= len(self._lines) - 1:
            self.unclosed = self.blocks[-1]
        return end


def _with_plain_ends(text: str) -> str:
    if text.startswith(_BOM):
        text = "\n" + text[1:]
    return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "text_join"])

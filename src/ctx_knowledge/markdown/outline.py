"""The top-level headings, fences and HTML blocks of a text, exactly as markdown-it-py sees them.

A full parse is too slow to run on every command, and is rarely needed. A heading, fence or comment that
starts at the margin closes every list and quote, so it is top-level unless a fence or HTML block is still
open. Those three are read directly, and a plain list item is passed over. For any other line that could
matter, the stretch around it goes to markdown-it-py. The tests hold the result against a full parse.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_BOM = "\ufeff"
_START = attrgetter("start")
_BLOCK_TOKENS = ("fence", "html_block")
# Lines are counted once for every so many characters, so that a line number is never a long count away.
_STRIDE = 1024
# A heading that is added after the text, to learn whether a block is left open: such a block would hide it.
_PROBE = "\n\n#\n"
# A line that may open a heading, fence, comment or other HTML. The groups are the indentation, a heading's hashes
# and its text, a fence, and a comment's opener.
_CANDIDATE = re.compile(r"\n( {0,3})(?:(#{1,6})(?=[ \t\n])(.*)|(`{3,}+(?![^`\n]*`)|~{3,})|(<!--)|<[A-Za-z/!?])")
_MARGIN_HEADING = re.compile(r"\n#{1,6}(?=[ \t\n])")
# A bullet at the margin that is no rule, and the lines after it that are blank or indented as far as its text.
_LIST_ITEM = r"\n[-*+] (?![-*][-* \t]*+\n)\S.*+(?:\n(?:  .*+|[ \t]*+(?=\n)))*+"
_FENCE_END = re.compile(r"\n {0,3}(`{3,}+|~{3,}+)[ \t]*(?=\n)")
_UNDERLINE = re.compile(r"\n(?<!\n\n)(?<!\n \n) {0,3}(?:-++|=++)[ \t]*(?=\n)")
# A first `key:` is required, so that a page which merely opens with a rule keeps its first entry.
_FRONT_MATTER = re.compile(r"\n---[ \t]*\n(?:#[^#\n].*\n)*+[\w\"'][^:\n]*:(?s:.*?)\n(?:---|\.\.\.)[ \t]*(?=\n)")


class Heading(NamedTuple):
    """A heading that opens with `#`. `end` is where the next line starts."""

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
    """A text with its headings and blocks. `unclosed` is the last block, if it would hide any text added after it.

    `start` is past any BOM, and `body_start` past any front matter.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.headings: list[Heading] = []
        self.blocks: list[Block] = []
        self.unclosed: Block | None = None
        # The text with a newline in front and plain line ends, at the same length. The newline before
        # a line is therefore at that line's offset in `text`, and patterns can begin with it.
        self._lines = f"\n{_with_plain_ends(text)}{_PROBE}"
        self.start = len(_BOM) if text.startswith(_BOM) else 0
        front_matter = _FRONT_MATTER.match(self._lines, self.start)
        self.body_start = self.start
        if front_matter:
            self.body_start = min(front_matter.end(), len(text))
        self._scan()

    def line_of(self, offset: int) -> int:
        """The number of the line that holds `offset`, from 1."""
        end = min(max(offset, self.start), len(self.text)) + 1
        stride, past_stride = divmod(end, _STRIDE)
        newlines = self._lines.count("\n", end - past_stride, end)
        if stride:
            newlines += self._lines_before[stride]
        return newlines - self.start  # A BOM has become a newline, which is no line.

    def lines(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int, str]]:
        """The start, end and text of each line in a range. Trailing spaces are not to be relied on."""
        start = max(start, self.start)
        if end is None:
            end = len(self.text)
        while start < end:
            following = self._lines.index("\n", start + 1)
            yield start, min(following, end), self._lines[start + 1 : following]
            start = following

    def find(self, pattern: re.Pattern[str], start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
        """Matches of a pattern that begins with `\\n`, for the start of a line. `start()` is its offset."""
        if end is None:
            end = len(self.text) + 1  # Takes in the newline that ends a last line which has none.
        return pattern.finditer(self._lines, start, end + 1)

    def block_at(self, offset: int) -> Block | None:
        """The fence or HTML block that holds `offset`, if any does."""
        index = bisect_right(self.blocks, offset, key=_START) - 1
        if index < 0 or offset >= self.blocks[index].end:
            return None
        return self.blocks[index]

    def headings_in(self, start: int, end: int) -> list[Heading]:
        """The headings that start in a range."""
        first = bisect_left(self.headings, start, key=_START)
        after_last = bisect_left(self.headings, end, key=_START)
        return self.headings[first:after_last]

    def underlined_headings(self) -> Iterator[Heading]:
        """The top-level headings that are underlined with `-` or `=`. Only stretches that may hold one are parsed."""
        for start, end in self._stretches_with_underlines():
            for token, first, last in self._parse(start, end):
                if token.type == "heading_open" and token.markup in ("-", "="):
                    *words, _underline = self._lines[first + 1 : last + 1].split()
                    level = int(token.tag.removeprefix("h"))
                    yield Heading(first, min(last, len(self.text)), level, " ".join(words))

    def _stretches_with_underlines(self) -> list[tuple[int, int]]:
        """The stretches from one heading to the next in which a line of `-` or `=` directly follows text."""
        boundaries = [self.body_start, *(heading.start for heading in self.headings), len(self.text)]
        stretches = []
        for underline in self.find(_UNDERLINE, self.body_start):
            index = bisect_right(boundaries, underline.start())
            if index < len(boundaries):
                stretches.append((boundaries[index - 1], boundaries[index]))
        return list(dict.fromkeys(stretches))

    @cached_property
    def _lines_before(self) -> list[int]:
        """The number of newlines before each multiple of `_STRIDE`."""
        counts = (self._lines.count("\n", at, at + _STRIDE) for at in range(0, len(self._lines), _STRIDE))
        return list(accumulate(counts, initial=0))

    def _scan(self) -> None:
        """Fill in `headings`, `blocks` and `unclosed`."""
        # The parser can start at `position`. It is not moved past a list item, which a later line may continue.
        position = self.body_start
        past_item = 0
        while True:
            found = self._read_plain_headings(max(position, past_item))
            if found is None:
                return
            if self.headings:
                position = max(position, self.headings[-1].end)

            item = self._list_item_around(found, after=max(position, past_item))
            if item:
                past_item = item.end()
            else:
                position = self._read_candidate(found, parse_from=position)

    def _read_candidate(self, line: re.Match[str], parse_from: int) -> int:
        """Read what a line that matches `_CANDIDATE` opens, and return where that ends."""
        indent, hashes, _, fence, comment = line.groups()
        start = line.start()
        if indent:
            return self._read_with_parser(parse_from, line.end())
        if hashes:
            return self._add_heading(start)
        if fence:
            return self._add_block(start, self._fence_end(fence, line.end()), is_fence=True)
        if comment:
            return self._add_block(start, self._comment_end(start), is_fence=False)
        return self._read_with_parser(parse_from, line.end())

    def _read_plain_headings(self, position: int) -> re.Match[str] | None:
        """Read ordinary headings at the margin, which most are. Return the first candidate line that is not one."""
        length = len(self.text)
        for found in _CANDIDATE.finditer(self._lines, position):
            indent, hashes, rest, _, _ = found.groups()
            start, end = found.span()
            if indent or not hashes or end > length:
                return found
            text = rest.strip()
            if text.endswith("#"):
                return found
            self.headings.append(Heading(start, end, len(hashes), text))
        return None

    def _list_item_around(self, line: re.Match[str], after: int) -> re.Match[str] | None:
        """The plain list item that an indented line is certainly in. Nothing in an item is top-level."""
        indent = line[1]
        if not indent:
            return None
        for item in re.compile(_LIST_ITEM).finditer(self._lines, after, line.end()):
            if item.end() == line.end():
                return item.re.match(self._lines, item.start())
        return None

    def _fence_end(self, fence: str, position: int) -> int:
        for closer in _FENCE_END.finditer(self._lines, position):
            if closer[1].startswith(fence):
                return closer.end()
        return len(self._lines)

    def _comment_end(self, start: int) -> int:
        closer = self._lines.find("-->", start)
        if closer < 0:
            return len(self._lines)
        return self._lines.index("\n", closer)

    def _read_with_parser(self, start: int, reach: int) -> int:
        """Read headings and blocks from `start` to at least `reach` with markdown-it-py. Return where it stopped."""
        tokens, end = self._parse_past(start, reach)
        for token, first, last in tokens:
            if token.type == "heading_open" and token.markup.startswith("#"):
                self._add_heading(first)
            elif token.type in _BLOCK_TOKENS:
                self._add_block(first, last, is_fence=token.type == "fence")
        return end

    def _parse_past(self, start: int, reach: int) -> tuple[list[tuple["Token", int, int]], int]:
        """Parse from `start` to a point past `reach` where nothing is left open, and give the blocks and that point.

        It is the end of a heading at the margin that no block hides, or else the end of the text.
        """
        last_line = len(self._lines) - 1
        while True:
            heading = _MARGIN_HEADING.search(self._lines, reach)
            end = self._lines.index("\n", heading.end()) if heading else last_line
            tokens = list(self._parse(start, end))
            if end == last_line:
                return tokens, end

            last_token, _, _ = tokens[-1]
            if last_token.type not in _BLOCK_TOKENS:
                return tokens, end
            reach = end + (end - start)  # Doubling keeps this linear when one block hides many headings.

    def _parse(self, start: int, end: int) -> Iterator[tuple["Token", int, int]]:
        """The top-level blocks between two line starts, each with its offsets."""
        source = self._lines[start + 1 : end + 1]
        line_lengths = [len(line) + 1 for line in source.split("\n")]
        offsets = list(accumulate(line_lengths, initial=start))
        for token in _block_parser().parse(source):
            if token.level == 0 and token.map:
                first_line, end_line = token.map
                yield token, offsets[first_line], offsets[end_line]

    def _add_heading(self, start: int) -> int:
        end = self._lines.index("\n", start + 1)
        if start >= len(self.text):  # It is the probe.
            return end
        line = self._lines[start + 1 : end].strip(" \t")
        text = line.lstrip("#")
        level = len(line) - len(text)
        before_closing_hashes = text.rstrip("#")
        if before_closing_hashes.endswith((" ", "\t")):
            text = before_closing_hashes
        self.headings.append(Heading(start, min(end, len(self.text)), level, text.strip()))
        return end

    def _add_block(self, start: int, end: int, is_fence: bool) -> int:
        self.blocks.append(Block(start, min(end, len(self.text)), is_fence))
        if end >= len(self._lines) - 1:
            self.unclosed = self.blocks[-1]
        return end


def _with_plain_ends(text: str) -> str:
    """The text with `\\n` for each line ending and for a BOM, and with every offset as it was."""
    if text.startswith(_BOM):
        text = "\n" + text[1:]
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return text


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "text_join"])

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ctx_knowledge.knowledge.kinds import KINDS, LEARNING
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.markdown.escapes import escape, unescape
from ctx_knowledge.markdown.outline import Outline
from tests.support import A, B, read

LINES = [
    *("## One", "## Themes", "## Recent", "# Top", "### Small", "##", "##no", "## Closed ##", "##\tTab"),
    *("```", "````", "~~~", "```py", "``` `x`", "<!--", "-->", "<!-- x -->", "<div>", "</div>", "<pre>"),
    *("</pre>", "<?", "?>", "<![CDATA[", "]]>", "<b>", "<!X", "text", "", "", "---", "===", "[a]: b", "[a]:"),
    "- n — g → [n](learnings/n.md)",
]
PREFIXES = ["", "", "", "", "", " ", "  ", "   ", "    ", "\t", "- ", "> ", "1. "]
documents = st.lists(
    st.tuples(*map(st.sampled_from, (PREFIXES, LINES, ["\n", "\n", "\n", "\r\n", "\r"]))).map("".join), max_size=25
).map("".join)
PARSER = MarkdownIt("commonmark")


def by_full_parse(text):
    tokens = PARSER.parse(text)
    return [
        (token.map[0] + 1, int(token.tag[1]), tokens[index + 1].content)
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.markup[0] == "#"
    ]


def by_outline(text):
    outline = Outline(text)
    return [(outline.line_of(heading.start), heading.level, heading.text) for heading in outline.headings]


@settings(max_examples=1500)
@given(documents)
def test_headings_are_those_of_a_full_parse(text):
    text = "Intro\n\n" + text
    assert by_outline(text) == by_full_parse(text)


IN_LISTS = ["- a", "- a", "- - -", "-  a", "", "x", "  x", " x", "  ```", " ```", "```", "  ## In", " ## Out", "  <b>"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(IN_LISTS), max_size=8).map("\n".join))
def test_headings_in_and_after_list_items(text):
    assert by_outline(text) == by_full_parse(text)


@settings(max_examples=500)
@given(documents)
def test_a_block_is_unclosed_when_it_would_swallow_an_appended_heading(text):
    text = "Intro\n\n" + text
    swallowed = "Appended" not in [title for *_, title in by_full_parse(text + "\n\n## Appended\n")]
    assert bool(Outline(text).unclosed) == swallowed


@settings(max_examples=500)
@given(st.one_of(st.text(), documents, documents.map("\ufeff{}".format)), st.sampled_from(KINDS), st.booleans())
def test_any_text_parses_and_its_spans_join_back(text, kind, is_theme):
    spans = parse_page(text, kind, is_theme=is_theme).spans
    assert "".join(text[span.start : span.end] for span in spans) == text


@given(st.text("\\`*a[ _"))
def test_escaping_can_be_undone(text):
    assert unescape(escape(text)) == text


def test_every_commonmark_example_between_two_entries(real):
    examples = json.loads(read(real / "commonmark.json"))
    assert len(examples) > 600
    for example in examples:
        text = f"{A}\n{example['markdown']}\n{B}"
        expected = by_full_parse(text)
        assert by_outline(text) == expected, example
        entries = parse_page(text, LEARNING).entries
        assert [entry.line for entry in entries] == [line for line, level, _ in expected if level == 2]
        assert not any(re.search("[\r\n]", entry.title) for entry in entries)

import pytest

from ctx_knowledge.markdown.links import heading_anchor


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("[2026-02-01-080000] Don't drift!", "2026-02-01-080000-dont-drift"),
        ("An _emphatic_ and __bold__ word", "an-emphatic-and-bold-word"),
        ("snake_case and `_code_`", "snake_case-and-_code_"),
        ("Press <kbd>Enter</kbd>", "press-enter"),
        ("`<kbd>` is a tag", "kbd-is-a-tag"),
        ("Salt &amp; caf&eacute;", "salt--café"),
        ("Cafe\u0301 हिन्दी", "cafe\u0301-हिन्दी"),
        ("See [the chart](chart_(old).md)", "see-the-chart"),
        ("\\_Escaped\\_", "_escaped_"),
    ],
)
def test_a_headings_anchor_is_made_of_the_text_that_is_shown(heading, anchor):
    assert heading_anchor(heading) == anchor

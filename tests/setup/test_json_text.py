import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.setup.json_text import as_plain_json, comments_in, rewritten


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}\n", '{\n  "b": [\n    2\n  ]\n}\n'),
        ('{"a": 1}', '{"a": 1, "b": [2]}'),
        ('{\n\t"a": 1.0 // one\n}', '{\n\t"a": 1.0, // one\n\t"b": [\n\t\t2\n\t]\n}'),
        ('\ufeff{\r\n "a": "//",\r\n}', '\ufeff{\r\n "a": "//",\r\n "b": [\r\n  2\r\n ],\r\n}'),
        ('/* "b": 1, */ {\n  // none\n}', '/* "b": 1, */ {\n  // none\n  "b": [\n    2\n  ]\n}'),
    ],
)
def test_a_member_is_added_in_the_files_own_manner_and_taken_out_again(before, after):
    held = json.loads(as_plain_json(before))
    assert rewritten(before, {**held, "b": [2]}) == after
    assert rewritten(after, held) == before


WORDS = st.sampled_from(["a", "b", "//", "/*", '",]', "é\\"])
VALUES = st.recursive(WORDS | st.none(), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner))
GAPS = st.sampled_from(["", "", " ", "\n  ", "\r\n", ' // a "b", }\n', "/* ], */"])


def typed(value, draw):
    """A value as someone might type it, with anything that is allowed between its parts."""
    if isinstance(value, dict):
        brackets = "{}"
        members = [f"{typed(key, draw)}:{typed(item, draw)}" for key, item in value.items()]
    elif isinstance(value, list):
        brackets = "[]"
        members = [typed(item, draw) for item in value]
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    if members and draw(st.booleans()):
        members.append("")
    return draw(GAPS) + brackets[0] + ",".join(members) + draw(GAPS) + brackets[1]


@settings(max_examples=150)
@given(st.dictionaries(WORDS, VALUES), st.dictionaries(WORDS, VALUES), st.data())
def test_any_text_comes_to_hold_any_value(held, wanted, data):
    text = typed(held, data.draw)
    assert json.loads(as_plain_json(text)) == held
    assert json.loads(as_plain_json(rewritten(text, wanted))) == wanted
    assert comments_in(rewritten(text, {})) == comments_in(text)

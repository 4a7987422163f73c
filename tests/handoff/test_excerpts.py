from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.handoff.excerpts import excerpt_of
from ctx_knowledge.markdown.outline import Outline

FILLER = "Nothing much happened on that day. " * 12


def test_a_learning_gives_its_lesson_and_the_sentence_that_matched():
    content = f"## T\n\n**Context**: {FILLER}The halyards chafed.\n\n**Lesson**: Tape the\nspreaders.\n\n- Tags: rig\n"
    expected = "**Context**: …The halyards chafed.\n**Lesson**: Tape the spreaders."
    assert excerpt_of(content, {"halyard"}, 300) == (expected, True)


def test_a_long_lesson_gives_its_start_and_the_sentence_that_matched():
    content = f"## T\n\n**Lesson**: Tape the spreaders. {FILLER * 2}The halyards chafed.\n"
    text = excerpt_of(content, {"halyard"}, 500).text
    assert text.startswith("**Lesson**: Tape the spreaders.")
    assert text.endswith(" … The halyards chafed.")


def test_the_passage_that_names_the_file_comes_before_one_that_shares_words():
    content = f"## T\n\n- Drum, grease and pawl. {FILLER}\n- {FILLER}Never import gear/Winch.py twice.\n"
    assert "- …Never import gear/Winch.py twice." in excerpt_of(content, {"drum", "pawl", "winch.py"}, 230).text


def test_a_match_after_a_code_block_in_a_bullet():
    content = f"## T\n\n- Run this. {FILLER}\n  ```\n  hoist\n  ```\n  Done. The halyards chafed.\n"
    assert excerpt_of(content, {"halyard"}, 300).text == "- …The halyards chafed."


def test_a_numbered_step_keeps_its_number():
    content = f"## T\n\n- To launch:\n  1. {FILLER}\n  2. Free the halyards\n"
    assert excerpt_of(content, {"halyard"}, 300).text == "- To launch: …2. Free the halyards"


def test_a_record_gives_its_decision_and_says_under_which_heading_a_match_stood():
    content = (
        f"## T\n\n### Status\n\nAccepted\n\n### Context\n\n{FILLER}\n\n### Rejected options\n\n- Diesel\n- Steam\n\n"
        f"### Decision Drivers\n\n{FILLER}\n\n### Decision Outcome\n\nGo electric.\n"
    )
    expected = "**Rejected options**:\n- Steam\n\n**Decision Outcome**:\nGo electric."
    assert excerpt_of(content, {"steam"}, 300).text == expected


def test_a_decision_with_sections_of_its_own():
    content = f"## T\n\n### 1. Context\n\n{FILLER}\n\n### 2. Decision\n\n#### 2.1 Fuel\n\nGo electric.\n"
    assert excerpt_of(content, {"electr"}, 300).text == "**2. Decision > 2.1 Fuel**:\nGo electric."


def test_a_convention_gives_the_bullets_that_matched_with_their_lead_in():
    content = "## Deck\n\nNever:\n\n" + f"- {FILLER}\n" * 3 + "- Coil a line wet\n- 甲板で走る\n"
    assert excerpt_of(content, {"coil", "甲板"}, 300).text == "Never:\n- Coil a line wet\n- 甲板で走る"


def test_a_decision_that_only_repeats_its_title_gives_way_to_the_rationale():
    content = f"## [2026-02-01-080000] Go\n\n**Context**: {FILLER}\n\n**Decision**: Go\n\n**Rationale**: It is late.\n"
    assert excerpt_of(content, {"late"}, 300).text == "**Rationale**: It is late."


def test_that_rationale_is_given_though_other_passages_match():
    content = f"## [2026-02-01-080000] Go\n\n**Context**: Fog. {FILLER}\n\n**Rationale**: It is late. {FILLER}\n"
    assert excerpt_of(content, {"fog"}, 300).text.startswith("**Rationale**: It is late.")


def test_a_status_that_is_not_accepted_is_kept():
    content = f"## T\n\n**Status**: Rejected\n\n**Context**: {FILLER}\n\n**Decision**: Use steam.\n"
    assert excerpt_of(content, {"steam"}, 300).text == "**Status**: Rejected\n**Decision**: Use steam."


pieces = ["\n", "\n\n", "- ", "  ", "```", "~~~", "<!--", "-->", "## ", "===", "**Lesson**: ", "a b. ", "茶" * 30, ":"]


@settings(max_examples=400)
@given(body=st.lists(st.sampled_from(pieces), max_size=40).map("".join), most=st.integers(1, 400))
def test_an_excerpt_keeps_to_its_length_and_opens_nothing(body, most):
    text = excerpt_of(f"## T\n\n{body}", {"茶茶"}, most).text
    assert len(text.encode()) <= most
    assert [heading.text for heading in Outline(f"\n{text}\n\n## Next\n").headings if heading.level <= 2] == ["Next"]

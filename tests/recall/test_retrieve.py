"""What is found, in which order, and why."""

import pytest

from ctx_knowledge.recall.mentions import paths_in
from tests.support import commit, git, write

NO_GIT = "this is no git repository, so citations and history were not looked at"


def head():
    return git("rev-parse", "--short=7", "HEAD").stdout.strip()


def test_words_are_enough_without_git_and_it_says_so(memory, boat):
    retrieved = memory.retrieved("Why is the winch drum sticking?")
    [hit] = retrieved.found
    assert (hit.entry.title, hit.evidence, hit.is_clear) == ("Winch grease freezes", "inferred", True)
    assert list(map(str, hit.reasons)) == ["matches winch, drum, sticking"]
    assert hit.terms == {"winch", "drum", "stick"}
    assert retrieved.notes == [NO_GIT]


@pytest.mark.parametrize(
    "text", ["Translate the brochure", "yes", "?!", "Paint the week planner in the harbour office"]
)
def test_nothing_passes_the_floor_by_chance(memory, boat, text):
    assert memory.titles(text) == []


def test_one_shared_word_is_found_but_is_not_clear(memory, boat):
    assert (memory.titles("compass"), memory.clear("compass")) == (["The radio deflects the compass"], [])


@pytest.mark.parametrize(("word", "clear"), [("bilge", ["Bilge pump clogs"]), ("impeller", [])])
def test_two_shared_words_in_a_longer_question_are_clear_only_with_one_from_the_title(memory, boat, word, clear):
    text = f"Order a spare {word} strainer from the chandlery"
    assert (memory.titles(text), memory.clear(text)) == (["Bilge pump clogs"], clear)


def test_the_halves_of_one_word_are_not_two_shared_words(memory, boat):
    boat("## macOS sleeps\n\nKeep macOS awake.\n")
    assert (memory.titles("Build on macOS"), memory.clear("Build on macOS")) == (["macOS sleeps"], [])


def test_a_plain_file_name_in_a_question_is_a_word(memory, boat):
    boat("## No utils\n\nName a file for its job.\n")
    assert (memory.titles("Split utils.go"), memory.titles("Split utils/k.go")) == (["No utils"], [])


def test_a_number_is_a_word(memory, boat):
    boat("## Gateway one\n\nIt answers 429 at dawn.\n", "## Gateway two\n\nIt answers 503 at dawn.\n")
    assert memory.titles("503") == ["Gateway two"]


def test_being_new_and_popular_orders_entries_and_lifts_none_over_the_floor(memory, repo, boat):
    boat("## [2026-01-02-080000] Sail one\n\nReef early.\n", "## [2026-01-01-080000] Sail two\n\nReef early.\n")
    assert memory.titles("reef early") == ["Sail one", "Sail two"]
    for _ in range(3):
        commit(f"Tidy\n\nCtx: {memory.id('Sail two')}, {memory.id('Flares')}")
    assert memory.titles("reef early") == ["Sail two", "Sail one"]
    assert memory.titles("Translate the brochure") == []


def test_a_declared_anchor_outranks_the_best_words(memory, boat):
    boat("## Ask the bosun\n\nAlways.\n\n- Surface: `gear/`\n", "## Log it\n\nAlways.\n\n- Tags: deck\n")
    write("gear/winch.py", "")
    assert memory.reasons("Winch grease freezes", paths=["gear/winch.py"], tags=["Deck"]) == [
        ("Ask the bosun", "surface: gear"),
        ("Log it", "tags: deck"),
        ("Winch grease freezes", "matches grease, freezes, winch", "the path has winch"),
    ]


def test_a_file_that_the_text_names_brings_the_entries_anchored_to_it(memory, boat):
    write("src/k.py", "")
    boat("## Anchored\n\nNothing alike.\n\n- Surface: `src/k.py`\n")
    assert memory.reasons("The winch drum sticks in src/k.py")[0] == ("Anchored", "surface: src/k.py")
    assert memory.titles("Tidy src/k.py", infer=False) == []


def test_without_inference_only_anchors_and_backticks_count(memory, boat):
    boat("## Quoted\n\nSee `gear/winch.py`.\n", "## Bare\n\nSee gear/winch.py.\n")
    write("gear/winch.py", "")
    assert memory.reasons(paths=["gear/winch.py"], infer=False) == [("Quoted", "mention: gear/winch.py")]


@pytest.mark.parametrize(
    "written", ["deck/gear/x1.py", "./deck/gear/x1.py:12", "(gear/x1.py)", "x1.py.", "[it](../deck/gear/x1.py)"]
)
def test_a_path_is_mentioned_without_backticks(memory, repo, boat, written):
    boat(f"## Target\n\nSee {written}\n")
    write("deck/gear/x1.py", "")
    commit()
    [hit] = memory.retrieved(paths=["deck/gear/x1.py"]).found
    assert (hit.entry.title, hit.evidence, hit.is_clear) == ("Target", "observed", True)


def test_a_name_that_two_files_have_is_a_mention_of_neither(memory, repo, boat):
    write("fore/main.py", "")
    write("aft/main.py", "")
    commit()
    boat("## Target\n\nSee main.py.\n")
    assert memory.titles(paths=["aft/main.py"]) == []


def test_a_long_record_that_lists_many_paths_is_not_clearly_about_one(memory, boat):
    paths = ", ".join(f"hold/k{number}.py" for number in range(9))
    boat(f"## Short\n\n{paths}\n", f"## Long\n\n{paths}\n\n{'And so on. ' * 400}\n")
    assert sorted(memory.titles(paths=["hold/k1.py"])) == ["Long", "Short"]
    assert memory.clear(paths=["hold/k1.py"]) == ["Short"]


def test_a_list_of_paths_is_not_clearly_about_a_file_that_many_entries_mention(memory, boat):
    paths = ", ".join(f"hold/k{number}.py" for number in range(9))
    boat("## Single\n\nMind hold/k1.py.\n", *(f"## List {letter}\n\n{paths}\n" for letter in "ABCDE"))
    assert memory.clear(paths=["hold/k1.py"]) == ["Single"]
    assert len(memory.clear(paths=["hold/k2.py"])) == 5


def test_a_sentence_of_plain_words_matches_nothing_but_a_name_made_of_them_does(memory, boat):
    boat("## Go get needs a proxy\n\nTake a look at the mirror first.\n")
    assert memory.titles("Can you take a look and tell me what you think?") == []
    assert memory.titles("go get") == ["Go get needs a proxy"]


def test_asking_only_for_what_is_clear(memory, boat):
    boat("## Anchored\n\nNothing alike.\n\n- Tags: deck\n")
    question = {"text": "Why is the winch drum sticking? Or the compass?", "tags": ["deck"]}
    assert len(memory.titles(**question)) == 3
    assert (
        memory.titles(**question, only_clear=True) == memory.clear(**question) == ["Anchored", "Winch grease freezes"]
    )


def test_sharing_a_folder_or_an_extension_with_a_mention_is_no_reason(memory, boat):
    boat("## Target\n\nSee src/k1.py and gear/k2.py.\n")
    assert (memory.titles(paths=["gear/m.py"]), memory.titles("Tidy src/other.py")) == ([], [])
    assert memory.titles(paths=["winch/m.py"]) == ["Winch grease freezes"]


def test_what_looks_like_a_path():
    text = r"See a/b.go:3, lib\_x/c.py, win\d.cs, the Makefile, .env and https://example.org/e/f.html, e.g. v1.2."
    assert paths_in(text) == ["a/b.go", "lib_x/c.py", "win/d.cs", "Makefile", ".env"]


def test_a_file_is_compared_by_its_contents_and_not_by_its_licence_or_keywords(memory, boat):
    boat(
        "## Copyright lines\n\nThe licensed header of Harbour Works.\n", "## Style\n\nReturn self, never import none.\n"
    )
    licence = "# Copyright Harbour Works, licensed under this header\n\n"
    write(
        "src/k.py",
        f"{licence}import os\n\ndef clear(self):\n    self.impeller.stop(strainer, bilge)\n    return None\n",
    )
    assert memory.reasons(paths=["src/k.py"]) == [("Bilge pump clogs", "the file has bilge, impeller, strainer")]
    write("src/k.py", b"\0impeller strainer bilge")
    assert memory.titles(paths=["src/k.py"]) == []


def test_a_file_that_the_text_names_is_asked_about_too(memory, boat):
    write("src/k.py", f"# {memory.id('Flares')}\n")
    assert memory.reasons("Tidy src/k.py please") == [("Flares expire", "cited in src/k.py")]


def test_an_entry_is_tied_to_the_files_that_it_was_committed_with(ctx, memory, repo, boat):
    commit()
    boat("## [2026-03-01-080000] Never at low tide\n\nIt grounds.\n")
    write("src/k.py", "")
    commit()
    expected = [("Never at low tide", f"committed with src/k.py in {head()}")]
    assert memory.reasons(paths=["src/k.py"]) == expected
    ctx.fold({"assignments": [{"theme": "Tides", "gist": "Tides", "entries": ["Never at low tide"]}]})
    write("src/m.py", "")
    commit("A fold moves an entry and does not write it")
    assert (memory.reasons(paths=["src/k.py"]), memory.reasons(paths=["src/m.py"])) == (expected, [])


def test_stale_and_superseded_entries_are_not_found(ctx, memory, boat):
    ctx("stale", "Winch grease freezes", "--reason", "New grease")
    ctx("supersede", "Bilge pump clogs", "--by", "Flares expire")
    assert memory.titles("winch grease and the bilge pump strainer") == []


def test_an_entry_whose_surfaces_are_all_gone_is_not_found_by_its_words(memory, boat):
    boat("## Old mast\n\nVarnish the spar.\n\n- Surface: `mast.py`\n")
    assert memory.titles("varnish the spar") == []
    write("mast.py", "")
    assert memory.titles("varnish the spar") == ["Old mast"]


@pytest.mark.parametrize("deadline", [None, 60])
@pytest.mark.parametrize("new", ["gear/spar.py", "rig/mast.py"])
def test_a_surface_follows_a_rename(memory, repo, boat, new, deadline):
    boat("## Old mast\n\nVarnish it.\n\n- Surface: `gear/mast.py`\n")
    write(new, write("gear/mast.py", "height = 12\n").read_text()).unlink()
    commit()
    git("mv", "gear/mast.py", new)
    commit()
    [hit] = memory.retrieved(paths=[new], deadline=deadline).found
    assert (hit.anchors, hit.warnings) == ({"surface": ["gear/mast.py"]}, [f"gear/mast.py is now {new}"])


def test_a_limit_says_what_it_left_out(memory, boat):
    boat(*(f"## Knot {letter}\n\nTie it.\n\n- Tags: rope\n" for letter in "xyz"))
    retrieved = memory.retrieved(tags=["rope"], limit=2)
    assert ([hit.entry.title for hit in retrieved.found], retrieved.omitted) == (["Knot x", "Knot y"], 1)


def test_too_many_paths_are_said_to_be(memory, boat):
    notes = memory.retrieved(paths=[f"k{number}.py" for number in range(31)]).notes
    assert notes == ["only the first 30 of 31 paths were compared with the entries", NO_GIT]

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.markdown.test_outline import documents
from tests.support import CTX, A, B, C, commit, contents, files_in, page, plan, read, tree_of, where, write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


@pytest.fixture
def root(root):
    return write(root, page(A, B))


@pytest.fixture
def refuses(ctx, root):
    return lambda *assignments: ctx.refuses("disclosure", "apply", root, stdin={"assignments": assignments})


def theme(name="Deck", entries=("Anchor",), **more):
    return {"theme": name, "gist": "Ropes", "entries": entries, **more}


def test_a_plan_of_the_go_ctx(ctx, root):
    entry = {"timestamp": "2026-02-01-080000", "title": "Anchor"}
    given_plan = {"kind": "learning", "assignments": [theme(slug="deck", entries=[entry])]}
    assert ctx.fold(given_plan).out == "Moved 1 entry into 1 theme: deck\n"
    assert read(root) == page(B, "## Themes\n\n- Deck — Ropes → [Deck](learnings/deck.md)\n")
    assert read(root.parent / "learnings/deck.md") == f"# Deck\n\n{A}\n"


def test_a_dry_run_an_empty_plan_and_a_repeat_change_nothing(ctx, root, here):
    before = files_in(here)
    assert "Would move 1" in ctx.fold(plan(deck=["Anchor"]), "--dry-run").out
    ctx.fold({})
    assert files_in(here) == before
    ctx.fold(plan(deck=["Anchor"]))
    before = files_in(here)
    assert ctx.json("disclosure", "apply", root, stdin=plan(deck=["Anchor"]))["moved"] == 0
    assert files_in(here) == before


@pytest.mark.parametrize("slug", ["../LEARNINGS", "../../x", "a/b", "a\\b", "", "CON", "nul.txt", ".git", "x."])
def test_a_bad_slug(refuses, slug):
    assert "the slug" in refuses(theme(slug=slug))


def test_slugs_that_differ_in_case(refuses):
    assert "macOS and Windows" in refuses(theme(slug="deck"), theme("Hull", ["Bilge"], slug="Deck"))


@posix
@pytest.mark.parametrize("link", ["learnings", "learnings/deck.md"])
def test_a_symlink_that_leaves_the_folder(refuses, root, here, link):
    outside = write(here / "outside/deck.md", "# Deck\n")
    (root.parent / link).parent.mkdir(exist_ok=True)
    (root.parent / link).symlink_to(outside if link.endswith(".md") else outside.parent)
    assert "link" in refuses(theme())


def test_a_theme_link_that_leaves_the_folder(refuses, root):
    write(root, page(A, "## Themes\n\n- Deck — Ropes → [Deck](../deck.md)\n"))
    assert "link-escapes" in refuses(theme())


def test_names_in_any_script_give_distinct_slugs(ctx, root):
    names = ["日本語", "Größe", "C++", "C#"]
    write(root, page(*(A.replace("Anchor", f"N{n}") for n in range(4))))
    moved = ctx.json("disclosure", "apply", root, stdin=plan(**{name: [f"N{n}"] for n, name in enumerate(names)}))
    assert moved["themes"] == ["日本語", "grosse", "c-plus-plus", "c-sharp"]
    assert [found["name"] for found in ctx.json("disclosure", "inspect", root)["themes"]] == names


@pytest.mark.parametrize("gist", ["a — b", "a → b", "[a](b.md) [c]", "a `tick", "<!-- x", "a\\*b", "ends →"])
def test_a_gist_round_trips(ctx, root, gist):
    ctx.fold({"assignments": [theme("# [x] - y", gist=gist)]})
    [found] = ctx.json("disclosure", "inspect", root)["themes"]
    assert (found["name"], found["gist"]) == ("# [x] - y", gist)


@pytest.mark.parametrize(
    ("assignments", "cause"),
    [
        ([theme(gist="a\nb")], "line break"),
        ([theme("a — b")], "would end it"),
        ([theme(), theme("Hull")], "listed twice"),
        ([theme(entries=["Nowhere"])], "no entry is called"),
        ([theme(entries=[{"timestamp": "2026-01-01", "title": "Anchor"}])], "no entry is called"),
        ([theme(entires=[])], "`entires` is not a key"),
    ],
)
def test_a_bad_plan(refuses, assignments, cause):
    assert cause in refuses(*assignments)


def test_an_existing_name_with_a_new_slug(ctx, refuses):
    ctx.fold({"assignments": [theme()]})
    assert 'already has the slug "deck"' in refuses(theme(entries=["Bilge"], slug="other"))


def test_a_last_entry_without_a_newline_moved_ahead_of_another(ctx, root):
    write(root, page(A, B).rstrip())
    ctx.fold(plan(deck=["Bilge", "Anchor"]))
    assert where(root) == [("Anchor", "deck"), ("Bilge", "deck")]


def test_an_entry_added_since_the_plan_survives(ctx, root):
    ctx("digest", root, "--out", "plan.yaml")
    write(root, page(C, A, B))
    ctx("disclosure", "apply", root, "--plan", "plan.yaml")
    assert [entry.content for entry in tree_of(root).page.entries] == [C.strip()]


@posix
def test_a_file_where_the_folder_belongs(refuses, root):
    write(root.parent / "learnings", "plain")
    assert "where the theme folder belongs" in refuses(theme())


@posix
def test_a_write_that_the_disk_cuts_short(root, here):
    import resource

    write(root, page(A, B + "x" * 9000))
    write("plan.yaml", "assignments: [{theme: a, entries: [Anchor]}, {theme: b, entries: [Bilge]}]")
    before = files_in(here)
    done = subprocess.run(
        [*CTX, "disclosure", "apply", root, "--plan", "plan.yaml"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert files_in(here) == before
    assert not list(here.rglob("*.tmp"))


def test_a_theme_folder_that_git_ignores(refuses, repo):
    write(".gitignore", "learnings/\n")
    commit()
    assert "ignored-by-git" in refuses(theme())


@pytest.mark.parametrize("body", ["[x](notes.md)", "![x](notes.md)", "[x][ref]"])
def test_a_link_moves_verbatim_with_a_warning(ctx, root, body):
    write(root.parent / "notes.md", "")
    write(root, page(f"{A}\n{body}\n", B + "\n[ref]: https://example.invalid\n"))
    assert "Anchor" in ctx.fold(plan(deck=["Anchor"])).err
    assert f"\n{body}\n" in read(root.parent / "learnings/deck.md")


def test_white_space_in_code_is_kept(ctx, root):
    entry = f"{A}\n```\n\n\n\ntrailing  \n\t\n```\n"
    write(root, page(entry))
    ctx.fold(plan(deck=["Anchor"]))
    assert read(root.parent / "learnings/deck.md").endswith(entry)


@posix
def test_a_root_keeps_its_symlink_and_its_mode(ctx, root, here):
    target = write(here / "docs/LEARNINGS.md", read(root))
    target.chmod(0o600)
    root.unlink()
    root.symlink_to(target)
    ctx.fold(plan(deck=["Anchor"]))
    assert root.is_symlink()
    assert {path.stat().st_mode & 0o777 for path in (target, here / "docs/learnings/deck.md")} == {0o600}


@pytest.mark.parametrize("listed", [True, False])
def test_a_half_done_move_is_finished_into_the_theme_that_has_the_copy(ctx, root, listed):
    write(root.parent / "learnings/hull.md", f"# Hull\n\n{A}")
    if listed:
        write(root, page(A, B, "## Themes\n\n- Hull — Planks → [Hull](learnings/hull.md)\n"))
    ctx.fold(plan(deck=["Anchor", "Bilge"]))
    assert where(root) == [("Anchor", "hull"), ("Bilge", "deck")]
    assert ctx.codes() == []


@settings(max_examples=150)
@given(bodies=st.lists(documents, min_size=1, max_size=4), data=st.data())
def test_random_plans_conserve_every_entry_or_are_refused(ctx, root, here, bodies, data):
    shutil.rmtree(root.parent / "learnings", ignore_errors=True)
    quiet = data.draw(st.booleans())
    bodies = [f"`````\n{body}`````\n" if quiet else body for body in bodies]
    write(root, page(*(f"## [2026-01-01] N{n}\n\n{body}" for n, body in enumerate(bodies))))
    original = contents(root)
    for _ in range(2):
        assigned = {}
        for entry in tree_of(root).page.staging:
            assigned.setdefault(data.draw(st.sampled_from(["a", "b", "stay"])), []).append(entry.id)
        assigned.pop("stay", None)
        before = files_in(here)
        if ctx.fold(plan(**assigned), status=0 if quiet else None).status:
            assert files_in(here) == before
        else:
            assert not {entry.id for entry in tree_of(root).page.staging} & set().union(*assigned.values())
        assert contents(root) == original

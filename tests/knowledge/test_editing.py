import sys

import pytest

from ctx_knowledge.knowledge.editing import edit_pages
from ctx_knowledge.markdown.splice import Edit
from ctx_knowledge.project.errors import CtxError
from tests.support import PARTS, A, B, at_terminal, page, read, titles, tree_of, write


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_what_is_named_changes(ctx, root, ending):
    write(root, page(A).replace("\n", ending))
    id = ctx.json("learning", "add", "First", *PARTS, "--branch", "main")["id"]
    before = read(root)
    ctx("edit", id[:6], "--lesson", "It holds")
    assert read(root) == before.replace("It drags", "It holds")
    assert ctx.json("edit", "First", "--title", "Second")["id"] == id
    expected = before.replace("It drags", "It holds").replace("First", "Second")
    assert read(root) == expected.replace("- Branch: main", f"- Branch: main{ending}- Id: {id}")


def test_text_on_stdin_is_a_body_or_a_whole_entry(ctx, root):
    write(root, page(A, B))
    id = tree_of(root).entries[0].id
    ctx("edit", id, stdin="New body\n## Themes\n")
    assert tree_of(root).entries[0].body == "New body\n\\## Themes"
    ctx("edit", id, stdin="## Whole\n\nNew.\n")
    assert read(root) == page(f"## Whole\n\nNew.\n\n- Id: {id}\n", B)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(B, "already at"), (A + "\n## Two\n", "exactly one entry"), (A + "```", "unclosed"), ("", "no new text")],
)
def test_a_bad_edit(ctx, root, text, cause):
    write(root, page(A, B))
    assert cause in ctx.refuses("edit", "Anchor", stdin=text)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_editor(root, monkeypatch):
    write(root, page(A, B))
    monkeypatch.setenv("VISUAL", "perl -pi -e s/Anchor/Kedge/")
    assert at_terminal(["edit", "Anchor"], "").returncode == 0
    assert titles(root) == ["Kedge", "Bilge"]


@pytest.mark.parametrize("marker", ["", "- "])
@pytest.mark.parametrize("after", ["\nSee the report.\n", "```\ncode\n```\n", "~~Superseded~~\n", "- **Why**: x\n"])
def test_a_part_is_one_paragraph(ctx, root, marker, after):
    write(root, page(f"{A}\n{marker}**Lesson**: Old\n  and wrapped\n{after}"))
    ctx("edit", "Anchor", "-l", "New")
    assert read(root) == page(f"{A}\n{marker}**Lesson**: New\n{after}")


class TestTheOneWayToEdit:
    @staticmethod
    def append(path, text, *, read_back=str, dry_run=False, **options):
        def work(editor):
            opened = editor.open(path, **options)
            end = len(opened.text)
            return editor.save(opened, [Edit(end, end, text)], read_back)

        return edit_pages(path, work, dry_run=dry_run)

    def test_a_missing_page_starts_from_its_template_once_there_is_something_to_write(self, here):
        path = here / "new/NOTES.md"
        assert self.append(path, "One\n", template="# Notes\n", dry_run=True) == "# Notes\nOne\n"
        assert list(here.iterdir()) == []
        self.append(path, "", template="# Notes\n")
        assert not path.exists()
        self.append(path, "One\n", template="# Notes\n")
        assert read(path) == "# Notes\nOne\n"

    @pytest.mark.parametrize(
        ("old", "new", "options", "code", "line"),
        [
            ("<<<<<<< ours\n", "Text\n", {"allow_open_block": True}, "conflict-marker", 10),
            ("```\n", "Text\n", {}, "unclosed-block", 10),
            ("```\n", "Text\n", {"allow_open_block": True}, "unclosed-block", 10),
            ("", "\n<!-- open\n", {}, "unclosed-block", 11),
            ("", "<<<<<<< ours\n", {}, "conflict-marker", 10),
        ],
    )
    def test_damage_is_refused_at_its_line(self, root, old, new, options, code, line):
        write(root, page(A, B) + old)
        with pytest.raises(CtxError, match=code) as refusal:
            self.append(root, new, **options)
        assert refusal.value.line == line
        assert read(root) == page(A, B) + old

    def test_a_failed_read_back_undoes_the_whole_transaction(self, root):
        def refuse(text):
            raise CtxError("it reads wrongly", "try again")

        def work(editor):
            self.append(root, A)
            self.append(root, B, read_back=refuse)

        with pytest.raises(CtxError, match="reads wrongly"):
            edit_pages(root, work)
        assert read(root) == page()


@pytest.mark.parametrize(
    "command", [["learning", "add", "New", *PARTS], ["convention", "add", "New"], ["anchor", "Anchor"]]
)
def test_a_refusal_leaves_no_id_in_the_task_that_was_named(ctx, root, command):
    write(root.parent / "TASKS.md", "# Tasks\n\n- [ ] Scrape the hull\n")
    for name in ("LEARNINGS.md", "CONVENTIONS.md"):
        write(root.parent / name, page(A if name == "LEARNINGS.md" else B) + "<<<<<<< ours\n")
    assert "conflict-marker" in ctx.refuses(*command, "--from", "Scrape the hull")


def test_a_dry_run_of_supersede_refuses_what_the_real_one_would(ctx, root):
    write(root, page(A, B))
    assert ctx("supersede", "Anchor", "--by", "Bilge", "--dry-run").out.startswith("✓ Would supersede")
    assert read(root) == page(A, B)
    write(root, page(A, B) + "<<<<<<< ours\n")
    assert "conflict-marker" in ctx.refuses("supersede", "Anchor", "--by", "Bilge", "--dry-run")

"""Several files changed as one, and several files read as one."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import list_folder, read_if_present, read_together
from ctx_knowledge.project.whole_files import replace_file
from ctx_knowledge.project.writer import exclusively
from tests.support import files_in, read, write


def append(path, text, then=lambda: None, **options):
    def work(writer):
        before = read_if_present(path)
        writer.write(path, before, (before or "") + text)
        then()

    exclusively(path, work, **options)


def refuse():
    raise CtxError("no", "leave it")


def test_a_refusal_undoes_the_writes_of_inner_calls_too(here):
    one, two = write(here / "one", "1"), here / "two"
    with pytest.raises(CtxError):
        append(one, "a", then=lambda: (append(two, "b"), refuse()))
    assert files_in(here) == {one: b"1"}


def test_an_inner_refusal_that_is_caught_undoes_only_its_own_writes(here):
    def inner():
        with pytest.raises(CtxError):
            append(here / "two", "b", then=refuse)

    append(here / "one", "a", then=inner)
    assert files_in(here) == {here / "one": b"a"}


def test_a_dry_run_writes_nothing_even_in_an_inner_call(here):
    append(here / "one", "a", then=lambda: append(here / "two", "b"), dry_run=True)
    assert list(here.iterdir()) == []


def test_writers_that_want_two_locks_in_opposite_orders_both_finish(here):
    both_hold_one = threading.Barrier(2)

    def cross(first, second, text):
        waits = [both_hold_one.wait]

        def inner():
            if waits:
                waits.pop()()
            append(here / second, text)

        append(here / first, text, then=inner)

    with ThreadPoolExecutor() as pool:
        list(pool.map(cross, ("one", "two"), ("two", "one"), "ab"))
    assert sorted(read("one")) == sorted(read("two")) == ["a", "b"]


def test_a_reader_that_a_move_overtakes_reads_again(here):
    source = write(here / "pages/b", "entry")
    moves = [lambda: (write(here / "pages/a", "entry"), write(source, ""))]

    def read_all():
        names = [item.name for item in list_folder(here / "pages")]
        if moves:
            moves.pop()()
        return [read_if_present(here / "pages" / name) for name in names]

    assert read_together(read_all) == ["entry", ""]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")
def test_an_output_keeps_its_mode_and_the_link_to_it(here):
    real = write(here / "real", "old")
    real.chmod(0o600)
    (here / "link").symlink_to(real)
    replace_file(here / "link", "new")
    assert (read(real), real.stat().st_mode & 0o777) == ("new", 0o600)
    assert sorted(path.name for path in here.iterdir()) == ["link", "real"]

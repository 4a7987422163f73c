"""What other systems do differently. They cannot run here, so each is tested where ctx meets the system."""

import errno
import os
import stat
import subprocess
import sys
from unittest import mock

import pytest

from ctx_knowledge.project import system
from ctx_knowledge.project.stamps import stamp_of
from tests.support import CTX, PARTS, A, page, titles, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stands in for the other systems")
ADD = ("learning", "add", "New", *PARTS)


def failing_with(number):
    return mock.Mock(side_effect=OSError(number, os.strerror(number)))


def test_macos_flushes_the_drive_for_the_file_and_its_folder(ctx, root, monkeypatch):
    flushed = []
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", lambda file, asked: flushed.append((stat.S_IFMT(os.fstat(file).st_mode), asked)))
    ctx(*ADD)
    assert flushed == [(stat.S_IFREG, 51), (stat.S_IFDIR, 51)]


def test_macos_falls_back_on_a_disk_without_that_flush_but_not_on_a_failure(ctx, root, monkeypatch):
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", failing_with(errno.EIO))
    assert "Input/output error" in ctx.refuses(*ADD)
    monkeypatch.setattr("fcntl.fcntl", failing_with(errno.ENOTSUP))
    with mock.patch("os.fsync") as fsync:
        ctx(*ADD)
    assert (fsync.call_count, titles(root)) == (2, ["New"])


def test_a_file_system_that_cannot_flush_a_folder(ctx, root, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("os.fsync", fsync)
    ctx(*ADD)
    assert titles(root) == ["New"]


def test_windows_sees_an_edit_that_keeps_the_size_and_the_times(root, monkeypatch):
    os.utime(write(root, "one"), (1e9, 1e9))
    monkeypatch.setattr(system, "WINDOWS", True)
    with mock.patch("os.stat", return_value=root.stat()):
        before = stamp_of(root)
        root.write_text("two")
        assert "" != before != stamp_of(root)


def test_windows_takes_only_a_console_for_a_terminal(monkeypatch):
    nul = mock.Mock(closed=False, isatty=lambda: True)
    assert system.is_terminal(nul)
    monkeypatch.setattr(system, "WINDOWS", True)
    assert not system.is_terminal(nul)
    monkeypatch.setattr(system, "_is_console", lambda descriptor: True)
    assert system.is_terminal(nul)


@pytest.mark.parametrize(
    ("argument", "elsewhere", "on_windows"),
    [("src/a.py", "src/a.py", "src/a.py"), ("my file", "'my file'", '"my file"'), ("HEAD^", "'HEAD^'", '"HEAD^"')],
)
def test_a_remedy_can_be_pasted(monkeypatch, argument, elsewhere, on_windows):
    assert system.quoted(argument) == elsewhere
    monkeypatch.setattr(system, "WINDOWS", True)
    assert system.quoted(argument) == on_windows


@pytest.mark.parametrize(
    ("redirection", "status", "err"),
    [
        (">&-", 0, ""),
        (">&- 2>&- <&-", 0, ""),
        (">/dev/full 2>/dev/full", 1, ""),
        (">/dev/full", 1, "ctx: cannot print the result: No space left on device; any change to files has been made\n"),
    ],
)
def test_output_that_has_nowhere_to_go(root, redirection, status, err):
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *CTX, *ADD], capture_output=True, text=True)
    assert (done.returncode, done.stderr, titles(root)) == (status, err, ["New"])


def test_a_reader_that_stops_reading(root):
    write(root, page(*(A.replace("Anchor", f"Anchor {number}") for number in range(5000))))
    command = ["sh", "-c", '"$@" | head -1', "sh", *CTX, "index", root]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[2026-02-01-080000] Anchor 0\n", "")


def test_a_pipe_where_a_page_should_be_does_not_hang(ctx, root):
    root.unlink()
    os.mkfifo(root)
    assert "a pipe or a device" in ctx("list", status=None).err


def test_a_fault_of_ours_is_one_line(root, monkeypatch, capsys):
    from ctx_knowledge.cli.app import run

    monkeypatch.setattr("ctx_knowledge.project.locate.load_settings", mock.Mock(side_effect=KeyError("x")))
    assert run(["list"]) == 1
    advice = "run it with CTX_DEBUG=1, and report what that prints"
    assert capsys.readouterr().err == f"ctx: ctx itself failed (KeyError: 'x'); {advice}\n"

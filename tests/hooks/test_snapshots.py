import os

from ctx_knowledge.handoff.conversation import snapshots
from ctx_knowledge.project.locate import find_project


def test_a_file_that_could_not_be_read_once_is_in_the_next_snapshot(root, monkeypatch):
    for path in root.parent.iterdir():
        os.utime(path, (1e9, 1e9))
    with monkeypatch.context() as failing:
        failing.setattr(snapshots, "checksum_of", lambda path: "")
        assert snapshots.snapshot_of(find_project()).versions == {}
    assert str(root.resolve()) in snapshots.snapshot_of(find_project()).versions

"""Real processes that add while others empty the inbox."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.inbox.crew import entry_texts, inbox, learn, listed, work
from tests.support import CTX, PARTS

WRITERS = 4


def run(line):
    done = subprocess.run([*CTX, *line, "--json"], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_every_add_is_there_once_and_no_reader_misses_an_entry(ctx, context):
    learn(ctx, "Fog")
    lines = []
    for number in range(WRITERS):
        lines.append(["learning", "add", f"Reef {number}", *PARTS])
        lines.append(["convention", "add", f"Knot {number}.", "-s", "Knots"])
        lines.append(["task", "add", f"Polish {number}"])
        lines.append(["collect"] if number % 2 else ["digest", "--apply", "--yes"])
        lines.append(["list", "--limit", "0"])
    with ThreadPoolExecutor(len(lines)) as pool:
        replies = list(pool.map(run, lines))

    for reply in replies[4::5]:
        assert [entry["title"] for entry in reply["results"]].count("Fog") == 1
    ctx("collect")
    titles = [entry["title"] for entry in listed(ctx)]
    for number in range(WRITERS):
        assert titles.count(f"Reef {number}") == 1
        assert str(entry_texts(ctx)).count(f"Knot {number}.") == 1
        assert [title for _, _, title in work(ctx)].count(f"Polish {number}") == 1
    assert (inbox(), ctx.codes("--against", "HEAD")) == ([], [])

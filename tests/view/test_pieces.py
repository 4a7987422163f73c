"""A large page is made a piece at a time, and every piece gets the same care."""

import json
import random

import pytest

from benchmarks.corpus import learnings
from ctx_knowledge.operations.viewing.pieces import json_in_pieces
from tests.support import page, read, write


def random_data(rng, depth):
    size = rng.choice([0, 1, 3, 50, 51])
    text = "".join(rng.choices('a"\\,]}\n→', k=size))
    if depth == 0:
        return rng.choice([text, None, True, 1.5])
    if rng.random() < 0.5:
        return [random_data(rng, depth - 1) for _ in range(size)]
    return {f"{text}{number}": random_data(rng, depth - 1) for number in range(size)}


@pytest.mark.parametrize("seed", range(10))
def test_the_pieces_join_up_to_the_data(seed):
    data = {"first": random_data(random.Random(seed), 3), "long": ["x" * 1000] * 100}
    pieces = list(json_in_pieces(data))
    assert len(pieces) > 1
    assert json.loads("".join(pieces)) == data


def test_every_entry_of_a_large_page_is_masked_and_stays_text(ctx, root):
    token = "ghp" + "_k7Qm2Zx9Lp4Vb8Nc3Rt6Wy1Hs5Df0Gj2Ka7E"
    entries = [entry.replace("**Lesson**:", f"**Lesson**: {token} </script>") for entry in learnings(160)]
    write(root, page(*entries))
    html = read(ctx.json("view")["path"])
    assert token not in html
    assert html.count("**Lesson**: [secret] \\u003c/script>") == 160

from itertools import combinations
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.work.board import Board
from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.fragility import brittle_or_cut_off, fragility_of
from ctx_knowledge.work.paths import cone_of
from ctx_knowledge.work.schedule import schedule_of
from tests.support import write


@st.composite
def graphs(draw):
    """Node 0 is the goal. Edges run upwards, and the file lists the nodes in any order."""
    size = draw(st.integers(2, 8))
    edges = {pair for pair in combinations(range(size), 2) if draw(st.integers(0, 9)) < 4}
    return draw(st.permutations(range(size))), edges, draw(st.integers(1, size - 1))


def board_of(order, edges):
    ids = {node: f"{'W' if node else 'G'}-{node}" for node in order}
    text = "".join(
        f"- [ ] {node} #id:{ids[node]}\n  - Goal: G-0\n"
        + "".join(f"  - After: {ids[a]}\n" for a, b in edges if b == node)
        for node in order
    )
    board = Board(parse_checklist(text, Path()))
    return board, {int(item.title): item for item in board.items}


def nodes(items):
    return [int(item.title) for item in items]


def all_paths(edges, start, end):
    if start == end:
        return [(end,)]
    return [(start, *rest) for a, b in edges if a == start for rest in all_paths(edges, b, end)]


@settings(max_examples=300)
@given(graphs(), st.integers(0, 4), st.integers(0, 5))
def test_cones_against_brute_force(graph, depth, most):
    order, edges, seed = graph
    board, items = board_of(order, edges)
    behind = {n: min(map(len, paths)) - 1 for n in order if n != seed and (paths := all_paths(edges, n, seed))}
    ahead = {n: min(map(len, paths)) - 1 for n in order if n != seed and (paths := all_paths(edges, seed, n))}
    near, forward = (sorted((n for n in hops if hops[n] <= depth), key=hops.get)[:most] for hops in (behind, ahead))
    picked = []
    while len(picked) < len(behind):
        picked.append(next(n for n in behind if n not in picked and all(a in picked for a, b in edges if b == n)))
    cone = cone_of(board, items[seed], depth, most)
    assert (nodes(cone.backward), nodes(cone.forward)) == ([n for n in picked if n in near], forward)
    assert cone.truncated == (len(near) + len(forward) < len(behind) + len(ahead))


@settings(max_examples=400)
@given(graphs())
def test_fragility_against_brute_force(graph):
    order, edges, seed = graph
    board, items = board_of(order, edges)
    middles = [set(path[1:-1]) for path in all_paths(edges, 0, seed)]

    def most_disjoint(paths):
        return max(
            (1 + most_disjoint([q for q in paths[n + 1 :] if not p & q]) for n, p in enumerate(paths)), default=0
        )

    found = fragility_of(board, items[0], items[seed])
    assert found.paths == most_disjoint(middles)
    if (0, seed) in edges:
        assert found.cut == found.single_points == []
    elif middles:
        assert len(found.cut) == found.paths
        assert all(middle & set(nodes(found.cut)) for middle in middles)
        assert set(nodes(found.single_points)) == set.intersection(*middles)
    assert dict(brittle_or_cut_off(board, items[0])).get(items[seed], 2) == min(found.paths, 2)


@given(graphs())
def test_the_critical_path_is_a_longest_chain(graph):
    order, edges, _ = graph
    paths = [path for a in order for b in order if a and b for path in all_paths(edges, a, b)]
    schedule = schedule_of(board_of(order, edges)[0])
    assert tuple(nodes(schedule.critical_path)) in paths
    assert len(schedule.critical_path) == max(map(len, paths))
    assert schedule.ready[0] is schedule.critical_path[0]


def test_a_chain_of_five_thousand(ctx, root):
    lines = (
        f"- [ ] Step #id:W-{n}\n  - Goal: G-0\n  - After: {'W' if n > 1 else 'G'}-{n - 1}\n" for n in range(1, 5001)
    )
    write(root.with_name("TASKS.md"), "- [ ] Goal #id:G-0\n" + "".join(lines))
    assert len(ctx.json("packet", "W-5000", "--cone")["fragility"][0]["single_points"]) == 4999
    assert len(ctx.json("critical-path")["path"]) == 5000
    assert ctx.json("triage")["omitted"] == 9970
    assert "W-5000 → W-1 → W-2" in ctx.refuses("link", "W-5000", "blocks", "W-1")
    ctx("validate")


@settings(max_examples=300)
@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6))), st.lists(st.integers(0, 2), min_size=7, max_size=7))
def test_a_goal_holds_up_all_but_what_its_work_needs(edges, served):
    """Nodes 0 to 2 are goals, and the edges may form cycles."""
    ids = ["G-0", "G-1", "G-2", "W-3", "W-4", "W-5", "W-6"]
    text = "".join(
        f"- [ ] {node} #id:{id}\n  - Goal: G-{served[node]}\n"
        + "".join(f"  - After: {ids[a]}\n" for a, b in sorted(edges) if b == node)
        for node, id in enumerate(ids)
    )
    board = Board(parse_checklist(text, Path()))
    needed = {}
    for goal in range(3):
        needed[goal] = {task for task in range(3, 7) if served[task] == goal}
        for _ in ids:
            needed[goal] |= {a for a, b in edges if b in needed[goal] and b >= 3}
    for node, item in enumerate(board.items):
        expected = [a for a, b in sorted(edges) if b == node and node not in needed.get(a, ())]
        assert nodes(board.waits_for(item)) == expected


@settings(max_examples=150)
@given(st.sets(st.sampled_from(list(combinations(range(8), 2)))))
def test_counting_for_all_goals_at_once_agrees_with_counting_for_one(edges):
    ids = ["G-0", "G-1", "W-2", "G-3", "W-4", "W-5", "W-6", "W-7"]
    text = "".join(
        f"- [ ] {node} #id:{id}\n  - Goal: G-0, G-1, G-3\n"
        + "".join(f"  - After: {ids[a]}\n" for a, b in sorted(edges) if b == node)
        for node, id in enumerate(ids)
    )
    board = Board(parse_checklist(text, Path()))
    for goal, work in board.work.items():
        counts = {item: fragility_of(board, goal, item).paths for item in work}
        assert dict(brittle_or_cut_off(board, goal)) == {item: paths for item, paths in counts.items() if paths < 2}


def test_three_thousand_paths_side_by_side(ctx, root):
    ids = [f"W-{n}" for n in range(3000)]
    middle = "".join(f"- [ ] Step #id:{id}\n  - After: G-0\n" for id in ids)
    last = f"- [ ] Last #id:W-last\n  - Goal: G-0\n  - After: {', '.join(ids)}\n"
    write(root.with_name("TASKS.md"), "- [ ] Goal #id:G-0\n" + middle + last)
    [fragility] = ctx.json("packet", "W-last", "--budget", "100000")["fragility"]
    assert (fragility["paths"], fragility["cut"]) == (3000, ids)

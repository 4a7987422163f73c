import pytest

from tests.support import A, B, page, write


def themes(*links, gist="Ropes"):
    return "## Themes\n\n" + "".join(f"- T{n} — {gist} → [T{n}]({link})\n" for n, link in enumerate(links))


DECK = "learnings/deck.md"
CASES = {
    "themes-twice": (page("## Themes\n", "## Themes\n"), None),
    "entry-below-themes": (page("## Themes\n", A), None),
    "bad-theme-bullet": (page("## Themes\n\n- no link\n"), None),
    "missing-theme-file": (page(themes(DECK)), None),
    "orphan-theme-file": (page(A), B),
    "theme-linked-twice": (page(themes(DECK, DECK)), B),
    "link-escapes": (page(themes("../README.md")), None),
    "duplicate-entry": (page(A, themes(DECK)), A),
    "duplicate-id": (page(A + "\n- Id: L-same\n", B + "\n- Id: L-same\n"), None),
    "long-gist": (page(themes(DECK, gist="g" * 141)), B),
    "empty-entry": (page("## [2026-01-01] Bare\n\n---\n"), None),
    "broken-link": (page(A + "\n[x](gone.md) `[y](code.md)` [z](https://example.invalid)\n"), None),
    "duplicate-number": (page("## ADR-008: Tea\n\nx\n", "## ADR 8: Milk\n\nx\n"), None),
    "foldable": (page(*(A.replace("Anchor", f"N{n}") for n in range(31))), None),
    "heavy-page": (page(themes(DECK)), B + "x" * 65536),
}
ERRORS = list(CASES)[:9]


@pytest.mark.parametrize("code", CASES)
def test_each_finding(ctx, root, code):
    text, theme = CASES[code]
    write(root, text)
    if theme:
        write(root.parent / DECK, f"# Deck\n\n{theme}")
    report = ctx.json("validate", status=int(code in ERRORS))
    [finding] = report["findings"]
    assert (finding["code"], report["ok"]) == (code, code not in ERRORS)
    assert finding.keys() == {"code", "severity", "path", "line", "message", "remedy"}
    line = "{path}:{line}: {code}: {message}; {remedy}".format(**finding)
    assert line in ctx("validate", "--strict", status=1).out
    assert ctx.json("disclosure", "inspect", root)["findings"] == [finding]


def test_all_findings_come_at_once(ctx, root):
    write(root, page(A, A, themes(DECK), B))
    assert ctx.codes() == ["duplicate-entry", "missing-theme-file", "entry-below-themes"]


def test_a_threshold_of_zero_is_off(ctx, root):
    write(root, CASES["foldable"][0] + "x" * 70000)
    write(".ctxrc", "entry_count_learnings: 0\ntheme_page_byte_ceiling: 0\nunknown: {a: b}\n")
    assert ctx.codes() == []

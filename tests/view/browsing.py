"""Small steps that the browser tests share."""

PHONE = 390
# Each view of the demo, once it has a theme called "early" and a plan to review.
VIEWS = (
    *("knowledge", "knowledge/learnings", "knowledge/learnings/early", "staging/learnings", "entry/L-7dwpvrdg"),
    *("work", "board/section", "work/W-02", "work/G-01", "files", "files/src", "files/src/webhooks.py"),
    *("attention", "search/refund", "review"),
)


def go(page, address):
    """Go to an address, and wait until its view is drawn. The page's own listener comes first."""
    page.evaluate(
        """(hash) => new Promise((done) => {
            addEventListener("hashchange", () => done(), { once: true });
            const before = location.href;
            location.hash = hash;
            if (location.href === before) done();
        })""",
        address,
    )


def section(page, title):
    return page.locator(f'section:has(> h2:text-is("{title}"))')


def keys_in(locator, view):
    """What the links to one view lead to, in order, such as the ids of entries."""
    addresses = locator.locator(f"a[href^='#/{view}/']").evaluate_all(
        "(links) => links.map((link) => decodeURIComponent(link.hash))"
    )
    return [address.removeprefix(f"#/{view}/") for address in addresses]


def clipped(page, selector):
    """The text of those elements that have more in them than they show."""
    return page.locator(selector).evaluate_all(
        """(nodes) => nodes
            .filter((node) => node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 1)
            .map((node) => node.textContent)"""
    )


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def id_of(ctx, title):
    return ctx.json("show", title)["id"]

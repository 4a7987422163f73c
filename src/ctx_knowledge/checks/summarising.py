"""Making the summary of a theme file that had no finding. See `skimming`."""

import os
from hashlib import sha1

from ctx_knowledge.checks.references import source_ids
from ctx_knowledge.checks.secrets import leaks_in_page
from ctx_knowledge.checks.summaries import Summary, names_of
from ctx_knowledge.knowledge.anchors import surfaces_of
from ctx_knowledge.knowledge.lint.warnings import link_target
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.markdown.links import Link, relative_links


def can_be_summarised(page: Page) -> bool:
    if page.themes:  # Its list of themes has to be followed.
        return False
    if "<<<<<<<" in page.text or ">>>>>>>" in page.text:  # Whether that is a conflict depends on git's state.
        return False
    return not leaks_in_page(page)  # Not every caller looks for secrets.


def summary_of(page: Page, stamp: str) -> Summary:
    surfaces: set[str] = set()
    sources: set[str] = set()
    tags: set[str] = set()
    for entry in page.entries:
        if entry.fields:
            sources.update(source_ids(entry))
            tags.update(entry.values("Tags"))
            if entry.is_current:
                surfaces.update(surfaces_of(entry))

    data = page.text.encode()
    return Summary(
        stamp=stamp,
        size=len(data),
        entries=len(page.entries),
        keyed=len([entry for entry in page.entries if entry.keyed]),
        names=" ".join(names_of(page.entries)),
        blobs=sorted({_blob_name(data), _blob_name(data.replace(b"\r\n", b"\n"))}),
        links=sorted(_files_linked_from(page)),
        surfaces=sorted(surfaces),
        sources=sorted(sources),
        tags=sorted(tags),
    )


def _files_linked_from(page: Page) -> set[str]:
    """The files that the page links to. It has no broken link, so a target that is not there is no real link."""
    targets = set()

    def note(link: Link) -> bool:
        if link.path and not link.is_rooted:
            targets.add(link_target(page.path, link))
        return False  # Wanting none of them spares the parse.

    for entry in page.entries:
        relative_links(entry.text, note)
    return set(filter(os.path.exists, targets))


def _blob_name(data: bytes) -> str:
    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

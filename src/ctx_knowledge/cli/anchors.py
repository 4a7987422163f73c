"""Anchors and their decay: `ctx anchor`, `ctx stale` and `ctx revalidate`."""

from ctx_knowledge.cli.arguments import AllowSecret, EntryId, Json, Reason, Sources, Surfaces, Tags, project
from ctx_knowledge.cli.entries import report_change
from ctx_knowledge.operations.anchors import (
    AnchorEntry,
    MarkStale,
    RevalidateEntry,
    anchor_entry,
    mark_stale,
    revalidate_entry,
)


def anchor(
    id: EntryId,
    sources: Sources = None,
    surfaces: Surfaces = None,
    tags: Tags = None,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Add anchors to an entry, so that packets carry it to the work that needs it.

    Example:
      ctx anchor "Payment webhooks arrive twice" --surface src/webhooks.py --tags payments
    """
    request = AnchorEntry(
        id=id, sources=sources or (), surfaces=surfaces or (), tags=tags or (), allow_secret=allow_secret
    )
    report_change("Anchored", anchor_entry(project(), request), as_json)


def stale(id: EntryId, reason: Reason = "", allow_secret: AllowSecret = False, as_json: Json = False) -> None:
    """Stop trusting an entry. It is kept, and leaves packets until it is revalidated.

    Example:
      ctx stale "Card refunds fail after 120 days" --reason "We changed provider"
    """
    request = MarkStale(id=id, reason=reason, allow_secret=allow_secret)
    report_change("Marked stale", mark_stale(project(), request), as_json)


def revalidate(id: EntryId, surfaces: Surfaces = None, as_json: Json = False) -> None:
    """Trust an entry again, anchored to paths that exist now.

    Example:
      ctx revalidate "Card refunds fail after 120 days" --surface src/refunds.py
    """
    request = RevalidateEntry(id=id, surfaces=surfaces or ())
    report_change("Revalidated", revalidate_entry(project(), request), as_json)

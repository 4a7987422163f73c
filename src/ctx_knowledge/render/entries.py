"""Changes to entries, as lines of text."""

from collections.abc import Iterator, Mapping

from ctx_knowledge.project.text import clipped
from ctx_knowledge.results.entries import AddedEntry, PlacedEntry

_LONGEST_TITLE = 120


def changed_line(verb: str, entry: PlacedEntry) -> str:
    """`✓ Edited L-7dwpvrdg "Title" at path:line`."""
    return f'✓ {verb} {entry["id"]} "{entry["title"]}" at {entry["path"]}:{entry["line"]}'


def sequel_lines(added: AddedEntry, ways: Mapping[str, str]) -> Iterator[str]:
    """What else an add did, and the entries that are similar to the new one.

    `ways` names the commands for dealing with a similar entry, with `{old}` and `{new}` in place of the ids.
    """
    if added["superseded"]:
        yield f"Superseded {', '.join(added['superseded'])}"
    if added["consolidated"]:
        yield consolidated_line(added["consolidated"])
    if added["similar"]:
        yield from _similar_lines(added, ways)


def _similar_lines(added: AddedEntry, ways: Mapping[str, str]) -> Iterator[str]:
    yield "Similar in wording. If one says the same, or no longer holds:"
    for entry in added["similar"]:
        yield f'  {entry["id"]} "{clipped(entry["title"], _LONGEST_TITLE)}"'
        if entry["excerpt"]:
            yield f"    {entry['excerpt']}"
        if "borrowed_from" in entry:  # Each of the commands would refuse.
            yield f"    edit its file: {entry['borrowed_from']}"
            continue
        for name, command in ways.items():
            yield f"    {name}: {command.format(old=entry['id'], new=added['id'])}"


def consolidated_line(ids: list[str]) -> str:
    return f"Moved {', '.join(ids)} to the archive, where `ctx show` still finds the text"

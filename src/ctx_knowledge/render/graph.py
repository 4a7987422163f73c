"""Answers from the artifact graph, as lines."""

from collections.abc import Iterator, Mapping

from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.text import clipped, some_of
from ctx_knowledge.results.graph import AboutFile, Contents, FoundSymbol, GraphDifference, GraphStatus, KnownEntry

_LONGEST_TITLE = 100


def file_lines(answer: AboutFile) -> Iterator[str]:
    """A file, what it defines, the files related to it, and the entries about it."""
    if answer["known"]:
        yield answer["path"]
    else:
        yield f"{answer['path']} is not in the graph: unknown, not unrelated"
    if "symbols" in answer:
        yield _definitions_line(answer)
    yield from _related_lines(answer)
    yield from _knowledge_lines(answer)
    yield from note_lines(answer["notes"])


def _related_lines(answer: AboutFile) -> Iterator[str]:
    for line in answer["related"]:
        yield f"  {line['path']} ({line['reason']})"
    if answer["omitted"]:
        yield f"  and {answer['omitted']:,} more; raise --limit"


def _knowledge_lines(answer: AboutFile) -> Iterator[str]:
    for entry in answer["knowledge"]:
        label = "likely" if entry["evidence"] == "inferred" else "known"
        title = clipped(entry["title"], _LONGEST_TITLE)
        yield f"{label}: {entry['id']} {title} ({_why_known(entry)})"
    if answer["knowledge_omitted"]:
        yield f"known: {answer['knowledge_omitted']} more; `ctx agent --path PATH` has them"


def _definitions_line(answer: AboutFile) -> str:
    names = ", ".join(f"{symbol['name']}:{symbol['line']}" for symbol in answer["symbols"])
    line = f"  defines: {names or 'nothing'}"
    if answer["symbols_omitted"]:
        line += f" and {answer['symbols_omitted']} more"
    return line


def _why_known(entry: KnownEntry) -> str:
    """The sorts of anchor that matched, such as `surface`. An entry with none gives its strongest reason."""
    sorts = [anchor.partition(":")[0] for anchor in entry["anchors"]]
    reasons = sorts or entry["reasons"][:1]
    return "; ".join(reasons + entry["warnings"])


def contents_lines(contents: Contents, extractor_hint: str) -> Iterator[str]:
    yield f"artifacts: {contents['artifacts']:,} ({_counts(contents['classes'])})"
    yield f"source roots, from {contents['roots_from']}: {', '.join(contents['roots']) or 'none found'}"
    yield f"history: {counted(contents['commits'], 'commit')}, {contents['history']}"
    yield f"observed: {contents['observed']}"
    yield f"edges: {_counts(contents['layers'])}"
    yield f"symbols: {contents['symbols']:,}"
    yield from _unread_lines(contents, extractor_hint)


def _unread_lines(contents: Contents, extractor_hint: str) -> Iterator[str]:
    """How many source files were not fully read, for each reason."""
    no_extractor = "with no extractor"
    if extractor_hint:
        no_extractor += f"; {extractor_hint}"
    unread = {
        no_extractor: contents["no_extractor"],
        "with syntax errors": contents["syntax_errors"],
        "binary or over 1 MiB": contents["binary_or_huge"],
    }
    for what, count in unread.items():
        if count:
            yield f"  {counted(count, 'source file')} {what}"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items()) or "none"


def status_lines(status: GraphStatus, extractor_hint: str) -> Iterator[str]:
    if status["built"]:
        yield from contents_lines(status, extractor_hint)
    if status["stale"]:
        yield f"stale, changed since `ctx graph build`: {some_of(status['stale'])}"
    yield from note_lines(status["notes"])


def symbol_lines(found: FoundSymbol) -> Iterator[str]:
    for symbol in found["definitions"]:
        yield f"{symbol['path']}:{symbol['line']} {symbol['kind']} {symbol['name']}"
    if not found["definitions"]:
        yield f"No definition of {found['name']}"
    if found["callers"]:
        yield "callers, matched by name:"
    for call in found["callers"]:
        yield f"  {call['path']}:{call['line']}"
    if found["omitted"]:
        yield f"{found['omitted']:,} more; raise --limit"
    yield from note_lines(found["notes"])


def difference_lines(difference: GraphDifference) -> Iterator[str]:
    if difference["completeness"]:
        caveats = "; ".join(difference["completeness"])
        yield f"! completeness differs, so some of this may be what was indexed and not the code: {caveats}"
    yield f"{difference['appeared']:,} appeared, {difference['vanished']:,} vanished"
    for relation in difference["removed"]:
        yield f"- {relation['layer']} {relation['source']} {relation['target']}"
    for relation in difference["added"]:
        yield f"+ {relation['layer']} {relation['source']} {relation['target']}"
    if difference["omitted"]:
        yield f"{difference['omitted']:,} more; raise --limit"


def note_lines(notes: list[str]) -> list[str]:
    return [f"note: {note}" for note in notes]

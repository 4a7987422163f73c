"""Links that a verbatim move leaves pointing at the wrong place."""

from ctx_knowledge.disclosure.moves import Moves
from ctx_knowledge.markdown.links import definitions, labels_used, relative_links


def link_notes(moves: Moves) -> list[str]:
    defined = {path: definitions(moves.tree.pages[path].text) for path in moves.leaving}
    notes = []
    for entry, destination in moves.destinations.items():
        text, same_folder = entry.text, destination.parent == entry.path.parent
        links = [link.typed for link in relative_links(text) if not (same_folder and link.path)]
        links += [f"[{label.lower()}]" for label in labels_used(text, defined[entry.path])]
        if links:
            notes.append(f'"{entry.title}" moves verbatim, with links that may need --relink: {", ".join(links)}')
    return notes

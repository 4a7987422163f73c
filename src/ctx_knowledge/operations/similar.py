"""The entries that a new one may repeat or contradict. Only a reader can say which, or whether it does either."""

from collections.abc import Container
from typing import NamedTuple

from ctx_knowledge.disclosure.excerpts import excerpt_of
from ctx_knowledge.knowledge.compose import Draft
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.project.errors import REFUSALS, as_refusal
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.glance import glance_at_index
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.terms import terms_and_numbers
from ctx_knowledge.results.entries import SimilarEntry

_MOST_SHOWN = 3
# More are looked up, since the new entry may be about to replace some.
_MOST_LOOKED_UP = 10
# Similar entries are shown only if the nearest has the first cosine. Then others are too, down to the second.
# `benchmarks/similar.py` measures what that finds.
_WORTH_SAYING = 0.15
_WORTH_LISTING = 0.12
# Between two short texts, a single word in common would be enough for those.
_FEWEST_SHARED_TERMS = 2
_CHARACTERS_COMPARED = 10_000
_PARTIAL = "not every entry was looked at for similar ones, as the index is behind; any `ctx search` renews it"


class _Candidate(NamedTuple):
    entry: SimilarEntry
    cosine: float


class Lookalikes(NamedTuple):
    """The entries that are like a new one, the most alike first. `caveats` say what was not looked at."""

    candidates: list[_Candidate]
    caveats: list[str]

    def besides(self, ids: Container[str]) -> list[SimilarEntry]:
        """Those to show, leaving out the entries that have been dealt with."""
        others = [candidate for candidate in self.candidates if candidate.entry["id"] not in ids]
        if not others or others[0].cosine < _WORTH_SAYING:
            return []
        return [candidate.entry for candidate in others[:_MOST_SHOWN]]


def find_lookalikes(project: Project, draft: Draft) -> Lookalikes:
    """Current entries of any kind that share a draft's rarer words. It takes no lock, and never stops an add."""
    text = "\n".join([draft.text, *draft.parts.values()])
    try:
        glance = glance_at_index(project, lambda index: _nearest(index, text[:_CHARACTERS_COMPARED]))
    except REFUSALS as error:
        return Lookalikes([], [f"similar entries were not looked for: {as_refusal(error)}"])
    removed = removed_ids(project)  # An index that is behind may still have them.
    candidates = [candidate for candidate in glance.answer or () if candidate.entry["id"] not in removed]
    if glance.is_whole:
        return Lookalikes(candidates, [])
    return Lookalikes(candidates, [_PARTIAL])


def _nearest(index: Index, text: str) -> list[_Candidate]:
    if not index.size:
        return []
    nearest = index.postings.nearest(terms_and_numbers(text), _MOST_LOOKED_UP, index.is_current)
    cosines = {row: like.cosine for row, like in nearest.items() if len(like.terms) >= _FEWEST_SHARED_TERMS}
    rows = [row for row, cosine in cosines.items() if cosine >= _WORTH_LISTING]
    found = []
    for entry in index.at_rows(rows):
        if entry.is_personal:  # The advice is to fold the two into one entry of the project's.
            continue
        _, _, body = index.content(entry).partition("\n")
        similar = SimilarEntry(id=entry.id, title=entry.title, excerpt=excerpt_of(entry.title, body))
        if index.anchors_of(entry.row, "borrowed"):
            similar["borrowed_from"] = entry.place
        found.append(_Candidate(similar, cosines[entry.row]))
    return found

"""Choosing the part of a long entry that is worth quoting: the lesson or decision, and the passages that matched."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from ctx_knowledge.handoff.passages import Passage, passages_in
from ctx_knowledge.handoff.rule_settings import without_rule_settings
from ctx_knowledge.handoff.shortening import shortened, without_fences
from ctx_knowledge.project.encoding import size_of

# The labels of an entry's parts: what it concludes, what follows from that, and what is not worth quoting.
_CONCLUSIONS = ("lesson", "lessons", "decision", "decisions", "decision outcome", "outcome", "resolution", "rule")
_FOLLOW_UPS = ("application", "rationale", "consequence", "consequences", "summary")

_BOOKKEEPING = (
    "status",
    "date",
    "deciders",
    "authors",
    "consolidated from",
    "imported",
    "surface",
    "tags",
    "from",
    "checked",
    "replaces",
    "dismissed",
)
_KNOWN_LABELS = (*_CONCLUSIONS, *_FOLLOW_UPS, *_BOOKKEEPING)
_LABEL = re.compile(r"[*_]{0,2}([A-Za-z ]{3,20})[*_]{0,2}:[*_]{0,2}")
_NUMBERING = "§0123456789.:* "
_WORD = re.compile(r"[^\W_]+")
# The number of a list's item ends no sentence, and the line before that item does.
_SENTENCE_END = r"(?<=[.!?])(?<!\s\d\.) (?=[^a-z])|(?<=。)|\n *(?=[-*+] |\d+\. )"
# Words are compared by their first letters, which is near enough to choose a passage, and needs no stemmer.
_PREFIX_LENGTHS = (3, 4, 5)
# The share of an excerpt that one passage may take, so that the lesson leaves room for the match.
_ONE_PASSAGE_SHARE = 0.6
# In bytes. A shorter piece of a passage says nothing.
_SHORTEST_PIECE = 110
_MOST_MATCHES = 6
# `Option B` says little without the `Rejected options` above it.
_HEADINGS_SHOWN = 2
# The score of a word that only one passage has.
_UNIQUE_WORD_SCORE = 1000
# A passage that names the very file is the one that is wanted, however many words another shares.
_FILE_NAME_FACTOR = 20


class Excerpt(NamedTuple):
    text: str
    is_cut: bool


def excerpt_of(content: str, terms: Collection[str], most: int) -> Excerpt:
    """At most `most` bytes of an entry's body. `terms` are the stems or file names by which it was found."""
    passages = _quotable_passages(content)
    prefixes = set(map(_prefix_of, terms))
    everything = _joined(passages)
    if size_of(everything) <= most:
        return Excerpt(everything, is_cut=False)

    chosen: dict[int, Passage] = {}
    room = most
    one_passage = max(int(_ONE_PASSAGE_SHARE * most), 2 * _SHORTEST_PIECE)
    gist = _gist_of(passages)
    for number in _by_worth(passages, gist, prefixes):
        passage = passages[number]
        # Its heading, lead-in, marker or fence, and the line breaks.
        frame = size_of(_joined([passage])) - size_of(passage.text) + 2
        allowed = min(room, one_passage) - frame
        if size_of(passage.text) > allowed:
            if allowed < _SHORTEST_PIECE:
                continue
            passage = passage._replace(text=_cut(passage.text, prefixes, allowed, keep_start=number in gist))
        chosen[number] = passage
        room -= size_of(passage.text) + frame

    in_order = [chosen[number] for number in sorted(chosen)]
    return Excerpt(_joined(in_order), is_cut=True)


def _quotable_passages(content: str) -> list[Passage]:
    """The body, without bookkeeping such as dates and anchors, and without a line that only repeats the title."""
    title, *passages = passages_in(without_rule_settings(content))
    quotable = []
    for passage in passages:
        if passage.headings[:1] == (title.text,):
            passage = passage._replace(headings=passage.headings[1:])
        if _is_quotable(passage, title.text):
            quotable.append(passage)
    return quotable


def _is_quotable(passage: Passage, title: str) -> bool:
    # A heading or a lead-in is given with the passages under it.
    if passage.sort in ("heading", "lead"):
        return False
    label = _label_of(passage)
    if label == "status":
        return "accepted" not in passage.text.casefold()
    if label in _CONCLUSIONS:
        statement = _LABEL.sub("", passage.text, count=1).strip()
        return not title.endswith(f"] {statement}")
    return label not in _BOOKKEEPING


def _label_of(passage: Passage) -> str:
    """`lesson` for a passage that opens with `**Lesson**:`, or stands under a line or heading of that name."""
    for opening in (passage.text, passage.lead):
        label = _LABEL.match(opening)
        if label and label[1].casefold() in _KNOWN_LABELS:
            return label[1].casefold()
    return _label_among(passage.headings)


def _label_among(headings: tuple[str, ...]) -> str:
    """The innermost heading that is a label, or an empty string."""
    names = [heading.casefold().strip(_NUMBERING) for heading in reversed(headings)]
    if names and names[0] in _BOOKKEEPING:
        return names[0]
    # A decision may have sections of its own.
    for name in names:
        if name in (*_CONCLUSIONS, *_FOLLOW_UPS):
            return name
    return ""


def _gist_of(passages: list[Passage]) -> list[int]:
    """The numbers of the passages that state the lesson or decision. If only the title does, of the first reason."""
    return _labelled(passages, _CONCLUSIONS) or _labelled(passages, _FOLLOW_UPS)[:1]


def _by_worth(passages: list[Passage], conclusions: list[int], prefixes: set[str]) -> list[int]:
    """The passages' numbers: the conclusion, the best match, what follows from it, and then other matches."""
    follow_ups = _labelled(passages, _FOLLOW_UPS)
    statuses = _labelled(passages, ["status"])
    scores = _match_scores([passage.text for passage in passages], prefixes)
    matches = [number for number, _ in scores.most_common()[:_MOST_MATCHES]]

    first_of_each = [*conclusions[:1], *matches[:1], *statuses[:1], *follow_ups[:1]]
    order = [*first_of_each, *conclusions, *matches, *follow_ups]
    if not matches:
        order += range(len(passages))
    return list(dict.fromkeys(order))


def _labelled(passages: list[Passage], labels: Collection[str]) -> list[int]:
    return [number for number, passage in enumerate(passages) if _label_of(passage) in labels]


def _match_scores(texts: list[str], prefixes: set[str]) -> Counter[int]:
    """A score for each text that matches, by its number. A word counts for less the more of the texts have it."""
    shared = [_prefixes_in(text, prefixes) for text in texts]
    spread: Counter[str] = Counter()
    for found in shared:
        spread.update(found)
    scores: Counter[int] = Counter()
    for number, found in enumerate(shared):
        if found:
            scores[number] = sum(_worth_of(prefix) // spread[prefix] for prefix in found)
    return scores


def _prefix_of(term: str) -> str:
    if _is_file_name(term):
        return term
    # The stemmer turns a last `y` into `i`, which the word itself does not have.
    return term.removesuffix("i")[: max(_PREFIX_LENGTHS)]


def _worth_of(prefix: str) -> int:
    if _is_file_name(prefix):
        return _FILE_NAME_FACTOR * _UNIQUE_WORD_SCORE
    return _UNIQUE_WORD_SCORE


def _is_file_name(term: str) -> bool:
    return "." in term


def _prefixes_in(text: str, prefixes: set[str]) -> set[str]:
    """Those of the prefixes that a text has."""
    if not prefixes:
        return set()
    text = text.casefold()

    words = set(_WORD.findall(text))
    found: set[str] = set()
    for length in _PREFIX_LENGTHS:
        found |= prefixes.intersection(word[:length] for word in words)

    for prefix in prefixes:
        # A file's name spans several words, and some scripts have no spaces between words.
        may_be_anywhere = _is_file_name(prefix) or not prefix.isascii()
        if may_be_anywhere and prefix in text:
            found.add(prefix)
    return found


def _cut(text: str, prefixes: set[str], most: int, *, keep_start: bool) -> str:
    """At most `most` bytes of a passage: its label, or with `keep_start` its start, and its best matching sentence."""
    text = without_fences(text)
    starts = [0, *(gap.end() for gap in re.finditer(_SENTENCE_END, text))]
    sentences = [text[start:end] for start, end in pairwise([*starts, len(text)])]
    scores = _match_scores(sentences, prefixes)
    best = max(scores, key=lambda number: scores[number], default=0)
    is_near_the_start = size_of("".join(sentences[: best + 1])) <= most
    has_room_for_start_only = keep_start and most < 2 * _SHORTEST_PIECE
    if best == 0 or is_near_the_start or has_room_for_start_only:
        return shortened(text, most)

    opening = "…"
    label = _LABEL.match(text)
    if keep_start:
        opening = shortened(text[: starts[best]].rstrip(), most // 2).removesuffix("…") + " … "
    elif label:
        opening = f"{label[0]} …"
    return opening + shortened(text[starts[best] :], most - size_of(opening))


def _joined(passages: list[Passage]) -> str:
    """Passages line by line, each under its heading and lead-in, which can reverse its meaning."""
    lines = []
    for previous, passage in pairwise([Passage("paragraph", ""), *passages]):
        introduction = _introduction(previous, passage)
        ends_list = bool(introduction) or passage.sort != "bullet"
        if passage.sort == "code" or (previous.sort == "bullet" and ends_list):
            lines.append("")
        lines += [*introduction, passage.markdown]
    return "\n".join(lines).lstrip("\n")


def _introduction(previous: Passage, passage: Passage) -> list[str]:
    """The heading and lead-in of a passage, where they are not those of the one before."""
    lines = []
    if passage.headings not in ((), previous.headings):
        lines.append(f"**{' > '.join(passage.headings[-_HEADINGS_SHOWN:])}**:")
    if passage.lead not in ("", previous.lead):
        lines.append(passage.lead)
    return lines

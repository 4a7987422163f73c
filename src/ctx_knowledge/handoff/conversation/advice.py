"""What a hook says about a prompt or a file. It is worded as facts, since a hook gives no orders."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from ctx_knowledge.handoff.conversation.told import Message, joined, mark_of, text_mark, title_mark, unless_told
from ctx_knowledge.handoff.fitting import Fitter
from ctx_knowledge.handoff.named_files import files_named_in
from ctx_knowledge.handoff.quoting import Pick, bullet_with, pick_of, short_body, title_line
from ctx_knowledge.handoff.shortening import shortened
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.text import visible
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.listing import PageStamps
from ctx_knowledge.recall.retrieve import Found, Question, retrieve
from ctx_knowledge.recall.terms import term_counts

# In tokens, less the room for one line about what could not be read.
_BUDGET = 450
_MOST_TEXTS = 3
_MOST_TITLES = 2
_LOOKED_AT = 20
# In bytes. The texts share what the titles leave of the first figure.
_ALL_ENTRIES = 1450
_LEAST_TEXT = 160
_LONGEST_TEXT = 700
_LONGEST_SUBJECT = 120
_LONGEST_CAVEAT = 190
# What is longer is mostly pasted, and its start says what is wanted.
_LONGEST_PROMPT = 2000

# A prompt of only these words steers the agent, and has no subject.
_SMALL_TALK = """
    a again agreed ahead all alright and approved back both can carry changes commit continue cool correct could did
    diff do does done explain fail failed failing fails fine first fix go going good great have hello hi i if is it
    just keep last let lgtm look looks me more nah next nice no nope not now of ok okay on one pass passes perfect
    please proceed push rerun retry right run s second show so sounds step stop sure tell test tests thank thanks
    that the them then they this to try undo up wait we what why with works y yeah yep yes you
"""


class Advice(NamedTuple):
    """The entries that a hook could give about a `subject`, before it leaves out what a conversation has heard.

    `bodies` has, by id, the text of those `picks` that get more than a line. `more` counts the entries that are as
    surely relevant, but did not fit.
    """

    subject: str
    picks: list[Pick]
    bodies: dict[str, str]
    more: int
    # The same whenever this subject brings the same entries.
    mark: str
    caveat: str
    # The pages that it was drawn from, for the snapshot that the hook takes next.
    page_stamps: PageStamps


def advice_on_files(index: Index, paths: Sequence[str], told: Container[str]) -> Advice:
    """Quote the entries that are anchored to these files, mention them or are cited in them. Name inferred ones."""
    clear = retrieve(index, Question(paths=paths), limit=_LOOKED_AT, only_clear=True).found
    sure = []
    likely = []
    for hit in _unread(clear, told):
        if hit.evidence == "inferred":
            likely.append(hit)
        else:
            sure.append(hit)
    subject = shortened(", ".join(paths), _LONGEST_SUBJECT)
    named = [*sure[_MOST_TEXTS:], *likely][:_MOST_TITLES]
    advice = _advice(index, subject, paths, clear, quoted=sure[:_MOST_TEXTS], named=named)
    return advice._replace(more=len(sure[_MOST_TEXTS + _MOST_TITLES :]))


def advice_on_prompt(index: Index, prompt: str, told: Container[str]) -> Advice:
    """Quote the few entries that clearly bear on what was asked. If none does, name the likely ones."""
    text = prompt[:_LONGEST_PROMPT]
    question = Question(text=text, paths=files_named_in(text, index.project.top))
    hits = retrieve(index, question, limit=2 * _MOST_TEXTS).found
    best = [hit for hit in hits if hit.is_clear][:_MOST_TEXTS]
    if best:
        return _advice(index, "this request", question.paths, best, quoted=_unread(best, told), named=[])
    likely = [hit for hit in hits[:_MOST_TITLES] if _has_a_telling_title(hit)]
    return _advice(index, "this request", question.paths, likely, quoted=[], named=likely)


def known_to(client: str, index: Index, told: Iterable[str]) -> set[str]:
    """What a conversation was told, and the rules that its client gives it without us."""
    return {*told, *map(text_mark, index.ids_loaded_by(client))}


def is_small_talk(prompt: str) -> bool:
    """Whether a prompt only steers, as "yes" and "go on" do."""
    words = re.findall(r"[^\W\d_]+", prompt[:_LONGEST_PROMPT].casefold())
    return set(words) <= set(_SMALL_TALK.split())


def news_in(advice: Advice, told: Container[str]) -> Message:
    """The part of the advice that a conversation has not heard, fitted to the budget."""
    caveat = unless_told(advice.caveat, told)
    picks = [pick for pick in advice.picks if _is_news(advice, pick.entry.id, told)]
    # A hook that runs twice must not go on to the entries that the first reply had no room for.
    if not picks or advice.mark in told:
        return caveat

    # Every entry gets its title line first. Bodies then take what room is left.
    fitter: Fitter[str, str] = Fitter(lambda chosen: _reply(advice, chosen), _BUDGET)
    fitter.take((pick.entry.id, f"- {title_line(pick)}") for pick in picks)
    for pick in picks:
        body = advice.bodies.get(pick.entry.id, "")
        fitter.take([(pick.entry.id, bullet_with(title_line(pick), body))])

    marks = [_mark_for(advice, pick.entry.id) for pick in picks]
    return joined(Message(_reply(advice, fitter.chosen), [advice.mark, *marks]), caveat)


def caveat_of(index: Index) -> str:
    """Why an answer from this index may be partial, in one line."""
    if index.is_partial:
        return "ctx is still indexing the project's memory, so entries may be missing. A later call goes on."
    if index.gaps:
        return shortened(f"ctx could not read all of the memory (`ctx validate`): {index.gaps[0]}", _LONGEST_CAVEAT)
    return ""


def _has_a_telling_title(hit: Found) -> bool:
    """Whether its title has two of the words that were asked for, or has one while its text has two more."""
    in_title = hit.terms.intersection(term_counts(hit.entry.title))
    return len(in_title) >= 2 or (len(in_title) == 1 and len(hit.terms) >= 3)


def _unread(hits: list[Found], told: Container[str]) -> list[Found]:
    return [hit for hit in hits if text_mark(hit.entry.id) not in told]


def _advice(
    index: Index, subject: str, paths: Sequence[str], found: list[Found], *, quoted: list[Found], named: list[Found]
) -> Advice:
    """Of all that was `found`, the text of those `quoted` and a line for those `named`."""
    picks = [pick_of(hit, paths=paths) for hit in (*quoted, *named)]
    room = _ALL_ENTRIES - sum(size_of(title_line(pick)) for pick in picks)
    bodies = {}
    for number, pick in enumerate(picks[: len(quoted)]):
        share = room // (len(quoted) - number)
        body = short_body(index, pick, min(max(share, _LEAST_TEXT), _LONGEST_TEXT))
        bodies[pick.entry.id] = body
        room -= size_of(body)

    outcome = sorted(f"{hit.entry.id} {hit.is_clear}" for hit in found)
    return Advice(
        subject=subject,
        picks=picks,
        bodies=bodies,
        more=0,
        mark=mark_of(" ".join([subject, *outcome])),
        caveat=caveat_of(index),
        page_stamps=index.stamps,
    )


def _is_news(advice: Advice, id: str, told: Container[str]) -> bool:
    return text_mark(id) not in told and _mark_for(advice, id) not in told


def _mark_for(advice: Advice, id: str) -> str:
    if id in advice.bodies:
        return text_mark(id)
    return title_mark(id)


def _reply(advice: Advice, chosen: Mapping[str, str]) -> str:
    lines = [f"The project's memory has this about {advice.subject} (`ctx show ID` prints an entry):", *chosen.values()]
    if advice.more:
        lines.append(f"- and {counted(advice.more, 'entry')} more, which `ctx agent --path PATH` gives")
    return visible("\n".join(lines))

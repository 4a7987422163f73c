"""Guessing which new lines are old ones reworded, for tasks and bullets that have no id to go by."""

import re
from collections import defaultdict
from collections.abc import Sequence

# How much of the shorter text the other must hold. "Fix logn" and "Fix login" pass; "Task 1" and "Task 3" do not.
_LEAST_SHARED = 0.7
# A long enough text holds the letters of any short one by chance, so only its opening is looked at.
_MOST_CHARACTERS_ADDED = 60
# A word in more new texts than this picks none of them out. Skipping it keeps the search linear.
_MOST_TEXTS_A_WORD = 12


def words_of(text: str) -> str:
    """The words of a text, without the letter case, marks and spacing that a formatter may change."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def rewordings(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """The position of each old text that has a likely rewording, with the position of that. None is used twice."""
    if not old or not new:
        return {}
    positions_by_word = _positions_by_word(new)
    unused = dict(enumerate(map(words_of, new)))

    matches = {}
    following = 0  # Texts that were reworded together usually keep their order.
    for old_position, words in enumerate(map(words_of, old)):
        candidates = {following}
        for word in words.split():
            candidates.update(positions_by_word.get(word, ()))
        best = _most_alike(words, candidates, unused)
        if best is not None:
            matches[old_position] = best
            del unused[best]
            following = best + 1
    return matches


def _most_alike(words: str, candidates: set[int], texts: dict[int, str]) -> int | None:
    """The position of the candidate that is most like `words`, if it is alike enough and still among `texts`."""
    likeness = {position: _likeness(words, texts[position]) for position in sorted(candidates) if position in texts}
    if max(likeness.values(), default=0) < _LEAST_SHARED:
        return None
    return max(likeness, key=lambda position: likeness[position])


def _positions_by_word(texts: Sequence[str]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, text in enumerate(texts):
        for word in set(words_of(text).split()):
            positions[word].append(position)
    return {word: found for word, found in positions.items() if len(found) <= _MOST_TEXTS_A_WORD}


def _likeness(first: str, second: str) -> float:
    """The share of the shorter text that the longer one has too, near its start."""
    shorter, longer = sorted((first, second), key=len)
    wanted = _trigrams(shorter)
    if not wanted:
        return 0
    found = _trigrams(longer[: len(shorter) + _MOST_CHARACTERS_ADDED])
    return len(wanted & found) / len(wanted)


def _trigrams(words: str) -> set[str]:
    """Every run of three characters, which also works for a language that is written without spaces."""
    padded = f" {words} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}

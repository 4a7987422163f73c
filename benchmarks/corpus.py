"""Invented entries of about 900 bytes, on made-up subjects. One in ten has a code fence."""

import random
from datetime import datetime, timedelta
from itertools import accumulate

_SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]
_SUBJECTS = 40
_GLUE = ["the", "a", "of", "in", "when", "must", "for", "with"]


def learnings(count: int, seed: int = 1) -> list[str]:
    """Newest first."""
    rng = random.Random(seed)
    words = ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(8000)]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    subjects = [rng.sample(words, 40) for _ in range(_SUBJECTS)]

    def sentence(subject: list[str], length: int) -> str:
        chosen = rng.choices(words, cum_weights=zipf, k=length // 2)
        chosen += rng.choices(subject, k=length // 4) + rng.choices(_GLUE, k=length // 4)
        rng.shuffle(chosen)
        return " ".join(chosen).capitalize()

    entries = []
    for number in range(count):
        subject = rng.choice(subjects)
        moment = datetime(2026, 1, 1) - timedelta(minutes=97 * number)
        parts = [f"**{name}**: {sentence(subject, 44)}." for name in ("Context", "Lesson", "Application")]
        if number % 10 == 0:
            parts.append(f"```sh\n# {subject[0]}\nmake {subject[1]}\n```")
        heading = f"## [{moment:%Y-%m-%d-%H%M%S}] {sentence(subject, 8)}"
        entries.append("\n\n".join([heading, *parts, "---\n\n"]))
    return entries

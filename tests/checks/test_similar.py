import random

from ctx_knowledge.recall.similar import overlaps


def test_near_copies_are_found_among_many_texts_with_few_words():
    choose = random.Random(1)
    words = ["".join(choose.choices("bdfgklmnprtvz", k=6)) for _ in range(600)]
    texts = [choose.choices(words, k=40) for _ in range(1000)]
    copies = [text[:32] + choose.choices(words, k=8) for text in texts[:20]]
    found = overlaps([" ".join(text) for text in texts + copies])
    assert sorted((overlap.first, overlap.second) for overlap in found) == [(n, 1000 + n) for n in range(20)]


def test_texts_with_no_terms_are_like_nothing():
    assert overlaps(["", "the of 12", "the of 12"]) == []

"""Seeded, invented English for the tests."""

import random

SUBJECTS = [
    "The dog",
    "A cat",
    "The old farmer",
    "Dr. Brown",
    "Paris",
    "An engineer",
    "The U.S. team",
    "Zoë",
]
VERBS = ["chased", "didn't see", "is painting", "bought", "purchased", "watches", "quickly found"]
OBJECTS = [
    "a red car",
    "the automobile",
    "3.5 apples",
    "1,000 well-known books",
    "the café's door",
    "two horses",
]
ENDINGS = [".", " in Paris.", " near the river!", " (again).", ', and said "Hello."', "... Why?"]


def sentences(count, seed=0):
    rng = random.Random(seed)
    return [
        f"{rng.choice(SUBJECTS)} {rng.choice(VERBS)} {rng.choice(OBJECTS)}{rng.choice(ENDINGS)}"
        for _ in range(count)
    ]


def pairs(count, seed=1):
    return sentences(count, seed), sentences(count, seed + 1)


def rated(count, seed=1):
    """Rows of two texts and a gold score that rises with the words they share."""
    rng = random.Random(seed)
    return [
        (a, b, round(min(5, len(set(a.split()) & set(b.split())) * 0.6 + rng.random()), 2))
        for a, b in zip(*pairs(count, seed), strict=True)
    ]

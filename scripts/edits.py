"""Seeded edits of a sentence: some keep its facts, and some change them.

Each takes the sentence's words and their tags, and returns new words, or None if it does not apply.
"""

import random
import string
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from nltk.corpus import wordnet

from sts_spark.lexicon.tagger import Tag
from sts_spark.lexicon.word_lists import STOP_WORDS

Words = list[str]
Edit = Callable[[Words, Sequence[int]], Words | None]

_PARTS_OF_SPEECH = {Tag.NOUN: "n", Tag.VERB: "v", Tag.ADJECTIVE: "a", Tag.ADVERB: "r"}
_AUXILIARIES = ("is", "are", "was", "were", "has", "have", "had", "can", "will", "may")
_FILLERS = ("also", "actually", "really", "just", "now", "then", "indeed", "well", "please", "so")
_LIGHT_WORDS = (
    "made",
    "found",
    "located",
    "used",
    "going",
    "taken",
    "people",
    "one",
    "kind",
    "set",
)


class Editor:
    def __init__(self, seed: int, by_tag: dict[int, Words]) -> None:
        """`by_tag` has running text's words, to draw from."""
        self.random, self.by_tag = random.Random(seed), by_tag
        self.harmless: list[Edit] = [
            self.typo, self.filler, self.light_word, self.recase, self.synonym, self.near_synonym,
            self.near_synonym, self.reorder_list, self.front_phrase, self.negated_opposite,
        ]  # fmt: skip
        self.harmful: list[Edit] = [
            self.number, self.code, self.negation, self.name, self.opposite, self.exchange,
            self.sibling, self.other_word, self.other_word,
        ]  # fmt: skip

    def typo(self, words: Words, tags: Sequence[int]) -> Words | None:
        def mistyped(word: str, tag: int) -> Words:
            if len(word) < 5 or not (word.isalpha() and word.islower()):
                return []
            k = self.random.randrange(1, len(word) - 1)
            letter = self.random.choice(string.ascii_lowercase)
            middles = (word[k + 1], word[k + 1] + word[k], letter + word[k + 1])
            return [word[:k] + middle + word[k + 2 :] for middle in middles]

        return self._replace(words, tags, mistyped)

    def filler(self, words: Words, tags: Sequence[int]) -> Words | None:
        return self._insert(words, [i for i, tag in enumerate(tags) if tag == Tag.VERB], _FILLERS)

    def light_word(self, words: Words, tags: Sequence[int]) -> Words | None:
        places = [i for i, tag in enumerate(tags) if i and tag == Tag.PREPOSITION]
        return self._insert(words, places, _LIGHT_WORDS)

    def recase(self, words: Words, tags: Sequence[int]) -> Words | None:
        return [word.lower() for word in words if word not in ("the", "The", ",", ".")]

    def synonym(self, words: Words, tags: Sequence[int]) -> Words | None:
        return self._replace(words, tags, lambda word, tag: _related(word, tag, _itself))

    def near_synonym(self, words: Words, tags: Sequence[int]) -> Words | None:
        return self._replace(words, tags, lambda word, tag: _related(word, tag, _nearly))

    def reorder_list(self, words: Words, tags: Sequence[int]) -> Words | None:
        places = [i for i in range(1, len(words) - 1) if words[i] in ("and", "or")]
        places = [i for i in places if tags[i - 1] == tags[i + 1]]
        return _swapped(words, places[0] - 1, places[0] + 1) if places else None

    def front_phrase(self, words: Words, tags: Sequence[int]) -> Words | None:
        places = [i for i in range(3, len(words) - 2) if words[i] in ("in", "on", "at", "for")]
        return [*words[places[-1] : -1], ",", *words[: places[-1]], "."] if places else None

    def negated_opposite(self, words: Words, tags: Sequence[int]) -> Words | None:
        def negated(word: str, tag: int) -> Words:
            return [f"not {other}" for other in _opposites(word, tag) if tag == Tag.ADJECTIVE]

        return self._replace(words, tags, negated)

    def number(self, words: Words, tags: Sequence[int]) -> Words | None:
        def others(word: str, tag: int) -> Words:
            return [str(int(word) + k) for k in (1, 3, 10)] if word.isdecimal() else []

        return self._replace(words, tags, others)

    def code(self, words: Words, tags: Sequence[int]) -> Words | None:
        def others(word: str, tag: int) -> Words:
            is_code = word[-1].isdecimal() and word[0].isalpha()
            return [word[:-1] + digit for digit in string.digits if is_code and digit != word[-1]]

        return self._replace(words, tags, others)

    def negation(self, words: Words, tags: Sequence[int]) -> Words | None:
        places = [i + 1 for i, word in enumerate(words) if word in _AUXILIARIES]
        return None if "not" in words else self._insert(words, places, ("not", "not", "never"))

    def name(self, words: Words, tags: Sequence[int]) -> Words | None:
        return self._replace(words, tags, lambda word, tag: self._drawn(word, tag, [Tag.NAME]))

    def opposite(self, words: Words, tags: Sequence[int]) -> Words | None:
        return self._replace(words, tags, _opposites)

    def exchange(self, words: Words, tags: Sequence[int]) -> Words | None:
        """Two nouns or names with a verb or a preposition between them, and no conjunction."""
        nouns = [i for i, tag in enumerate(tags) if tag in (Tag.NOUN, Tag.NAME)]
        for i, j in pairwise(nouns):
            between = {tags[k] for k in range(i + 1, j) if words[k] not in STOP_WORDS | {"of"}}
            if (
                tags[i] == tags[j]
                and words[i] != words[j]
                and (Tag.VERB in between or words[i + 1] == "to")
            ):
                return _swapped(words, i, j)
        return None

    def sibling(self, words: Words, tags: Sequence[int]) -> Words | None:
        return self._replace(words, tags, lambda word, tag: _related(word, tag, _siblings))

    def other_word(self, words: Words, tags: Sequence[int]) -> Words | None:
        classes = [Tag.NOUN, Tag.VERB, Tag.ADJECTIVE]
        return self._replace(words, tags, lambda word, tag: self._drawn(word, tag, classes))

    def _drawn(self, word: str, tag: int, classes: Sequence[int]) -> Words:
        other = self.random.choice(self.by_tag[tag]) if tag in classes else word
        return [other] if other != word and not {word.lower(), other.lower()} & STOP_WORDS else []

    def _insert(self, words: Words, places: list[int], choices: Sequence[str]) -> Words | None:
        at = self.random.choice(places or [0])
        return [*words[:at], self.random.choice(choices), *words[at:]] if places else None

    def _replace(
        self, words: Words, tags: Sequence[int], others: Callable[[str, int], Words]
    ) -> Words | None:
        for i in self.random.sample(range(len(words)), len(words)):
            if choices := others(words[i], tags[i]):
                return [*words[:i], self.random.choice(choices), *words[i + 1 :]]
        return None


def _swapped(words: Words, i: int, j: int) -> Words:
    return [*words[:i], words[j], *words[i + 1 : j], words[i], *words[j + 1 :]]


def _usual_sense(word: str, tag: int) -> Any:
    is_open = tag in _PARTS_OF_SPEECH and word.islower() and word not in STOP_WORDS
    return next(iter(wordnet.synsets(word, _PARTS_OF_SPEECH[Tag(tag)])), None) if is_open else None


@cache
def _related(word: str, tag: int, kin: Callable[[Any], list[Any]]) -> Words:
    """Single words that SemCor has in the related sense."""
    sense = _usual_sense(word, tag)
    lemmas = [lemma for synset in (kin(sense) if sense else []) for lemma in synset.lemmas()]
    names = {lemma.name() for lemma in lemmas if lemma.count() > 1}
    return sorted(n for n in names - STOP_WORDS if n.isalpha() and not word.startswith(n[:4]))


@cache
def _opposites(word: str, tag: int) -> Words:
    sense = _usual_sense(word, tag)
    return [
        a.name()
        for own in (sense.lemmas() if sense else [])
        for a in own.antonyms()
        if a.name().isalpha()
    ]


def _itself(sense: Any) -> list[Any]:
    return [sense]


def _nearly(sense: Any) -> list[Any]:
    """Of a verb or an adjective. A broader noun says less."""
    return (
        [] if sense.pos() == "n" else [*sense.hypernyms(), *sense.also_sees(), *sense.similar_tos()]
    )


def _siblings(sense: Any) -> list[Any]:
    parents = sense.hypernyms() if sense.pos() == "n" else []
    return [other for parent in parents for other in parent.hyponyms() if other != sense]

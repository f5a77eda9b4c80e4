"""The papers' formulas, transcribed as plainly as possible, one pair at a time."""

import math
import re
from functools import cache

import numpy as np
from sacremoses import MosesTokenizer

from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import Taxonomy
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.senses import Senses
from sts_spark.lexicon.tagger import Tag
from sts_spark.lexicon.tagger import tag as tag_tokens
from sts_spark.lexicon.word_lists import EMPTY_LEMMAS, STOP_WORDS
from sts_spark.text.tokens import Tokens

_MOSES = MosesTokenizer("en")


def tokens(text):
    return _MOSES.tokenize(text.replace("\u2019", "'"), escape=False)


def ngrams(text, n):
    letters = "-" + "-".join(re.sub(r"[^\w\s]|_", "", text.lower()).split()) + "-"
    return [letters[i : i + n] for i in range(len(letters) - n + 1)]


def cosine(a, b):
    return float(np.dot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))


@cache
def _forms():
    return builtin(Dictionary).forms.to_list()


@cache
def _form_rows():
    return {form: row for row, form in enumerate(_forms())}


def tags(words):
    return list(map(Tag, tag_tokens(Tokens.of_lists([words]))))


def entry(word, tag):
    row = _form_rows().get(word.lower())
    if row is None or tag > Tag.NAME:
        return None
    return next(iter(builtin(Dictionary).readings.row(4 * row + tag % 4)), None)


def lemma(word, tag):
    found = entry(word, tag)
    return word.lower() if found is None else _forms()[builtin(Dictionary).lemmas[found]]


class Naive:
    def __init__(self, model):
        self.model = model
        self.vectors = {
            unit: dict(
                zip(map(str.lower, part.terms.to_list()), part.table.astype(float), strict=True)
            )
            for unit in ("word", "char2", "char3", "char4")
            for part in [model.parts[f"{unit}_vectors"]]
        }

    def score(self, method, a, b):
        if method.startswith("char"):
            unit, run = method.split("_")
            return cosine(*(self.char_vector(text, unit, run) for text in (a, b)))
        if method.startswith("word"):
            return cosine(*(self.word_vector(text, method) for text in (a, b)))
        return getattr(self, method)(a, b)

    def baseline(self, a, b):
        words = sorted({*a.split(), *b.split()})
        return cosine(*([float(word in text.split()) for word in words] for text in (a, b)))

    def char_vector(self, text, unit, run):
        known = self.vectors[unit]
        grams = [gram for gram in ngrams(text, int(unit[-1])) if gram in known]
        if run == "concat":
            return np.concatenate([vector * (gram in grams) for gram, vector in known.items()])
        return sum(known[gram] for gram in (grams if run == "sum" else set(grams)))

    def word_vector(self, text, method):
        words, total = tokens(text), 0
        for word, tag in zip(words, tags(words), strict=True):
            vector = self.vectors["word"].get(word.lower())
            if vector is None:
                continue
            if method == "word_ic":
                vector = vector * self.weight(word, tag, 5, 2)
            if method == "word_ic_unit":
                vector = vector / np.linalg.norm(vector) * self.weight(word, tag, 6, 3)
            total = total + vector
        return total

    def weight(self, word, tag, modifier, other):
        if tag in (Tag.ADJECTIVE, Tag.ADVERB):
            return modifier
        if (found := entry(word, tag)) is None:
            return other
        concept = builtin(Senses).concepts.row(found)[0]
        taxonomy, counts = builtin(Taxonomy), self.model.parts["concepts"].counts
        total = counts[taxonomy.roots & (taxonomy.classes == taxonomy.classes[concept])].sum()
        return -math.log(counts[concept] / total)

    def aligned_share(self, a, b, is_content):
        sides = tokens(a), tokens(b)
        links = self.model.align(*sides)
        counted = [
            any(link[side] == i for link in links)
            for side, words in enumerate(sides)
            for i, (word, tag) in enumerate(zip(words, tags(words), strict=True))
            if is_content(word, tag)
        ]
        return sum(counted) / len(counted)

    @staticmethod
    def is_content(word, tag):
        is_stop = word.lower() in STOP_WORDS or lemma(word, tag) in STOP_WORDS
        return any(map(str.isalnum, word)) and not is_stop

    def align(self, a, b):
        return self.aligned_share(a, b, self.is_content)

    def align_lccw(self, a, b):
        def is_content(word, tag):
            is_open = tag <= Tag.NAME or tag == Tag.NUMBER or (word.isupper() and len(word) > 1)
            return is_open and self.is_content(word, tag) and lemma(word, tag) not in EMPTY_LEMMAS

        if share := self.aligned_share(a, b, is_content):
            return share
        x, y = ([w.lower() for w in tokens(text) if any(map(str.isalnum, w))] for text in (a, b))
        runs = (
            n
            for n in range(1, len(x) + 1)
            for i in range(len(x) - n + 1)
            for j in range(len(y))
            if x[i : i + n] == y[j : j + n]
        )
        return 2 * max(runs, default=0) / (len(x) + len(y))

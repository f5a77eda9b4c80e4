"""What the aligner knows about each token, as numbers that its kernel can compare."""

import re
from typing import NamedTuple

import numpy as np
import Stemmer

from sts_spark.compiled import Array, inline
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.stop_words import STOP_WORDS
from sts_spark.lexicon.tagger import Tag
from sts_spark.methods.batch import Batch, shared
from sts_spark.text.characters import (
    ALPHANUMERIC,
    DIGIT,
    LETTER,
    LOWER,
    UPPER,
    classes_in,
    first_classes,
)
from sts_spark.text.index import fingerprints, intern, number
from sts_spark.text.memo import WordMemo
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings

PARAPHRASE_SIMILARITY = 0.9
LONGEST_NAME = 6

TOKEN = np.dtype(
    [
        ("form", np.int32),
        ("lemma", np.int32),
        ("form_stem", np.int32),
        ("lemma_stem", np.int32),
        ("initials_stem", np.int32),  # Set on the first token of a name of several.
        ("name_length", np.int32),  # Set on the first token of a name.
        ("name_type", np.uint8),
        ("tag", np.uint8),
        ("is_content", np.bool_),
        ("is_acronym", np.bool_),
        ("is_proper", np.bool_),
        ("ends_sentence", np.bool_),
        ("numeral", np.uint8),
    ],
    align=True,
)
EDGE = np.dtype([("token", np.int32), ("label", np.uint32), ("is_parent", np.bool_)], align=True)
_IN_DIGITS, _IN_WORDS = 1, 2

# Periods, commas and hyphens do not tell words apart, but 3.5 is not 35 and -5 is not 5.
_IDLE_MARKS = re.compile(r",(?=\d{3})|[.,-](?=[^\W\d])|(?<=[^\W\d])[.,-]")


class Words(NamedTuple):
    """A *word* is a lower-case form, lemma or part of either. Stems are numbered after words."""

    tokens: Array
    offsets: Array
    keys: Array
    """The fingerprint of each word."""
    paraphrases: Ragged
    """For each word, the words that paraphrase it."""
    hyphen_parts: Ragged
    """For each word, the stems of its parts."""
    edges: Ragged
    """For each token, its parent and children. No lists at all without a parse."""


class Lemmas(NamedTuple):
    words: Strings
    of_type: Array
    """The word that is each type's own form."""
    of_token: Array
    """The word that is each token's lemma."""


@shared
def lemmas(batch: Batch) -> Lemmas:
    dictionary, tokens = builtin(Dictionary), batch.tokens
    lemma_forms = dictionary.lemmas.take(batch.entries)
    used = np.zeros(dictionary.forms.size + 1, np.bool_)
    used[lemma_forms] = True
    forms = np.flatnonzero(used[:-1])
    words, ids = intern(Strings.join(tokens.lower_types, dictionary.forms.take(forms).packed()))
    word_of_form = np.empty(len(used), np.int32)
    of_type, word_of_form[forms] = np.split(ids, [tokens.types.size])
    of_token = np.where(lemma_forms >= 0, word_of_form.take(lemma_forms), of_type.take(tokens.ids))
    return Lemmas(words, of_type, of_token)


@shared
def describe(batch: Batch) -> Words:
    ids, (known, of_type, of_token) = batch.tokens.ids, lemmas(batch)
    name_types = _name_types(batch)
    names = _names(name_types, batch.tokens.offsets)
    parts, part_offsets = _hyphen_parts(known)
    words, word_ids = intern(Strings.join(known, parts, _initials(batch, names)))
    stems = words.size + number(_stem_keys(words).values)[1]
    _, part_stems, initials_stems = np.split(stems[word_ids], [known.size, known.size + parts.size])

    types = _describe_types(batch)
    types["form"], types["form_stem"] = of_type, stems[of_type]
    tokens = types.take(ids)
    tokens["lemma"], tokens["lemma_stem"] = of_token, stems.take(of_token)
    tokens["tag"], tokens["name_type"] = batch.tags, name_types
    tokens["is_content"] &= ~STOP_WORDS.has(known).take(of_token) | tokens["is_acronym"]
    tokens["numeral"][(batch.tags == Tag.NUMBER) & (tokens["numeral"] == 0)] = _IN_WORDS
    first_tokens = names.values[names.offsets[:-1]]
    tokens["name_length"][first_tokens] = names.lengths
    tokens["initials_stem"][first_tokens] = initials_stems
    return Words(
        tokens,
        batch.tokens.offsets,
        fingerprints(words),
        batch.parts["paraphrases"].among(words),
        Ragged(part_stems, part_offsets),
        _edges(batch),
    )


@inline
def similarity(words: Words, i: int, j: int) -> float:
    """1 for a shared stem, 0.9 for a paraphrase and otherwise 0."""
    a, b = words.tokens[i], words.tokens[j]
    if same_stem(words, i, j):
        return 1.0
    if a.is_content == b.is_content and may_paraphrase(words, i, j):
        for word in (a.form, a.lemma):
            for k in range(words.paraphrases.offsets[word], words.paraphrases.offsets[word + 1]):
                if words.paraphrases.values[k] == b.form or words.paraphrases.values[k] == b.lemma:
                    return PARAPHRASE_SIMILARITY
    return 0.0


@inline
def same_stem(words: Words, i: int, j: int) -> bool:
    a, b = words.tokens[i], words.tokens[j]
    return bool(
        (a.form_stem == b.form_stem)
        | (a.form_stem == b.lemma_stem)
        | (a.lemma_stem == b.form_stem)
        | (a.lemma_stem == b.lemma_stem)
    )


@inline
def may_paraphrase(words: Words, i: int, j: int) -> bool:
    """Four may stand for 4, but not for five, nor 4 for 5, whatever a paraphrase list says."""
    return bool(words.tokens[i].numeral == 0 or words.tokens[i].numeral != words.tokens[j].numeral)


def _describe_types(batch: Batch) -> Array:
    strings, classes = batch.tokens.types, batch.tokens.type_classes
    types = np.zeros(strings.size, TOKEN)
    types["is_acronym"] = (classes & (UPPER | LOWER) == UPPER) & (strings.lengths > 1)
    types["is_content"] = (classes & ALPHANUMERIC > 0) & ~batch.is_one_of(STOP_WORDS)
    types["is_content"] &= ~batch.ignored
    is_common = builtin(Dictionary).is_common(batch.forms) | types["is_acronym"]
    types["is_proper"] = types["is_content"] & ~is_common
    types["numeral"] = _IN_DIGITS * (classes & (DIGIT | LETTER) == DIGIT)
    types["ends_sentence"] = np.isin(fingerprints(strings), fingerprints(Strings.of(".!")))
    return types


@WordMemo
def _stem_keys(words: Strings) -> Ragged:
    """Fingerprints of Snowball stems, less idle marks: U.S. is US and 1,000 is 1000."""
    bare = [word if word.isalnum() else _IDLE_MARKS.sub("", word) for word in words.to_list()]
    stems = Stemmer.Stemmer("english", 0).stemWords(bare)
    return Ragged(fingerprints(Strings.of(stems)), np.arange(words.size + 1))


def _hyphen_parts(words: Strings) -> tuple[Strings, Array]:
    """The parts of all hyphenated words, and the offsets that divide them between the words."""
    rows = np.unique(np.searchsorted(words.ends, np.flatnonzero(words.data == ord("-")), "right"))
    rows = rows[classes_in(words.take(rows)) & ALPHANUMERIC > 0]
    split = [word.split("-") for word in words.take(rows).to_list()]
    split = [parts if all(parts) else [] for parts in split]
    counts = np.zeros(words.size + 1, np.int64)
    counts[rows + 1] = [len(parts) for parts in split]
    return Strings.of(part for parts in split for part in parts), np.cumsum(counts)


def _name_types(batch: Batch) -> Array:
    if batch.options.parse:
        return batch.parse.name_types
    has_capital = first_classes(batch.tokens.types) & UPPER > 0
    is_name: Array = (batch.tags == Tag.NAME) & has_capital.take(batch.tokens.ids)
    return is_name.view(np.uint8)


def _names(name_types: Array, offsets: Array) -> Ragged:
    """The positions of each run of tokens of one name type."""
    opens = np.ones(len(name_types) + 1, np.bool_)
    opens[1:-1] = name_types[1:] != name_types[:-1]
    opens[offsets] = True
    positions = np.flatnonzero(name_types)
    return Ragged(positions, np.append(np.flatnonzero(opens[positions]), len(positions)))


def _initials(batch: Batch, names: Ragged) -> Strings:
    types = batch.tokens.lower_types
    letters = types.data[types.starts[batch.tokens.ids[names.values]]]
    return Strings.of_offsets(np.where(letters < 0x80, letters, ord("?")), names.offsets)


def _edges(batch: Batch) -> Ragged:
    if not batch.options.parse:
        return Ragged(np.zeros(0, EDGE), np.zeros(1, np.int64))
    children = np.flatnonzero(batch.parse.heads >= 0)
    parents = batch.parse.heads[children]
    edges = np.zeros(2 * len(children), EDGE)
    edges["token"] = np.concatenate([parents, children])
    edges["label"] = np.tile(batch.parse.labels[children], 2)
    edges["is_parent"][: len(children)] = True
    return Ragged.grouping(edges, np.concatenate([children, parents]), len(batch.tags))

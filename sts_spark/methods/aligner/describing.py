"""From a batch of texts to the `Words` that the aligner works on."""

import re
from typing import NamedTuple

import numpy as np
import Stemmer

from sts_spark.compiled import Array, kernel
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.stop_words import STOP_WORDS
from sts_spark.lexicon.tagger import Tag
from sts_spark.methods.aligner.words import EDGE, TOKEN, Words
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
from sts_spark.text.index import Index, fingerprints, intern, number
from sts_spark.text.memo import WordMemo
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings

_IN_DIGITS, _IN_WORDS = 1, 2
_NUMBER = int(Tag.NUMBER)
_FINAL_MARKS = Index.of(Strings.of(".!"))

# Periods, commas and hyphens do not tell words apart, but 3.5 is not 35 and -5 is not 5.
_IDLE_MARKS = re.compile(r"[.,-](?:(?<=,)(?=\d{3})|(?=[^\W\d])|(?<=[^\W\d].))")


class Lemmas(NamedTuple):
    words: Strings
    of_type: Array
    """The word that is each type's own form."""
    of_token: Array
    """The word that is each token's lemma."""


@shared
def lemmas(batch: Batch) -> Lemmas:
    dictionary, tokens = builtin(Dictionary), batch.tokens
    forms, places = _place_lemmas(batch.lemmas, tokens.ids, batch.forms, dictionary.forms.size)
    words, ids = intern(Strings.join(tokens.lower_types, dictionary.forms.take(forms).packed()))
    return Lemmas(words, ids[: tokens.types.size], ids.take(places))


@shared
def describe(batch: Batch) -> Words:
    known, of_type, of_token = lemmas(batch)
    name_types = _name_types(batch)
    names = Ragged(*_names(batch.tokens.by_text(name_types)))
    parts, part_offsets = _hyphen_parts(known)
    words, word_ids = intern(Strings.join(known, parts, _initials(batch, names)))
    keys = fingerprints(words)
    stems = number(_stem_keys(words, keys).values)[1].astype(np.uint32)
    _, part_stems, initials_stems = np.split(stems[word_ids], [known.size, known.size + parts.size])

    types = _describe_types(batch)
    types["form"], types["form_stem"] = of_type, stems[of_type]
    types["is_hyphenated"] = np.diff(part_offsets)[of_type] > 0
    tokens = _in_context(
        types,
        batch.tokens.ids,
        of_token,
        batch.tags,
        name_types,
        stems,
        STOP_WORDS.find_keys(keys) >= 0,
    )
    first_tokens = names.values[names.offsets[:-1]]
    tokens["name_length"][first_tokens] = names.lengths
    tokens["initials_stem"][first_tokens] = initials_stems
    return Words(
        tokens,
        batch.tokens.offsets,
        keys,
        stems,
        batch.parts["paraphrases"].among(keys),
        Ragged(part_stems, part_offsets),
        _edges(batch),
    )


def _describe_types(batch: Batch) -> Array:
    strings, classes = batch.tokens.types, batch.tokens.type_classes
    types = np.zeros(strings.size, TOKEN)
    types["is_acronym"] = (classes & (UPPER | LOWER) == UPPER) & (strings.lengths > 1)
    types["is_content"] = (classes & ALPHANUMERIC > 0) & ~batch.is_one_of(STOP_WORDS)
    types["is_content"] &= ~batch.ignored
    is_common = builtin(Dictionary).is_common(batch.forms) | types["is_acronym"]
    types["is_proper"] = types["is_content"] & ~is_common
    types["numeral"] = _IN_DIGITS * (classes & (DIGIT | LETTER) == DIGIT)
    types["ends_sentence"] = batch.is_one_of(_FINAL_MARKS)
    return types


@kernel
def _place_lemmas(lemmas: Array, ids: Array, forms: Array, kinds: int) -> tuple[Array, Array]:
    """The lemmas of inflected tokens, and each token's place among the types and then those."""
    places, inflected, count = ids.copy(), np.empty(len(ids), np.uint64), 0
    for i, lemma in enumerate(lemmas):
        inflected[np.uint64(count)] = i
        count += lemma != forms[np.uint64(ids[i])]
    ranks, distinct, known = np.full(kinds, -1, np.int32), np.empty(count, np.int32), 0
    for i in inflected[:count]:
        if ranks[lemmas[i]] < 0:
            ranks[lemmas[i]], distinct[known], known = known, lemmas[i], known + 1
        places[i] = len(forms) + ranks[lemmas[i]]
    return distinct[:known], places


@kernel
def _in_context(
    types: Array,
    ids: Array,
    lemmas: Array,
    tags: Array,
    name_types: Array,
    stems: Array,
    is_stop: Array,
) -> Array:
    tokens = np.empty(len(ids), types.dtype)
    for i, lemma in enumerate(lemmas):
        tokens[i] = kind = types[np.uint64(ids[i])]
        token = tokens[i]
        token.lemma, token.lemma_stem = lemma, stems[np.uint64(lemma)]
        token.tag, token.name_type = tags[i], name_types[i]
        token.is_content = kind.is_content & (kind.is_acronym | ~is_stop[np.uint64(lemma)])
        token.numeral = kind.numeral + _IN_WORDS * ((tags[i] == _NUMBER) & (kind.numeral == 0))
    return tokens


@WordMemo
def _stem_keys(words: Strings) -> Ragged:
    """Fingerprints of Snowball stems, less idle marks: U.S. is US and 1,000 is 1000."""
    bare = _IDLE_MARKS.sub("", words.terminated().decode()).encode()
    stems = b"\0".join(Stemmer.Stemmer("english", 0).stemWords(bare.split(b"\0")))
    return Ragged(fingerprints(Strings.of_terminated(stems)), np.arange(words.size + 1))


def _hyphen_parts(words: Strings) -> tuple[Strings, Array]:
    """The parts of all hyphenated words, and the offsets that divide them between the words."""
    hyphens = np.flatnonzero(words.data == ord("-"))
    rows = np.unique(np.searchsorted(words.ends, hyphens, "right"))
    starts = np.sort(np.concatenate([words.starts[rows], hyphens + 1]))
    ends = np.sort(np.concatenate([words.ends[rows], hyphens]))
    owners = np.sort(np.concatenate([rows, np.searchsorted(words.ends, hyphens, "right")]))
    is_whole = np.zeros(words.size, np.bool_)
    is_whole[rows] = classes_in(words.take(rows)) & ALPHANUMERIC > 0
    is_whole[owners[starts == ends]] = False
    kept = is_whole[owners]
    parts = Strings(words.data, starts[kept], ends[kept]).packed()
    return parts, Ragged.of_lengths(kept, np.bincount(owners[kept], minlength=words.size)).offsets


def _name_types(batch: Batch) -> Array:
    if batch.options.parse:
        return batch.parse.name_types
    has_capital = first_classes(batch.tokens.types) & UPPER > 0
    is_name: Array = (batch.tags == Tag.NAME) & has_capital.take(batch.tokens.ids)
    return is_name.view(np.uint8)


@kernel
def _names(name_types: Ragged) -> tuple[Array, Array]:
    """The positions of each run of tokens of one name type, and the offsets of the runs."""
    types, opens = name_types.values, np.zeros(len(name_types.values) + 1, np.bool_)
    opens[name_types.offsets] = True
    positions, offsets = np.empty((2, len(opens)), np.int64)
    count = runs = previous = 0
    for i, kind in enumerate(types):
        positions[np.uint64(count)], offsets[np.uint64(runs)] = i, count
        runs += (kind > 0) & (opens[i] | (kind != previous))
        count, previous = count + (kind > 0), kind
    offsets[runs] = count
    return positions[:count], offsets[: runs + 1]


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

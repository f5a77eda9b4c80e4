"""Each token in its context, as a record of numbers that kernels can compare.

A *word* is a lower-case form or lemma. Words are numbered in the table derived from the types, and
their stems in the table derived from that.
"""

import re

import numpy as np
import Stemmer

from sts_spark.analysis.pairs import PairBatch
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import Ragged, ahead
from sts_spark.kernels.simd import prefetch
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon import word_lists
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import USUALLY_A_NAME, Dictionary, type_entries, type_forms
from sts_spark.lexicon.paraphrases import Paraphrases
from sts_spark.lexicon.tagger import NO_CLASS, Tag, open_class
from sts_spark.text.characters import ALPHANUMERIC, DIGIT, LOWER, UPPER, shapes
from sts_spark.text.tokens import lower_types, type_shapes

LONGEST_NAME = 6

TOKEN = record_type(
    uint32="type form lemma form_stem lemma_stem initials_stem",
    # Rows of the paraphrases and of the dictionary, and the aligner's own fields. -1 is none.
    int32="form_paraphrases lemma_paraphrases dictionary_lemma partner competitor",
    float32="informativeness",
    # A name's length, and the stem of its initials, are set on its first token.
    uint8="tag name_type name_length numeral initial",
    bool="is_word is_content is_acronym is_proper is_capitalised is_hyphenated is_empty "
    "is_negation is_idle ends_sentence",
)

_WORD = record_type(uint32="stem", int32="form paraphrases", uint8="lists", bool="is_hyphenated")
_AHEAD = 32
_IN_DIGITS, _IN_WORDS = 1, 2
_NAME, _NUMBER = int(Tag.NAME), int(Tag.NUMBER)
_OTHER_LETTER, _HYPHEN = b"?-"

# Periods, commas and hyphens do not tell words apart, but 3.5 is not 35 and -5 is not 5.
_IDLE_MARKS = re.compile(r"[.,-](?:(?<=,)(?=\d{3})|(?=[^\W\d])|(?<=[^\W\d].))")


def describe(pairs: PairBatch) -> Ragged:
    """A `TOKEN` for each token of each side."""
    texts = pairs.texts
    types, paraphrases = texts.types, texts.parts["paraphrases"]
    ids, offsets = pairs.by_side(texts.tokens.ids)
    size = len(ids)
    tokens = np.empty(size, TOKEN)
    _in_context(
        ids,
        pairs.by_side(texts.tags).values,
        pairs.by_side(texts.parse.name_types).values if texts.options.parse else None,
        pairs.by_side(texts.is_ignored).values,
        _out_of_context(types, paraphrases),
        _readings(types),
        _words(types.derived, paraphrases),
        tokens,
    )
    initials = Ragged(np.empty(size, np.uint8), np.zeros(size // 2 + 1, np.int64))
    firsts = np.empty(size // 2, np.int64)
    if count := _find_names(Ragged(tokens, offsets), firsts, initials):
        ids = types.derived.add(Strings.of_offsets(initials.values, initials.offsets[: count + 1]))
        tokens["initials_stem"][firsts[:count]] = _stems(types.derived).take(ids)
    return Ragged(tokens, offsets)


@column
def hyphen_parts(words: StringTable, new: slice) -> Ragged:
    """The stems of each word's parts, if it has hyphens and something on both sides of each."""
    strings = words.strings.window(new)
    lengths = np.zeros(strings.size, np.int64)
    hyphens, parts = (strings.data == _HYPHEN).nonzero()[0], []
    if not len(hyphens):
        return Ragged.of_lengths(np.empty(0, np.uint32), lengths)
    rows = np.bincount(strings.ends.searchsorted(hyphens, "right")).nonzero()[0]
    rows = rows[(shapes(strings.take(rows))["classes"] & ALPHANUMERIC) > 0]
    for row, word in zip(rows.tolist(), strings.take(rows).to_list(), strict=True):
        if all(pieces := word.split("-")):
            parts += pieces
            lengths[row] = len(pieces)
    return Ragged.of_lengths(_stem_ids(words, Strings.of(parts)), lengths)


@column
def _stems(words: StringTable, new: slice) -> Array:
    return _stem_ids(words, words.strings.take(new))


def _stem_ids(words: StringTable, strings: Strings) -> Array:
    """Of Snowball stems, less idle marks: U.S. is US and 1,000 is 1000."""
    bare = _IDLE_MARKS.sub("", strings.terminated().decode()).encode()
    stems = b"\0".join(Stemmer.Stemmer("english", 0).stemWords(bare.split(b"\0")))
    return words.derived.add(Strings.of_terminated(stems))


@column
def _words(words: StringTable, new: slice, paraphrases: Paraphrases) -> Array:
    keys = words.keys[new]
    described = np.empty(len(keys), _WORD)
    described["stem"] = _stems(words)[new]
    described["form"] = builtin(Dictionary).index.find_keys(keys)
    described["paraphrases"] = paraphrases.index.find_keys(keys)
    described["lists"] = word_lists.lists_holding(keys)
    parts = hyphen_parts(words).offsets
    described["is_hyphenated"] = parts[1:][new] > parts[new]
    return described


@column
def _readings(types: StringTable, new: slice) -> Array:
    """For each type, the word that is its lemma in each open class, and then its own form."""
    dictionary, words = builtin(Dictionary), types.derived
    readings = words.add(lower_types(types).take(new))[:, None].repeat(NO_CLASS + 1, axis=1)
    lemmas = dictionary.lemmas.take(type_entries(types)[new])
    is_inflected = (lemmas >= 0) & (lemmas != type_forms(types)[new, None])
    readings[:, :NO_CLASS][is_inflected] = words.add(dictionary.forms.take(lemmas[is_inflected]))
    return readings


@column
def _out_of_context(types: StringTable, new: slice, paraphrases: Paraphrases) -> Array:
    readings = _readings(types)[new]
    tokens = np.zeros(len(readings), TOKEN)
    _describe_types(
        types.strings.take(new),
        lower_types(types).take(new),
        type_shapes(types)[new],
        readings,
        _words(types.derived, paraphrases),
        builtin(Dictionary).profiles,
        builtin(Dictionary).informativeness,
        tokens,
    )
    return tokens


@kernel
def _describe_types(
    types: Strings,
    lower: Strings,
    type_shapes: Array,
    readings: Array,
    words: Array,
    profiles: Array,
    informativeness: Array,
    tokens: Array,
) -> None:
    for i, token in enumerate(tokens):
        word, classes = words[readings[i, NO_CLASS]], type_shapes[i].classes
        token.form = readings[i, NO_CLASS]
        token.form_stem = word.stem
        token.form_paraphrases = word.paraphrases
        token.informativeness = informativeness[word.form]
        token.partner = token.competitor = -1
        token.numeral = _IN_DIGITS * ((classes & ALPHANUMERIC) == DIGIT)
        token.is_word = (classes & ALPHANUMERIC) > 0
        token.is_content = token.is_word and not word.lists & word_lists.STOP_WORD
        token.is_acronym = (classes & (UPPER | LOWER)) == UPPER and (
            types.ends[i] - types.starts[i] > 1
        )
        is_common = 0 < profiles[word.form] < USUALLY_A_NAME or token.is_acronym
        token.is_proper = token.is_content and not is_common
        token.is_capitalised = (type_shapes[i].first & UPPER) > 0
        token.is_hyphenated = word.is_hyphenated
        token.is_negation = (word.lists & word_lists.NEGATION) > 0
        token.is_idle = (word.lists & word_lists.IDLE_MARK) > 0
        token.ends_sentence = (word.lists & word_lists.FINAL_MARK) > 0
        if lower.starts[i] < lower.ends[i]:
            initial = lower.data[lower.starts[i]]
            token.initial = initial if initial < 0x80 else _OTHER_LETTER


@kernel
def _in_context(
    ids: Array,
    tags: Array,
    name_types: Array | None,
    is_ignored: Array,
    types: Array,
    readings: Array,
    words: Array,
    tokens: Array,
) -> None:
    for i in range(len(ids)):
        coming = ahead(ids, i, _AHEAD)
        prefetch(types, coming, 2)
        prefetch(readings, coming * (NO_CLASS + 1), 1)
        prefetch(words, types[ahead(ids, i, _AHEAD // 2)].form, 1)
        tokens[i] = kind = types[ids[i]]
        token, tag = tokens[i], tags[i]
        token.type = ids[i]
        token.tag = tag
        token.lemma = readings[ids[i], np.uint64(open_class(tag))]
        lemma = words[token.lemma]
        token.lemma_stem = lemma.stem
        token.lemma_paraphrases = lemma.paraphrases
        token.dictionary_lemma = lemma.form
        is_stop = ((lemma.lists & word_lists.STOP_WORD) > 0) & ~kind.is_acronym
        token.is_content = kind.is_content & ~is_stop & ~is_ignored[i]
        token.is_proper = kind.is_proper & ~is_ignored[i]
        token.is_empty = (lemma.lists & word_lists.EMPTY_LEMMA) > 0
        token.numeral = kind.numeral + _IN_WORDS * ((tag == _NUMBER) & (kind.numeral == 0))
        if name_types is None:
            token.name_type = (tag == _NAME) & kind.is_capitalised
        else:
            token.name_type = name_types[i]


@kernel
def _find_names(texts: Ragged, firsts: Array, initials: Ragged) -> int:
    """A name is a run of tokens of one type. List those short enough to have an acronym."""
    tokens, count = texts.values, 0
    for text in range(len(texts.offsets) - 1):
        i, end = texts.offsets[text], texts.offsets[text + 1]
        while i < end:
            length, name_type = 1, tokens[i].name_type
            if name_type:
                while i + length < end and tokens[i + length].name_type == name_type:
                    length += 1
                tokens[i].name_length = min(length, LONGEST_NAME + 1)
            if 1 < length <= LONGEST_NAME:
                for k in range(length):
                    initials.values[initials.offsets[count] + k] = tokens[i + k].initial
                initials.offsets[count + 1] = initials.offsets[count] + length
                firsts[count] = i
                count += 1
            i += length
    return count

"""Unweighted sums of the built-in word vectors, from bytes to cosine in one kernel.

It is the general path's own steps, joined, over arrays that last from call to call. That leaves
little to pay for a call, however small.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sts_spark.analysis import vector_sums
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import as_step, kernel, step
from sts_spark.kernels.index import Index, fingerprint, prefetch_slots, slot_of
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.strings import Strings
from sts_spark.model.subwords import wordllama
from sts_spark.model.vectors import Embedding
from sts_spark.text import byte_pairs, characters, moses
from sts_spark.text.tokens import remembered

RUN_BYTES = 200_000
"""Of text in a call, leaving room for one long text more."""
_MOST_BYTES = 300_000
_WORDS, _PIECES = 1 << 19, 1 << 22
_ROOM = 3 * _MOST_BYTES
"""A byte of text gives at most a token, and so a space and one and a half bytes in lower case."""
_STARTS, _ENDS, _OFFSETS, _NEW_OFFSETS, _ROW_OFFSETS, _SIDES = range(6)

_find_unstable = as_step(characters.find_unstable)
_write_spans = as_step(moses.write_moses_spans)
_write_lower_case = as_step(characters.write_lower_case)
_write_subwords = as_step(byte_pairs.write_subwords)
_list_rows = as_step(vector_sums.list_rows)
_write_cosines = as_step(vector_sums.write_cosines)
_write_unit_vectors = as_step(vector_sums.write_unit_vectors)


class _Workspace(NamedTuple):
    """One thread's tables, the words that it has seen, and room for a call's work."""

    characters: characters.Characters
    abbreviations: moses.Abbreviations
    vocabulary: byte_pairs.BpeVocabulary
    known: Index
    words: Embedding
    size: Array
    """How many words are known."""
    numbers: Array
    """Rows of scratch."""
    keys: Array
    ids: Array
    lower: Array
    merging: byte_pairs.MergingRoom
    rows: Array
    ones: Array
    weights: Array
    sums: Array


def cosines(first: Strings, second: Strings) -> Array | None:
    """A lone first text is in every pair. None if there is too much text."""
    found = np.empty((1, len(second.starts)))
    return found[0] if _run(_cosines, (first, second), found) else None


def unit_vectors(texts: Strings) -> Array | None:
    found = np.empty((texts.size, wordllama().table.shape[1]), np.float32)
    return found if _run(_unit_vectors, (texts,), found) else None


def _run(work: Callable[..., int], sides: tuple[Strings, ...], found: Array) -> bool:
    space = remembered(_new_space)
    return not work(sides, False, space, found) or not work(
        tuple(map(characters.normalise, sides)), True, space, found
    )


def _new_space() -> _Workspace:
    """Memory that is never touched costs nothing."""
    vectors = wordllama()
    pieces = Ragged(np.empty(_PIECES, np.int32), np.zeros(_WORDS + 1, np.int64))
    return _Workspace(
        characters.CHARACTERS,
        moses.abbreviations(),
        vectors.vocabulary,
        Index(np.zeros(_WORDS, np.uint64), np.full(2 * _WORDS, -1, np.int32)),
        Embedding(pieces, vectors.scales, vectors.table),
        np.zeros(1, np.int64),
        np.zeros((_SIDES + 1, _ROOM), np.int64),
        np.empty(_ROOM, np.uint64),
        np.empty(_ROOM, np.uint32),
        np.empty(_ROOM, np.uint8),
        byte_pairs.MergingRoom.of_size(_ROOM, _MOST_BYTES),
        np.empty(_ROOM, np.int32),
        np.ones(_MOST_BYTES, np.float32),
        np.empty((1, _ROOM), np.float32),
        vector_sums.scratch(2, vectors.table),
    )


@step
def _make_room(space: _Workspace, size: int) -> None:
    """When the table may fill up it starts afresh, and the common words are soon back."""
    known = space.size[0]
    if known + size >= _WORDS or space.words.pieces.offsets[known] + 3 * size >= _PIECES:
        space.size[0] = 0
        for slot in range(len(space.known.slots)):
            space.known.slots[slot] = -1


@step
def _learn(words: Strings, space: _Workspace) -> None:
    known, count = space.size[0], len(words.starts)
    (values, offsets), ends = space.words.pieces, space.numbers[_NEW_OFFSETS][: count + 1]
    _write_lower_case(words, space.characters, space.lower, ends)
    new = Ragged(values[offsets[known] :], offsets[known : known + count + 1])
    _write_subwords(Strings(space.lower, ends[:-1], ends[1:]), space.vocabulary, space.merging, new)
    for word in range(count):
        offsets[known + 1 + word] += offsets[known]
    space.size[0] += count


@step
def _read(texts: Strings, space: _Workspace, done: int) -> None:
    """Add the texts' lists of words to those of `done` texts."""
    offsets = space.numbers[_OFFSETS][done : done + len(texts.starts) + 1]
    starts, ends, index, keys = (
        space.numbers[_STARTS],
        space.numbers[_ENDS],
        space.known,
        space.keys,
    )
    tokens = Strings(texts.data, starts, ends)
    count = _write_spans(texts, space.characters.classes, space.abbreviations, tokens, offsets)
    for text in range(len(texts.starts)):
        offsets[text + 1] += offsets[0]
    keys, ids, new = keys[:count], space.ids[offsets[0] :], 0
    for i in range(count):
        keys[i] = fingerprint(texts.data, starts[i], ends[i])
    for i in range(count):
        prefetch_slots(index, keys, i)
        slot = slot_of(index, keys[i])
        if index.slots[slot] < 0:
            index.slots[slot] = space.size[0] + new
            index.keys[space.size[0] + new] = keys[i]
            starts[new], ends[new] = starts[i], ends[i]
            new += 1
        ids[i] = index.slots[slot]
    _learn(Strings(texts.data, starts[:new], ends[:new]), space)


@step
def _as_rows(
    space: _Workspace, sides: tuple[Strings, ...], is_normal: bool
) -> tuple[Embedding, bool]:
    """Also whether the texts were taken: they must be few enough, and need no normalising."""
    size = texts = unstable = 0
    for side in sides:
        size += len(side.data) + len(side.starts)
    for side in sides:
        if size <= _MOST_BYTES and not is_normal:
            unstable += _find_unstable(side, space.characters.classes, space.numbers[_STARTS])
    is_taken = size <= _MOST_BYTES and not unstable
    _make_room(space, size * is_taken)
    for side in sides:
        if is_taken:
            _read(side, space, texts)
            texts += len(side.starts)
    offsets, ends = space.numbers[_OFFSETS][: texts + 1], space.numbers[_ROW_OFFSETS][: texts + 1]
    words = Ragged(space.ids[: offsets[texts]], offsets)
    count = _list_rows(
        words, space.ones, space.words.pieces, Ragged(space.rows, ends), space.weights[0]
    )
    return Embedding(
        Ragged(space.rows[:count], ends), space.words.scales, space.words.table
    ), is_taken


@kernel
def _cosines(both: tuple[Strings, ...], is_normal: bool, space: _Workspace, found: Array) -> int:
    """Returns 1 if it declines."""
    rows, is_taken = _as_rows(space, both, is_normal)
    if is_taken:
        sides, firsts = space.numbers[_SIDES][: 2 * found.size], len(both[0].starts)
        for pair in range(found.size):
            sides[2 * pair] = min(pair, firsts - 1)
            sides[2 * pair + 1] = firsts + pair
        _write_cosines(rows, space.weights, sides, space.sums, found)
    return not is_taken


@kernel
def _unit_vectors(
    sides: tuple[Strings, ...], is_normal: bool, space: _Workspace, found: Array
) -> int:
    rows, is_taken = _as_rows(space, sides, is_normal)
    if is_taken:
        _write_unit_vectors(rows, space.weights[0], space.sums, found)
    return not is_taken

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sts_spark import Model
from sts_spark.kernels.index import Index
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.string_table import StringTable, column, intern
from sts_spark.kernels.strings import Strings
from sts_spark.text import tokens
from tests import invented


@given(st.lists(st.text("ab\0é", max_size=20), max_size=300))
def test_strings_are_numbered_and_found_as_by_a_dict(words):
    distinct, ids = intern(Strings.of(words))
    assert distinct.to_list() == list(dict.fromkeys(words))
    assert distinct.take(ids).to_list() == words
    assert Index.of(Strings.of(words)).find(Strings.of([*words, "?"])).tolist() == [
        *map(words.index, words),
        -1,
    ]


def test_numbering_survives_the_growth_of_its_table():
    words = [str(n % 150_000) for n in range(400_000)]
    assert intern(Strings.of(words))[1].tolist() == list(map(int, words))


@column
def spelling(table, new):
    words = table.strings.take(new)
    return Ragged.of_lengths(words.packed().data, words.lengths)


@given(st.lists(st.lists(st.text("abc", max_size=3), max_size=9)))
def test_a_column_answers_as_its_function_does(calls):
    table = StringTable()
    for words in calls:
        ids = table.add(Strings.of(words))
        assert Strings.of_offsets(*spelling(table)).take(ids).to_list() == words


def test_a_column_asks_about_each_string_once_and_goes_with_its_part():
    class Part(list):
        __hash__ = object.__hash__

    @column
    def lengths(table, new, asked):
        asked += table.strings.take(new).to_list()
        return table.strings.lengths[new]

    table, part = StringTable(), Part()
    for words in (["a", "b", "a"], ["b", "cc"]):
        table.add(Strings.of(words))
        found = lengths(table, part)
    assert (part, found.tolist()) == (["a", "b", "cc"], [1, 1, 2])
    del part
    gc.collect()
    assert not table.columns_by_part


def test_scores_are_the_same_on_any_thread_and_whatever_is_remembered(monkeypatch):
    model, calls = Model.load(), [invented.pairs(20, seed) for seed in range(40)]
    expected = [model.score(*pairs) for pairs in calls]
    monkeypatch.setattr(tokens, "_MOST_BYTES", 9000)
    monkeypatch.setattr(tokens, "_BYTES_BETWEEN_CHECKS", 0)
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_array_equal(list(threads.map(lambda p: model.score(*p), calls)), expected)

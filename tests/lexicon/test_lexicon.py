import math
import random
from importlib.resources import files

import numpy as np
import pytest

from sts_spark import Model
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import NOUN, ConceptCounts, Taxonomy
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.senses import Senses, lesk
from sts_spark.lexicon.tagger import Tag
from tests import naive


def concept(offset):
    taxonomy = builtin(Taxonomy)
    return np.flatnonzero((taxonomy.offsets == offset) & (taxonomy.classes == NOUN))[0]


def test_the_lexicon_is_within_its_budget():
    assert (
        sum(len(file.read_bytes()) for file in (files("sts_spark.lexicon") / "data").iterdir())
        < 8_000_000
    )


def test_the_built_in_counts_are_the_published_ones():
    table, dog = builtin(ConceptCounts), concept(2084071)
    assert table.counts[dog] == 24_545
    assert table.information_content[dog] == pytest.approx(8.949, abs=1e-3)
    assert builtin(Senses).first[naive.entry("dogs", Tag.NOUN)] == dog
    assert np.isfinite(table.information_content).all()
    assert table.information_content.min() == 0


def test_tags_depend_on_context():
    assert naive.tags("They can book a book .".split()) == [
        Tag.PRONOUN, Tag.MODAL, Tag.VERB, Tag.DETERMINER, Tag.NOUN, Tag.PUNCTUATION,
    ]  # fmt: skip


def test_lesk_follows_the_context():
    def sense(*words):
        entries = np.array([naive.entry(word, Tag.NOUN) for word in words], np.int32)
        return builtin(Taxonomy).offsets[lesk(Ragged(entries, np.array([0, len(words)])))[0]]

    assert sense("bank") == 9213565
    assert sense("bank", "deposit", "mortgage", "institution", "lending") == 8420278


def test_readings_and_senses_are_wordnets(wordnet):
    dictionary, offsets = builtin(Dictionary), builtin(Taxonomy).offsets
    for form in [
        *random.Random(0).sample(dictionary.forms.to_list(), 2000),
        "geese",
        "was",
        "axes",
    ]:
        row = dictionary.index.find(Strings.of([form]))[0]
        for number, pos in enumerate("nv"):
            senses = builtin(Senses).concepts.take(dictionary.readings.row(4 * row + number))
            bases = [base for base in wordnet._morphy(form, pos) if "_" not in base]
            expected = {at for base in bases for at in wordnet._lemma_pos_offset_map[base][pos]}
            assert set(offsets[senses.values]) == expected, form


def test_counts_survive_export_and_import(job, tmp_path):
    job("export-ic", tmp_path / "ic.dat")
    assert "\n1740n 188998572 ROOT\n" in (tmp_path / "ic.dat").read_text()
    job("import-ic", tmp_path / "ic.dat", "--model", tmp_path / "model")
    np.testing.assert_array_equal(
        Model.load(tmp_path / "model").parts["concepts"].counts, builtin(ConceptCounts).counts
    )


def test_nltk_reads_exported_counts(job, tmp_path, wordnet, monkeypatch):
    import nltk
    from nltk.corpus.reader.wordnet import WordNetICCorpusReader, information_content

    job("export-ic", tmp_path / "ic.dat")
    monkeypatch.setattr(nltk.data, "path", [*nltk.data.path, str(tmp_path)])
    table = WordNetICCorpusReader(str(tmp_path), "ic.dat").ic("ic.dat")
    assert information_content(wordnet.synset("dog.n.01"), table) == pytest.approx(
        -math.log(24_545 / 188_998_572)
    )


def test_counts_of_another_wordnet_are_refused(refusal, tmp_path):
    (tmp_path / "ic.dat").write_text("wnver::x\n1740n 10 ROOT\n1741n 5\n")
    assert "line 3" in refusal("import-ic", tmp_path / "ic.dat", "--model", tmp_path / "model")
    assert not (tmp_path / "model").exists()

"""The tagger and the sense choosers on SemCor, and concept counts on Brown. Needs NLTK's data."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import nltk
import numpy as np
from nltk.corpus import brown, treebank, wordnet
from sts_spark.commands.building import count_concepts

from benchmarks.race import one_core, race
from scripts import semcor
from sts_spark import Model
from sts_spark.io.terminal import table
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import Taxonomy
from sts_spark.lexicon.dictionary import type_entries
from sts_spark.lexicon.ic_files import parse_counts
from sts_spark.lexicon.senses import Senses, lesk
from sts_spark.lexicon.tagger import PENN_TAGS, Tag, by_class, tag
from sts_spark.spark import session
from sts_spark.spark.corpus import CorpusRequest
from sts_spark.text.tokens import Tokens

_COARSE = np.array(
    [{Tag.NAME: Tag.NOUN, Tag.MODAL: Tag.VERB, Tag.POSSESSIVE: Tag.TO}.get(t, t) for t in Tag]
)
"""To the twelve universal tags."""


class Tagged:
    def __init__(self, sentences: Iterable[list[semcor.Word]]) -> None:
        listed = list(sentences)
        self.words = [word for sentence in listed for word in sentence]
        self.tokens = Tokens.of_lists([[word.text for word in sentence] for sentence in listed])
        self.tags = tag(self.tokens)

    def tag_accuracy(self) -> float:
        gold = np.array([word.tag for word in self.words])
        return float(np.mean((_COARSE[self.tags] == _COARSE[gold])[gold != semcor.UNTAGGED]))

    def sense_accuracies(self) -> list[float]:
        """On sense-tagged nouns and verbs of one word, with our own tags and lemmas."""
        gold = np.array(
            [_offset(w.sense_key) if w.tag in (Tag.NOUN, Tag.VERB) else 0 for w in self.words]
        )
        entries = by_class(self.tokens, self.tags, type_entries(self.tokens.types), -1)
        chosen = builtin(Senses).first[entries], lesk(self.tokens.by_text(entries))
        return [float(np.mean((builtin(Taxonomy).offsets[c] == gold)[gold > 0])) for c in chosen]


def _offset(key: str) -> int:
    try:
        return int(wordnet.lemma_from_key(key).synset().offset())
    except (ValueError, KeyError, nltk.corpus.reader.WordNetError):
        return 0


def brown_correlation() -> float:
    """With the published `ic-brown-add1`, over the concepts that occur."""
    published = str(nltk.data.load("corpora/wordnet_ic/ic-brown-add1.dat", format="text"))
    with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
        Path(scratch, "brown.txt").write_text("\n".join(map(" ".join, brown.sents())))
        count_concepts(session.start(), CorpusRequest([f"{scratch}/brown.txt"]), f"{scratch}/model")
        ours = Model.load(f"{scratch}/model").parts["concepts"]
        occurs = ours.counts > builtin(Taxonomy).propagate(np.ones(len(ours.counts)))
    theirs = parse_counts(published.splitlines(), "ic-brown-add1")
    return float(
        np.corrcoef(ours.information_content[occurs], theirs.information_content[occurs])[0, 1]
    )


def main() -> None:
    held_out = Tagged(semcor.sentences(semcor.documents(held_out=True)))
    news = Tagged(
        semcor.as_moses(
            [semcor.Word(w, PENN_TAGS.get(t, Tag.OTHER)) for w, t in sentence if t != "-NONE-"]
        )
        for sentence in treebank.tagged_sents()
    )
    with one_core():
        seconds = race({"tag": lambda: tag(news.tokens)}, 9)["tag"]
    first, by_lesk = held_out.sense_accuracies()
    figures = {
        "coarse tags, held-out SemCor": held_out.tag_accuracy(),
        "coarse tags, Penn Treebank sample": news.tag_accuracy(),
        "tokens tagged per second": f"{len(news.words) / seconds:,.0f}",
        "first sense, held-out SemCor": first,
        "Lesk, held-out SemCor": by_lesk,
        "IC on Brown against ic-brown-add1": brown_correlation(),
    }
    print(table(["measure", "value"], figures.items()))


if __name__ == "__main__":
    main()

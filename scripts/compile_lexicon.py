"""Rebuild the built-in lexicon from NLTK's WordNet, `wordnet_ic` and SemCor: `make lexicon`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import nltk
import numpy as np
from nltk.corpus import wordnet

from scripts import semcor, train_tagger
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.records import to_arrays
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import file_name
from sts_spark.lexicon.concepts import Taxonomy
from sts_spark.lexicon.dictionary import OPEN_CLASSES, USUALLY_A_NAME, Dictionary
from sts_spark.lexicon.function_words import OPPOSITES
from sts_spark.lexicon.ic_files import parse_counts
from sts_spark.lexicon.paraphrases import Paraphrases
from sts_spark.lexicon.relations import ANTONYM, HYPERNYM, SAME, Contrasts, Relations
from sts_spark.lexicon.senses import Glosses, Senses
from sts_spark.lexicon.word_lists import STOP_WORDS

TARGET = Path(__file__).parent.parent / "sts_spark" / "lexicon" / "data"
COMMON = 1500
"""A word counted this often says nothing about the sense of its neighbours."""
USUAL_SENSES, HYPERNYM_STEPS = 2, 3
"""How far the search for a word's hypernyms goes: across its senses, and up from each."""
FUNCTION_WORDS = [
    ("a", "an"), ("n't", "not"), ("'t", "not"), ("'s", "is"), ("'re", "are"), ("'m", "am"),
    ("'ve", "have"), ("'ll", "will"), ("``", '"'), ("''", '"'), (";", ","),
]  # fmt: skip
"""Pairs that WordNet has no place for."""

Entry = tuple[str, str]


class WordNet:
    """NLTK's WordNet, numbered."""

    def __init__(self) -> None:
        self.concepts = [s for pos in "nv" for s in wordnet.all_synsets(pos)]
        self.concept_ids = {synset: i for i, synset in enumerate(self.concepts)}
        self.senses: dict[Entry, list[Any]] = {
            (lemma, pos): [wordnet.synset_from_pos_and_offset(pos, at) for at in offsets[pos]]
            for lemma, offsets in sorted(wordnet._lemma_pos_offset_map.items())
            for pos in OPEN_CLASSES
            if pos in offsets and "_" not in lemma
        }
        self.entry_ids = {entry: i for i, entry in enumerate(self.senses)}
        self.uses = {
            entry: [_uses(entry[0], synset) for synset in synsets]
            for entry, synsets in self.senses.items()
        }
        self.counts = _word_counts()
        inflected = {form for entry in self.senses for form in _inflections(*entry)}
        irregular = {form for pos in OPEN_CLASSES for form in wordnet._exception_map[pos]}
        seen = {word for word, count in self.counts.items() if count > 1}
        self.forms = sorted(form for form in inflected | irregular | seen if "_" not in form)
        self.form_ids = {form: i for i, form in enumerate(self.forms)}

    def readings(self, form: str, pos: str) -> list[Entry]:
        entries = [(lemma, pos) for lemma in wordnet._morphy(form, pos) if "_" not in lemma]
        return sorted(entries, key=lambda entry: -sum(self.uses[entry]))

    def profile(self, form: str) -> int:
        """The classes that a form can be in, the likeliest one, and whether that is inflected."""
        best = {
            c: found[0] for c, pos in enumerate(OPEN_CLASSES) if (found := self.readings(form, pos))
        }
        if not best:
            return 0
        top = max(best, key=lambda c: sum(self.uses[best[c]]) + len(self.uses[best[c]]))
        is_name = all(
            form.capitalize() in synset.lemma_names() for synset in self.senses[best[top]][:1]
        )
        return (
            sum(1 << c for c in best)
            + 16 * top
            + 64 * (best[top][0] != form)
            + USUALLY_A_NAME * is_name
        )

    def lemma(self, form: str) -> str:
        entries = [entry for pos in OPEN_CLASSES for entry in self.readings(form, pos)]
        return max(entries, key=lambda entry: sum(self.uses[entry]), default=(form, ""))[0]


def _uses(word: str, synset: Any) -> int:
    return sum(lemma.count() for lemma in synset.lemmas() if lemma.name().lower() == word)


def _inflections(lemma: str, pos: str) -> Iterator[str]:
    """Every form that WordNet's rules of detachment lead back to this lemma."""
    yield lemma
    for ending, base in wordnet.MORPHOLOGICAL_SUBSTITUTIONS[pos]:
        if lemma.endswith(base):
            yield lemma.removesuffix(base) + ending


def _gloss_words(synset: Any) -> list[str]:
    text = " ".join([synset.definition(), *synset.examples()]).lower()
    return re.findall(r"'?[a-z0-9]+(?:-[a-z0-9]+)*", text)


def _word_counts() -> Counter[str]:
    counts = Counter(w.text.lower() for s in semcor.sentences(semcor.documents()) for w in s)
    counts.update(word for synset in wordnet.all_synsets() for word in _gloss_words(synset))
    return counts


def _ragged(lists: Sequence[Sequence[int]]) -> Ragged:
    values = np.array([value for values in lists for value in values], np.int32)
    return Ragged.of_lengths(values, np.array([len(values) for values in lists]))


def dictionary(net: WordNet) -> Dictionary:
    readings = [net.readings(form, pos) for form in net.forms for pos in OPEN_CLASSES]
    return Dictionary(
        forms=Strings.of(net.forms),
        counts=np.array([net.counts[form] for form in net.forms] + [0], np.int32),
        readings=_ragged([[net.entry_ids[entry] for entry in entries] for entries in readings]),
        lemmas=np.array([net.form_ids[lemma] for lemma, _ in net.senses] + [-1], np.int32),
        profiles=np.array([net.profile(form) for form in net.forms] + [0], np.uint8),
    )


def senses(net: WordNet) -> Senses:
    ids = net.concept_ids
    return Senses(
        _ragged([[ids[s] for s in synsets if s in ids] for synsets in net.senses.values()])
    )


def glosses(net: WordNet) -> Glosses:
    ambiguous = {
        synset for synsets in net.senses.values() if len(synsets) > 1 for synset in synsets
    }

    def signature(synset: Any) -> list[int]:
        names = [n.lower() for s in [synset, *synset.hypernyms()] for n in s.lemma_names()]
        words = {word for word in names + _gloss_words(synset) if net.counts[word] < COMMON}
        return sorted({net.form_ids[net.lemma(word)] for word in words if word in net.form_ids})

    return Glosses(_ragged([signature(s) if s in ambiguous else [] for s in net.concepts]))


def taxonomy(net: WordNet) -> Taxonomy:
    parents = [synset.hypernyms() + synset.instance_hypernyms() for synset in net.concepts]
    return Taxonomy(
        offsets=np.array([synset.offset() for synset in net.concepts], np.int32),
        classes=np.array([OPEN_CLASSES.index(synset.pos()) for synset in net.concepts], np.uint8),
        hypernyms=_ragged([sorted(net.concept_ids[s] for s in synsets) for synsets in parents]),
        uncounted=Strings.of(_ic_file("stoplist.txt").split()),
    )


def paraphrase_pairs(net: WordNet) -> Iterator[tuple[str, str]]:
    """Synonyms, derived forms and similar adjectives, in any sense."""
    yield from FUNCTION_WORDS
    members: dict[Any, set[str]] = {}
    for (word, _), synsets in net.senses.items():
        for synset in synsets:
            members.setdefault(synset, set()).add(word)
    for synset, words in members.items():
        near = [synset, *synset.similar_tos(), *synset.verb_groups()]
        yield from ((a, b) for a in words for other in near for b in members.get(other, ()))
        for lemma in synset.lemmas():
            for relative in lemma.derivationally_related_forms() + lemma.pertainyms():
                if "_" not in lemma.name() + relative.name():
                    yield lemma.name().lower(), relative.name().lower()


def relations(net: WordNet) -> Relations:
    opposites = {
        (one.name().lower(), other.name().lower())
        for synset in wordnet.all_synsets()
        for lemma in synset.lemmas()
        for antonym in lemma.antonyms()
        for kin in (lambda word: word.synset().lemmas(), _with_derived_forms)
        for one, other in product(kin(lemma), kin(antonym))
    }
    members = defaultdict(list)
    for (word, _), synsets in net.senses.items():
        for synset in synsets[:USUAL_SENSES]:
            members[synset].append(word)
    broader = {
        pair
        for synset, words in members.items()
        for ancestor in _ancestors(synset, HYPERNYM_STEPS)
        for pair in product(words, members.get(ancestor, ()))
    }
    ids = net.form_ids
    links = {(*sorted(pair), ANTONYM) for pair in opposites}
    links |= {(a, b, HYPERNYM) for a, b in broader if not {a, b} & STOP_WORDS}
    known = ((ids[a], ids[b], kind) for a, b, kind in links if a != b and a in ids and b in ids)
    owners, others, kinds = np.array(sorted(known), np.int32).T
    return Relations(Ragged.grouping(SAME * others + kinds, owners, len(ids)))


def contrasts(net: WordNet) -> Contrasts:
    """Function words have only the listed axes, as WordNet's for them are of rare senses."""
    axes: dict[Any, int] = {}

    def poles_of(synset: Any) -> Iterator[int]:
        for other in (a.synset() for lemma in synset.lemmas() for a in lemma.antonyms()):
            axis = axes.setdefault(frozenset((synset, other)), len(OPPOSITES) + len(axes))
            yield 2 * axis + (synset < other)

    def poles(word: str, pos: str) -> Iterator[int]:
        for rank, synset in enumerate(net.senses[word, pos]):
            own = [lemma for lemma in synset.lemmas() if lemma.name().lower() == word]
            if rank < USUAL_SENSES:
                kin = [k for lemma in own for k in _with_derived_forms(lemma) + lemma.pertainyms()]
                heads = synset.similar_tos() if synset.pos() == "s" else []
                for near in [*(lemma.synset() for lemma in kin), *heads]:
                    yield from poles_of(near)
            elif any(lemma.antonyms() for lemma in own):
                yield from poles_of(synset)

    by_entry = {entry: set(poles(*entry)) for entry in net.senses}
    listed = {
        word: 2 * axis + pole
        for axis, sides in enumerate(OPPOSITES)
        for pole, words in enumerate(sides)
        for word in words.split()
    }
    lists, parents = [], []
    for form in net.forms:
        entries = [entry for pos in OPEN_CLASSES for entry in net.readings(form, pos)]
        found = {pole for entry in entries if form not in STOP_WORDS for pole in by_entry[entry]}
        lists.append(
            [listed[form]] if form in listed else sorted(p for p in found if p ^ 1 not in found)
        )
        nouns = [net.senses[entry][0] for entry in entries if entry[1] == "n"]
        above = [*nouns[0].hypernyms(), *nouns[0].instance_hypernyms()] if nouns else []
        parents.append(net.concept_ids[min(above)] if above else -1)
    return Contrasts(_ragged([*lists, []]), np.array([*parents, -1], np.int32))


def _with_derived_forms(lemma: Any) -> list[Any]:
    return [lemma, *lemma.derivationally_related_forms()]


def _ancestors(synset: Any, steps: int) -> Iterator[Any]:
    for parent in synset.hypernyms() if steps else ():
        yield parent
        yield from _ancestors(parent, steps - 1)


def _ic_file(name: str) -> str:
    return str(nltk.data.load(f"corpora/wordnet_ic/{name}", format="text"))


def save(table: Any) -> None:
    path = TARGET / file_name(type(table))
    np.savez_compressed(path, allow_pickle=False, **to_arrays(table))
    print(f"{path.name}: {path.stat().st_size:,} bytes")


def main() -> None:
    net = WordNet()
    for build in (dictionary, senses, glosses, taxonomy, relations, contrasts):
        save(build(net))
    save(Paraphrases.of_pairs(paraphrase_pairs(net)))
    save(parse_counts(_ic_file("ic-bnc-add1.dat").splitlines(), "ic-bnc-add1.dat"))
    save(train_tagger.train())


if __name__ == "__main__":
    main()

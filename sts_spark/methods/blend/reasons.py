"""Conflicts in words."""

from sts_spark.analysis.canonical import CanonicalBatch
from sts_spark.analysis.facts.conflicts import SURE, Conflict, findings
from sts_spark.analysis.facts.leftovers import relinked
from sts_spark.analysis.pairs import PairBatch
from sts_spark.lexicon.function_words import Function

_WORDING = {
    Conflict.OPPOSITE: "{} is the opposite of {}",
    Conflict.ROLE: "{} and {} have swapped roles",
    Conflict.SIBLING: "{} differs from {}",
    Conflict.SUBSTITUTION: "{} stands in place of {}",
    Conflict.STRAY_NEGATION: "only one text says {}",
}


def reasons(pair: PairBatch) -> list[str]:
    """Of a batch of two texts. Mere signs of a conflict are given only if there is no sure one."""
    texts = pair.texts
    if not isinstance(texts, CanonicalBatch):
        return []
    (found,) = findings(pair)
    kinds = [kind for kind in Conflict if found[kind]["count"]]
    said = []
    for kind in [kind for kind in kinds if kind < SURE] or kinds:
        _, i, j = found[kind].tolist()
        if kind == Conflict.ROLE and i >= texts.tokens.offsets[1]:
            i, j = sorted(relinked(pair).sides.values["partner"][[i, j]])
        if kind == Conflict.NEGATION:
            is_first = relinked(pair).notes[i]["function"] in (
                Function.NEGATOR,
                Function.WEAK_NEGATOR,
            )
            which, word = ("first", j) if is_first else ("second", i)
            said.append(f"only the {which} text negates {texts.source_of(word)}")
        else:
            wording = _WORDING.get(kind, "{} conflicts with {}")
            said.append(wording.format(texts.source_of(i), texts.source_of(j)))
    return said

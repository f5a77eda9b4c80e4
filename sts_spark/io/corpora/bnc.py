"""The XML edition of the British National Corpus.

Each sentence is parsed alone. No document type is ever seen, so no entity can be declared.
"""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from sts_spark.io.corpora.format import Format, Passage, Tally

_SENTENCE_START = re.compile(r"<s[\s>]")
_CLASSES = {"SUBST": "n", "VERB": "v"}
_MODAL = "VM0"


def _sentences(records: list[str], tally: Tally) -> Iterator[Passage]:
    for record in records:
        tally["texts read"] += "<bncDoc" in record
        if start := _SENTENCE_START.search(record, record.find("</teiHeader>") + 1):
            sentence = ElementTree.fromstring(f"{record[start.start() :]}</s>")
            text = "".join(token.text or "" for token in sentence.iter() if token.tag in ("w", "c"))
            lemmas = (
                f"{_CLASSES[word.attrib['pos']]}:{word.get('hw', '').replace(' ', '_')}"
                for word in sentence.iter("w")
                if word.get("pos") in _CLASSES and word.get("c5") != _MODAL
            )
            if text.strip():
                yield Passage(text.strip(), " ".join(lemmas))
            else:
                tally["sentences without words dropped"] += 1


BNC = Format(lambda head: b"<bncDoc" in head[:4096], _sentences, "</s>", "</bncDoc>")

"""SemCor as tagged, Moses-style tokens."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import nltk

from sts_spark.lexicon.tagger import PENN_TAGS, Tag

UNTAGGED = -1


class Word(NamedTuple):
    text: str
    tag: int
    sense_key: str = ""


def documents(held_out: bool | None = None) -> list[Path]:
    """Every tenth document is held out of the tagger's training."""
    paths = sorted(Path(str(nltk.data.find("corpora/semcor/"))).glob("*/tagfiles/*.xml"))
    return [path for i, path in enumerate(paths) if held_out in (None, i % 10 == 0)]


def sentences(paths: list[Path]) -> Iterator[list[Word]]:
    for path in paths:
        for sentence in ElementTree.parse(path).iter("s"):
            yield as_moses([word for element in sentence for word in _words(element)])


def as_moses(words: list[Word]) -> list[Word]:
    """Turn Penn's `do n't` into `don 't`, and its quotes into plain ones."""
    out: list[Word] = []
    for word in words:
        if word.text == "n't" and out:
            out[-1] = out[-1]._replace(text=out[-1].text + "n")
        out.append(
            word._replace(text={"n't": "'t", "``": '"', "''": '"'}.get(word.text, word.text))
        )
    return out


def _words(element: ElementTree.Element) -> list[Word]:
    """A phrase has one tag, which goes to its head, or to each capitalised word of a name."""
    parts = [part for part in re.split("[_ ]", element.text or "") if part]
    tag = Tag.PUNCTUATION if element.tag == "punc" else PENN_TAGS.get(element.get("pos", ""))
    tag = Tag.OTHER if tag is None else tag
    if tag == Tag.NOUN and parts and all(part.istitle() for part in parts) and len(parts) > 1:
        tag = Tag.NAME
    if len(parts) == 1:
        key = f"{element.get('lemma')}%{element.get('lexsn')}" if element.get("lexsn") else ""
        return [Word(parts[0], tag, key)]
    head = {Tag.VERB: 0, Tag.NOUN: len(parts) - 1}.get(tag)
    return [
        Word(part, tag if i == head or (tag == Tag.NAME and part[0].isupper()) else UNTAGGED)
        for i, part in enumerate(parts)
    ]

"""MediaWiki XML dumps.

Each page is parsed alone. No document type is ever seen, so no entity can be declared.
"""

import html
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from sts_spark.io.corpora.format import Format, Passage, Tally
from sts_spark.io.corpora.plain import lines

_LEFT_BY_GENSIM = re.compile(r"'{2,}|^[=*#:; ]+|[= ]+$", re.MULTILINE)
"""Bold and italic marks, list bullets and the rules around headings."""


def _articles(records: list[str], tally: Tally) -> Iterator[Passage]:
    from gensim.corpora.wikicorpus import filter_wiki

    for record in records:
        start = record.find("<page>")
        if start < 0:
            continue
        page = ElementTree.fromstring(f"{record[start:]}</page>")
        markup = page.findtext("revision[last()]/text", "")
        tally["pages read"] += 1
        if not _is_in_article_namespace(page):
            tally["pages of other namespaces dropped"] += 1
        elif page.find("redirect") is not None or markup.lstrip()[:9].upper() == "#REDIRECT":
            tally["redirects dropped"] += 1
        else:
            text = _LEFT_BY_GENSIM.sub("", html.unescape(filter_wiki(markup)))
            yield from lines(text.split("\n"), tally)


def _is_in_article_namespace(page: ElementTree.Element) -> bool:
    """Old exports have no `ns`, and name the namespace in the title: `Talk:Anarchism`."""
    if (namespace := page.findtext("ns")) is not None:
        return namespace == "0"
    return not re.match(r"\w+( talk)?:\S", page.findtext("title", ""))


MEDIAWIKI = Format(lambda head: b"<mediawiki" in head[:4096], _articles, "</page>", "</mediawiki>")

"""The same paragraphs, written in each corpus format."""

import bz2
import gzip
import json
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq


def text(folder, articles):
    (folder / "corpus.txt").write_text(
        "".join(f"{line}\n" for lines in articles for line in lines), "utf-8"
    )


def wikiextractor(folder, articles):
    documents = "".join(
        '<doc id="1" title="T">\n{}\n\n</doc>\n'.format("\n".join(lines)) for lines in articles
    )
    (folder / "wiki_00.bz2").write_bytes(bz2.compress(documents.encode()))


def jsonl(folder, articles):
    rows = (json.dumps({"id": i, "Text": "\n".join(lines)}) for i, lines in enumerate(articles))
    (folder / "corpus.jsonl").write_text("\n".join(rows))


def parquet(folder, articles):
    pq.write_table(
        pa.table({"text": [*("\n".join(lines) for lines in articles), None]}),
        folder / "corpus.parquet",
    )


def gigaword(folder, articles):
    def document(kind, lines):
        paragraphs = "".join(
            "<P>\n{}\n</P>\n".format(escape(line).replace(" ", "\n", 1)) for line in lines
        )
        headline = "<HEADLINE>\nheadline\n</HEADLINE>"
        return f'<DOC id="X" type="{kind}" >\n{headline}\n<TEXT>\n{paragraphs}</TEXT>\n</DOC>\n'

    documents = [
        document("advis", ["To editors"]),
        *(document("story", lines) for lines in articles),
    ]
    (folder / "afp_eng_200905.gz").write_bytes(gzip.compress("".join(documents).encode()))
    (folder / "README.txt").write_text("About this corpus\n")


def bnc(folder, articles):
    def sentence(line):
        words = "".join(
            f'<w c5="UNC" hw="x" pos="UNC">{escape(word)} </w>' for word in line.split()
        )
        return f'<s n="1"><hi>{words}</hi><gap/></s>\n'

    (folder / "A" / "A0").mkdir(parents=True)
    for i, lines in enumerate(articles):
        body = "".join(map(sentence, lines))
        header = "<teiHeader><title>header</title></teiHeader>"
        (folder / "A" / "A0" / f"A0{i}.xml").write_text(
            f"<bncDoc>{header}<wtext>{body}</wtext></bncDoc>\n", "utf-8"
        )


def page(markup, namespace=0, more=""):
    revision = f"<revision><id>2</id><text>{escape(markup)}</text></revision>"
    return f"<page><title>T</title><ns>{namespace}</ns>{more}{revision}</page>\n"


def mediawiki(folder, articles):
    streams = [
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><siteinfo/>\n',
        page("chatter", 1) + page("#REDIRECT [[T]]", more='<redirect title="T"/>'),
        *(
            page("{{box|x}}" + "\n".join(lines).replace("dog", "'''[[Canis|dog]]'''"))
            for lines in articles
        ),
        "</mediawiki>\n",
    ]
    (folder / "multistream.xml.bz2").write_bytes(
        b"".join(bz2.compress(stream.encode()) for stream in streams)
    )
    (folder / "multistream-index.txt.bz2").write_bytes(bz2.compress(b"600:1:T\n"))


WRITERS = [text, wikiextractor, jsonl, parquet, gigaword, bnc, mediawiki]

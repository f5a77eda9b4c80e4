import bz2
import gzip
import random
from contextlib import closing

import pytest

from sts_spark.spark.corpus import Corpus, CorpusRequest
from sts_spark.spark.session import configured
from tests import corpus_files, invented

ARTICLES = [[*invented.sentences(20, seed), "Salt & pepper"] for seed in range(3)]


def read(spark, path, **options):
    with closing(Corpus(spark, CorpusRequest([str(path)], **options))) as corpus:
        return sorted(row.text for row in corpus.passages.collect()), corpus.tally


@pytest.mark.parametrize("write", corpus_files.WRITERS)
def test_every_format_is_recognised_and_gives_the_same_text(spark, tmp_path, write):
    write(tmp_path, ARTICLES)
    assert read(spark, tmp_path)[0] == sorted(line for lines in ARTICLES for line in lines)


def test_what_is_dropped_is_counted_by_reason(spark, tmp_path):
    corpus_files.mediawiki(tmp_path, ARTICLES)
    corpus_files.gigaword(tmp_path, ARTICLES)
    _, tally = read(spark, tmp_path)
    assert tally["pages read"] == 5
    assert tally["redirects dropped"] == tally["pages of other namespaces dropped"] == 1
    assert tally["documents of type advis dropped"] == 1
    assert "To editors" in read(spark, tmp_path / "*.gz", format="gigaword-all")[0]


def test_one_dump_is_split_with_every_page_read_once(spark, tmp_path):
    rng = random.Random(0)
    articles = [[f"page {n} {rng.randbytes(100).hex()}"] for n in range(1500)]
    corpus_files.mediawiki(tmp_path, articles)
    with configured(spark, {"spark.sql.files.maxPartitionBytes": "50000"}):
        assert spark.read.text(str(tmp_path / "multistream.xml.bz2")).rdd.getNumPartitions() > 4
        assert read(spark, tmp_path)[0] == sorted(line for (line,) in articles)


def test_stray_bytes_and_odd_file_names_are_read(spark, tmp_path):
    (tmp_path / "a [1], 100%.txt").write_bytes(b"\xef\xbb\xbfone \xff\r\ntwo\r\n")
    texts, tally = read(spark, tmp_path)
    assert texts == ["one \ufffd", "two"]
    assert tally["records with invalid UTF-8 mended"] == 1


WHOLE = "\n".join(invented.sentences(300)).encode()
BOMB = (
    '<!DOCTYPE m [<!ENTITY e SYSTEM "good.txt">]>'
    "<mediawiki><page><ns>0</ns><revision><text>&e;</text></revision></page></mediawiki>"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.gz", gzip.compress(WHOLE)[:-200]),
        ("cut.bz2", bz2.compress(WHOLE)[:-200]),
        ("fake.bz2", WHOLE),
        ("cut.xml", b'<bncDoc><s n="1"><w>a</w></s><s n="2"><w>b</w>'),
        ("entity.xml", BOMB.encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corrupt_file_fails_the_job_by_name_or_is_skipped(
    job, refusal, corpus, tmp_path, name, content
):
    (tmp_path / name).write_bytes(content)
    command = ("vocab", corpus, tmp_path / name, "--model", tmp_path / "model", "--units", "char2")
    assert f"{tmp_path / name} is corrupt" in refusal(*command)
    assert not (tmp_path / "model").exists()
    summary = job(*command, "--skip-corrupt").err
    assert "1 corrupt files dropped" in summary
    assert "1,500 passages kept" in summary


def test_missing_empty_and_unreadable_corpora_are_refused(refusal, tmp_path):
    def message(name):
        return refusal("train", tmp_path / name, "--model", tmp_path / "model")

    (tmp_path / "blank.txt").write_text("\n \n")
    (tmp_path / "wide.txt").write_text("some text", "utf-16")
    (tmp_path / "rows.jsonl").write_text('{"body": "some text"}\n')
    assert "does not exist" in message("nowhere")
    assert "is empty" in message("blank.txt")
    assert "not UTF-8" in message("wide.txt")
    assert "--text-column: body" in message("rows.jsonl")
    assert not (tmp_path / "model").exists()


def test_real_dumps_are_read(spark, data):
    for dump in (data / "mediawiki").iterdir():
        texts, tally = read(spark, dump)
        assert tally["pages read"] > 0
        assert sum("[[" in text or "{{" in text for text in texts) < len(texts) / 20


def test_wikiextractors_escapes_are_undone(spark, tmp_path):
    (tmp_path / "wiki_00").write_text('<doc id="1">\nAT&amp;T is &lt; R&D&copy.\n</doc>\n')
    assert read(spark, tmp_path)[0] == ["AT&T is < R&D&copy."]

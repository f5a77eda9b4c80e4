"""The corpus formats by name, in the order in which they are tried."""

from sts_spark.io.corpora import bnc, gigaword, mediawiki, plain

FORMATS = {
    "parquet": plain.PARQUET,
    "jsonl": plain.JSONL,
    "wikiextractor": plain.WIKIEXTRACTOR,
    "gigaword": gigaword.GIGAWORD,
    "gigaword-all": gigaword.GIGAWORD_ALL,
    "mediawiki": mediawiki.MEDIAWIKI,
    "bnc": bnc.BNC,
    "text": plain.TEXT,
}

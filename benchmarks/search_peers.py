"""The peers of `dedupe` and `match`, each as a whole job. The first argument names one."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def semhash(path: str, out: str) -> None:
    """At its default threshold."""
    from semhash import SemHash

    from benchmarks.peers import static_model

    table = pq.read_table(path)
    texts = table["text"].to_pylist()
    found = SemHash.from_records(texts, model=static_model(quantised=False)).self_deduplicate()
    kept = set(found.selected)
    marks = pa.array([None if text in kept else 0 for text in texts], pa.int64())
    pq.write_table(table.append_column("duplicate_of", marks), out)


def tf_idf(left_path: str, right_path: str, out: str) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    from sts_spark.kernels.threads import cores

    left, right = map(pq.read_table, (left_path, right_path))
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    rows = vectoriser.fit_transform(left["text"].to_pylist() + right["text"].to_pylist())
    best = sp_matmul_topn(rows[: len(left)], rows[len(left) :].T, 1, n_threads=cores()).tocoo()
    matches = left.take(best.row).append_column("match", right["text"].take(best.col))
    pq.write_table(matches, out)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

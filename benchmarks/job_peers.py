"""Peers that are whole jobs, from file to file. The first argument names one."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sts_spark.kernels.threads import cores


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

    left, right = map(pq.read_table, (left_path, right_path))
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    rows = vectoriser.fit_transform(left["text"].to_pylist() + right["text"].to_pylist())
    best = sp_matmul_topn(rows[: len(left)], rows[len(left) :].T, 1, n_threads=cores()).tocoo()
    matches = left.take(best.row).append_column("match", right["text"].take(best.col))
    pq.write_table(matches, out)


def polars_and_model2vec(model: str, path: str, out: str) -> None:
    """It scores on a thread for each core."""
    import polars as pl

    from benchmarks.peers import saved_model2vec

    score, is_csv = saved_model2vec(model), path.endswith(".csv")
    rows = (pl.read_csv if is_csv else pl.read_ndjson)(path)
    with ThreadPoolExecutor(cores()) as pool:
        scores = pool.map(lambda r: score(r["a"].to_list(), r["b"].to_list()), rows.iter_slices())
        rows = rows.with_columns(score=np.concatenate(list(scores)))
    (rows.write_csv if is_csv else rows.write_ndjson)(out)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

"""Unit vectors as a column."""

import numpy as np
import pyarrow as pa

from sts_spark.methods.scorer import Model

EMBEDDING = pa.list_(pa.float32())


def embedding_column(model: Model, texts: pa.Array, method: str) -> pa.Array:
    """Null where a text is, or has nothing to embed."""
    vectors = model.embed(texts, method)
    has_vector = ~np.isnan(vectors[:, 0])
    values = (vectors if has_vector.all() else vectors[has_vector]).ravel()
    offsets = np.append(0, has_vector.cumsum() * vectors.shape[1])
    valid = pa.py_buffer(np.packbits(has_vector, bitorder="little"))
    child = pa.Array.from_buffers(pa.float32(), len(values), [None, pa.py_buffer(values)])
    kind, buffers = pa.large_list(pa.float32()), [valid, pa.py_buffer(offsets)]
    column = pa.Array.from_buffers(kind, len(vectors), buffers, children=[child])
    return column.cast(EMBEDDING) if len(values) < 1 << 31 else column

"""Which Arrow types survive Spark, and converting those that do."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema
from pyspark.sql.types import StructField, StructType

from sts_spark.errors import StsError
from sts_spark.io.tables.cells import is_textual

_PLAIN = (
    *(pa.bool_(), pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.float32(), pa.float64()),
    *(pa.binary(), pa.large_binary(), pa.binary_view(), pa.date32()),
    *(pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.timestamp("us", "Etc/UTC")),
)


def unwritable(schema: pa.Schema) -> list[str]:
    """The columns that Spark's writers would change, or refuse."""
    return [f.name for f in schema if not all(map(_is_writable, _leaves(f.type)))]


def unreadable(schema: pa.Schema) -> list[str]:
    """The columns of a Parquet file that cannot be had back from Spark's reader by a cast."""

    def is_readable(kind: pa.DataType) -> bool:
        is_number = pa.types.is_integer(kind) or pa.types.is_duration(kind)
        return _is_writable(kind) or is_number or pa.types.is_timestamp(kind)

    return [f.name for f in schema if not all(map(is_readable, _leaves(f.type)))]


def cannot_carry(schema: pa.Schema, name: str, advice: str) -> StsError:
    return StsError(
        f"Spark cannot carry the column {name!r}, of type {schema.field(name).type}. {advice}"
    )


def to_spark(schema: pa.Schema) -> StructType:
    return StructType([StructField(f.name, from_arrow_type(_plain(f.type), True)) for f in schema])


def as_spark_takes(table: pa.Table, schema: StructType) -> list[pa.RecordBatch]:
    return table.cast(to_arrow_schema(schema)).to_batches()


def _is_writable(kind: pa.DataType) -> bool:
    return kind in _PLAIN or is_textual(kind) or (pa.types.is_decimal128(kind) and kind.scale >= 0)


def _leaves(kind: pa.DataType) -> Iterator[pa.DataType]:
    if pa.types.is_nested(kind) and kind.num_fields:
        for number in range(kind.num_fields):
            yield from _leaves(kind.field(number).type)
    else:
        yield kind


def _plain(kind: pa.DataType) -> pa.DataType:
    if is_textual(kind):
        return pa.string()
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _plain(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_plain(kind.key_type), _plain(kind.item_type))
    if pa.types.is_nested(kind):
        return pa.list_(_plain(kind.value_type))
    return pa.binary() if kind in (pa.large_binary(), pa.binary_view()) else kind

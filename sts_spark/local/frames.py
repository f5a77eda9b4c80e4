"""pandas, Polars and Arrow tables: taking columns out, and giving back the same kind."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io.tables import cells
from sts_spark.kernels.arrays import Array
from sts_spark.text.inputs import as_arrow


class Frame:
    """An Arrow table or record batch. Only the columns that a job names are ever converted."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[Any]:
        return list(self.frame.column_names)

    def column(self, name: Any) -> pa.Array:
        check_columns(self.names, [name])
        try:
            return cells.whole(self._arrow(name))
        except (pa.ArrowException, UnicodeError, OverflowError) as error:
            raise StsError(f"The column {name!r} cannot be read: {error}.") from None

    def text(self, name: Any) -> pa.Array:
        column = self.column(name)
        is_text = cells.is_textual(column.type) or cells.is_binary(column.type)
        return as_arrow(column.cast(cells.TEXT, safe=False) if is_text else cells.as_text(column))

    def adding(self, columns: Mapping[str, pa.Array]) -> Any:
        frame = self.frame
        for name, column in columns.items():
            frame = frame.append_column(name, column)
        return frame

    def of_table(self, table: pa.Table) -> Any:
        """Another table as this kind of frame."""
        return table

    def take(self, rows: Array, prefix: str = "") -> Any:
        """With nulls for -1, and the prefix on each name."""
        table = cells.takeable(pa.table(self.frame)).take(cells.or_null(rows))
        return self.of_table(table.rename_columns([f"{prefix}{name}" for name in self.names]))

    def beside(self, other: Any) -> Any:
        """With the columns of a frame of this kind and length."""
        return self.adding(dict(zip(other.column_names, other.columns, strict=True)))

    def where(self, rows: Array) -> Any:
        return self.take(rows)

    def _arrow(self, name: Any) -> Any:
        return self.frame[name]


class _PolarsFrame(Frame):
    @property
    def names(self) -> list[Any]:
        return list(self.frame.columns)

    def adding(self, columns: Mapping[str, pa.Array]) -> Any:
        return self.frame.hstack(self.of_table(pa.table(dict(columns))))

    def of_table(self, table: pa.Table) -> Any:
        return type(self.frame)(table)

    def take(self, rows: Array, prefix: str = "") -> Any:
        import polars as pl

        taken = self.frame.select(pl.all().gather(pl.Series(cells.or_null(rows))))
        return taken.select(pl.all().name.prefix(prefix))

    def beside(self, other: Any) -> Any:
        return self.frame.hstack(other)

    def _arrow(self, name: Any) -> Any:
        return self.frame[name].to_arrow()


class _PandasFrame(Frame):
    @property
    def names(self) -> list[Any]:
        return list(self.frame.columns)

    def adding(self, columns: Mapping[str, pa.Array]) -> Any:
        added = self.of_table(pa.table(dict(columns)))
        return self.frame.assign(**{name: added[name].array for name in columns})

    def of_table(self, table: pa.Table) -> Any:
        import pandas as pd

        nullable = {pa.float64(): pd.Float64Dtype(), pa.int64(): pd.Int64Dtype()}
        return table.to_pandas(types_mapper=nullable.get)

    def take(self, rows: Array, prefix: str = "") -> Any:
        frame = self.frame.reset_index(drop=True)
        if (rows < 0).any():  # NumPy's integers would turn into floats, and lose digits.
            frame = frame.astype(_nullable_types(frame))
        taken = frame.reindex(rows).reset_index(drop=True)
        return taken.add_prefix(prefix) if prefix else taken

    def beside(self, other: Any) -> Any:
        return self.frame.assign(**{name: other[name].array for name in other.columns})

    def where(self, rows: Array) -> Any:
        return self.frame.iloc[rows]

    def _arrow(self, name: Any) -> Any:
        column = self.frame[name]
        try:
            return pa.array(column)
        except (pa.ArrowTypeError, pa.ArrowInvalid):  # Numbers among the texts.
            return pa.array(column.astype("string"))


def _nullable_types(frame: Any) -> dict[Any, Any]:
    exact = frame.select_dtypes(["integer", "bool"]).head(0)
    return dict(exact.convert_dtypes().dtypes)


def as_frame(frame: Any) -> Frame:
    kinds = {f"{kind.__module__.split('.')[0]}.{kind.__name__}" for kind in type(frame).__mro__}
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return Frame(frame)
    if "pandas.DataFrame" in kinds:
        return _PandasFrame(frame)
    if "polars.DataFrame" in kinds:
        return _PolarsFrame(frame)
    raise StsError(
        f"Expected a Spark, pandas, Polars or Arrow table, and got a {type(frame).__name__}. "
        "Collect a lazy frame first. For lists of texts, use Model."
    )


def check_columns(columns: Sequence[Any], names: Sequence[Any]) -> None:
    for name in names:
        count = columns.count(name) if isinstance(name, str | int) else 0
        if count != 1:
            found = ", ".join(map(str, columns[:50]))
            how_many = "more than one" if count else "no"
            raise StsError(f"There is {how_many} column {name!r}. Columns found: {found}.")

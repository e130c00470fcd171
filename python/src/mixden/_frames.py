"""Turns each kind of table into Arrow, and a result back into that kind."""

import importlib.util
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from ._errors import ArgumentError
from ._types import Frame

_BATCH_ROWS = 1 << 16
_BATCH_BYTES = 64 << 20

LevelChooser = Callable[[str, bool], bool]
"""Says whether a level of an index becomes a column, given its name, which may be empty, and whether it holds times."""


class Source:
    """A table that was passed in. Its results are Arrow tables, unless a subclass knows better."""

    def __init__(self, arrow: pa.Table) -> None:
        self.arrow = arrow

    def stream(self) -> pa.Buffer:
        rows = self.arrow.num_rows
        batch_rows = _BATCH_ROWS
        if rows > 1:
            batch_rows = min(batch_rows, 1 + rows * _BATCH_BYTES // (1 + self.arrow.get_total_buffer_size()))
        counter = pa.MockOutputStream()  # a buffer that grew would be copied again and again
        self._write(counter, batch_rows)
        buffer = pa.allocate_buffer(counter.size())
        self._write(pa.FixedSizeBufferWriter(buffer), batch_rows)
        return buffer

    def _write(self, sink: pa.NativeFile, batch_rows: int) -> None:
        with pa.ipc.new_stream(sink, self.arrow.schema, options=_WRITING) as writer:
            writer.write_table(self.arrow, max_chunksize=batch_rows)

    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        """Return a result as this kind of table. same_rows says that it has a row for each of this one's."""
        return result

    def with_kept(self, result: pa.Table, keep: Any, rows: pa.ChunkedArray | None) -> Frame:
        """As like, with the kept columns in their own types. rows has the source of each row, if they differ."""
        for name in self._kept(result, keep):
            column = self.arrow[name] if rows is None else take(self.arrow.select([name]), rows)[0]
            result = result.set_column(result.column_names.index(name), name, column)
        return self.like(result, rows is None)

    def _kept(self, result: pa.Table, keep: Any) -> list[str]:
        names = result.column_names[: 1 if isinstance(keep, str | int) else len(keep)]
        return [name for name in names if self.arrow.column_names.count(name) == 1]


_WRITING = pa.ipc.IpcWriteOptions(use_threads=False)


class _Pandas(Source):
    def __init__(self, frame: Any, wants_level: LevelChooser) -> None:
        self._frame = frame
        names = [_name(label) for label in frame.columns.tolist()]
        columns = [_pandas_column(series) for _, series in frame.items()]
        for place, label in reversed(list(enumerate(frame.index.names))):
            level = frame.index.get_level_values(place)
            name = "" if label is None else _name(label)
            holds_times = level.dtype.kind == "M" or str(level.dtype.name).startswith("period")
            if (name or holds_times) and (name or "time") not in names and wants_level(name, holds_times):
                names.insert(0, name or "time")
                columns.insert(0, _pandas_column(level))
        super().__init__(pa.Table.from_arrays(columns, names))

    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        return _to_pandas(result, self._frame.index if same_rows else None)

    def with_kept(self, result: pa.Table, keep: Any, rows: pa.ChunkedArray | None) -> Frame:
        frame = super().with_kept(result, keep, rows)
        for name in self._kept(result, keep):
            if name in self._frame.columns:  # Arrow has no word for some of pandas' types
                column = self._frame[name].array
                frame[name] = column.copy() if rows is None else column.take(rows.to_numpy())
        return frame


class _PandasRow(Source):
    def __init__(self, arrow: pa.Table, label: object) -> None:
        super().__init__(arrow)
        self._label = label

    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        frame = _to_pandas(result, None)
        return frame.iloc[0].rename(self._label) if same_rows else frame


class _Polars(Source):
    def __init__(self, frame: Any) -> None:
        try:
            super().__init__(frame.to_arrow())
        except pa.ArrowInvalid:  # Arrow has no integers of 128 bits
            as_text = {name: str for name, kind in frame.schema.items() if str(kind).endswith("Int128")}
            super().__init__(frame.cast(as_text).to_arrow())

    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        return sys.modules["polars"].from_arrow(result)


class _Columns(Source):
    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        return {name: result[name].to_numpy() for name in result.column_names}


class _Rows(Source):
    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        return result.to_pylist()


class _OneRow(Source):
    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        return result.to_pylist()[0] if same_rows else result.to_pylist()


class _Matrix(Source):
    def like(self, result: pa.Table, same_rows: bool) -> Frame:
        return for_a_path(result)


def source(data: Any, wants_level: LevelChooser = lambda name, _: bool(name)) -> Source:
    """Neither pandas nor Polars is imported for this: if the data is theirs, they have been already."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(data, pandas.DataFrame):
        return _Pandas(data, wants_level)
    if pandas and isinstance(data, pandas.Series):
        if data.index.inferred_type == "string" and not wants_level("", True):  # a row, as frame.iloc[0] is
            return _PandasRow(_from_mapping(data.to_dict()).arrow, data.name)
        return _Pandas(data.to_frame("y" if data.name is None else data.name), wants_level)
    if polars and isinstance(data, polars.LazyFrame):
        return _Polars(data.collect())
    if polars and isinstance(data, polars.DataFrame | polars.Series):
        return _Polars(data if isinstance(data, polars.DataFrame) else data.to_frame())
    if isinstance(data, pa.Table):
        return Source(data)
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if isinstance(data, Sequence) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return _Rows(_from_mapping({name: [row.get(name) for row in data] for name in names}).arrow)
    if hasattr(data, "__arrow_c_stream__"):
        return Source(pa.table(data))
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _Matrix(_from_mapping({name: data[name] for name in data.dtype.names}).arrow)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _Matrix(_from_mapping({f"x{j}": values for j, values in enumerate(data.T)}).arrow)
    kinds = "a pandas, Polars or Arrow table, a dict of columns, a list of dicts, a 2-D array or a path"
    raise ArgumentError(f"a table is {kinds}, not {type(data).__name__}")


def take(table: pa.Table, rows: Any) -> pa.Table:
    """Table.take can't move the views in which Polars and DuckDB may hold text."""
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return table.cast(pa.schema(f.with_type(plain.get(f.type, f.type)) for f in table.schema)).take(rows)


def for_a_path(result: pa.Table) -> Frame:
    return _to_pandas(result, None) if importlib.util.find_spec("pandas") else result


def _from_mapping(data: Mapping[Any, Any]) -> Source:
    names = [_name(label) for label in data]
    lengths = {len(values) for values in data.values() if not _is_cell(values)}
    if len(lengths) > 1:
        raise ArgumentError(f"the columns have different lengths: {sorted(lengths)}")
    rows = next(iter(lengths), 1)
    columns = [column([values] * rows if _is_cell(values) else values) for values in data.values()]
    return (_Columns if lengths else _OneRow)(pa.Table.from_arrays(columns, names))


def _is_cell(value: object) -> bool:
    return isinstance(value, str | bytes) or not hasattr(value, "__len__")


def _name(label: object) -> str:
    return ".".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def column(values: Any) -> pa.Array:
    """Return values as Arrow. Where they have no one type, they are text, which is read as a file's would be."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        return pa.array([_cell_text(cell) for cell in values], pa.string())


def _cell_text(cell: Any) -> str | None:
    pandas = sys.modules.get("pandas")
    is_missing = cell is None or (pandas.isna(cell) is True if pandas else isinstance(cell, float) and cell != cell)
    return None if is_missing else str(cell)


def _pandas_column(series: Any) -> pa.Array:
    dtype, pandas = series.dtype, sys.modules["pandas"]
    if isinstance(dtype, np.dtype):
        return column(series.values)
    values = series.array
    if isinstance(dtype, pandas.CategoricalDtype):
        levels = _pandas_column(dtype.categories)
        levels = levels.combine_chunks() if isinstance(levels, pa.ChunkedArray) else levels
        return pa.DictionaryArray.from_arrays(values.codes, levels, mask=values.codes < 0, ordered=dtype.ordered)
    if isinstance(dtype, pandas.PeriodDtype):
        return column(values.to_timestamp().to_numpy())
    if isinstance(dtype, pandas.IntervalDtype):
        return pa.array([_cell_text(cell) for cell in values], pa.string())
    if isinstance(dtype, pandas.SparseDtype):
        return column(values.to_dense())
    return column(series if isinstance(dtype, pandas.DatetimeTZDtype) else values)


_DOUBLE = pa.float64()


def _to_pandas(result: pa.Table, index: Any) -> Any:
    import pandas

    if not result.num_rows or any(kind != _DOUBLE for kind in result.schema.types):
        frame = result.to_pandas(use_threads=False)
        return frame if index is None else frame.set_axis(index)
    # The usual result is all numbers. As one block, it takes a tenth of the time for a few rows.
    block = np.empty((result.num_columns, result.num_rows))
    for values, place in zip(result.columns, block, strict=True):
        np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in values.chunks], out=place)
    return pandas.DataFrame(block.T, index, _labels(tuple(result.column_names)).copy(), copy=False)


@lru_cache(64)
def _labels(names: tuple[str, ...]) -> Any:
    return sys.modules["pandas"].Index(names)

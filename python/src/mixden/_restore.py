"""Gives a result's columns back their types. The program writes only doubles and text."""

import contextlib
import re
from datetime import date, datetime

import pyarrow as pa

_COUNTS = {"sample": ("row", "draw"), "forecast": ("path",), "predict": ("rows",)}


def counts(command: str, result: pa.Table) -> pa.Table:
    """Make integers of the columns that count rows, draws and paths."""
    for name in _COUNTS.get(command, ()):
        if name in result.column_names and result[name].type == pa.float64():
            result = _convert(result, name, pa.int64())
    return result


def labels(result: pa.Table, data: pa.Table) -> pa.Table:
    """Give the columns that name a series, a time or a group their types in the data, so that the two can be joined."""
    for name in result.column_names:
        if data.column_names.count(name) == 1 and not pa.types.is_floating(data[name].type):
            result = _convert(result, name, data[name].type)
    return result


def _convert(result: pa.Table, name: str, kind: pa.DataType) -> pa.Table:
    """A column that would lose anything stays as it is."""
    column = result[name]
    with contextlib.suppress(pa.ArrowException, ValueError, TypeError):
        if pa.types.is_dictionary(kind):
            column = column.cast(kind.value_type).dictionary_encode()
        elif pa.types.is_timestamp(kind) or pa.types.is_date(kind):
            column = _times(column, kind)
        else:
            column = column.cast(kind)
    return result.set_column(result.column_names.index(name), name, column)


def _times(texts: pa.ChunkedArray, kind: pa.DataType) -> pa.Array:
    import pyarrow.compute as pc  # which is slow to import

    coded = texts.combine_chunks().dictionary_encode()
    times = [_time(text) for text in coded.dictionary.to_pylist()]
    zone = getattr(kind, "tz", None)
    if zone and all(time.tzinfo for time in times):
        return pa.array(times, kind).take(coded.indices)
    clocks = pa.array([time.replace(tzinfo=None) for time in times], pa.timestamp("us"))
    if zone:
        clocks = pc.assume_timezone(clocks, zone, ambiguous="earliest", nonexistent="latest")
    return clocks.cast(kind).take(coded.indices)


def _time(text: str) -> datetime:
    """Read one of a forecast's times: 2024-03, 2024-W09, 2024-03-31 or RFC 3339."""
    if week := re.fullmatch(r"(\d{4})-W(\d\d)", text):
        text = date.fromisocalendar(int(week[1]), int(week[2]), 1).isoformat()
    elif len(text) == len("2024-03"):
        text += "-01"
    return datetime.fromisoformat(text.replace("Z", "+00:00"))

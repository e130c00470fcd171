"""Gets any DataFrame through mapInArrow, which takes a dot in a name for a struct's, and has no SQL intervals."""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, functions, types
from pyspark.sql.pandas.types import to_arrow_schema

Batches = Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]


def to_plain(data: DataFrame) -> DataFrame:
    """Return data with its columns named by their places, and intervals of months as text."""
    return _recast(data, [_plain_type(field.dataType) for field in data.schema], _places(len(data.columns)))


def arrow_schema(data: DataFrame) -> pa.Schema:
    """Return the types of to_plain under the data's own names."""
    fields = [types.StructField(field.name, _plain_type(field.dataType)) for field in data.schema]
    return to_arrow_schema(types.StructType(fields))


def map_batches(data: DataFrame, add: Batches, added: types.StructType) -> DataFrame:
    """Return data with the columns that add puts beside its batches."""
    names, plain = data.columns, to_plain(data)
    fields = [*data.schema, *added]
    places = _places(len(fields))

    def partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in add(batch.rename_columns(names) for batch in batches):
            yield batch.rename_columns(places)

    schema = [
        types.StructField(place, field.dataType, field.nullable, field.metadata)
        for place, field in zip(places, [*plain.schema, *added], strict=True)
    ]
    result = plain.mapInArrow(partition, types.StructType(schema))
    return _recast(result, [field.dataType for field in fields], [field.name for field in fields])


def _places(count: int) -> list[str]:
    return [f"c{place}" for place in range(count)]


def _recast(data: DataFrame, kinds: list[types.DataType], names: list[str]) -> DataFrame:
    places = _places(len(kinds))
    columns = [
        functions.col(place) if field.dataType == kind else functions.col(place).cast(kind)
        for place, field, kind in zip(places, data.schema, kinds, strict=True)
    ]
    return data.toDF(*places).select(*columns).toDF(*names)


def _plain_type(kind: types.DataType) -> types.DataType:
    match kind:
        case types.YearMonthIntervalType() | types.CalendarIntervalType():
            return types.StringType()
        case types.ArrayType():
            return types.ArrayType(_plain_type(kind.elementType), kind.containsNull)
        case types.MapType():
            return types.MapType(_plain_type(kind.keyType), _plain_type(kind.valueType), kind.valueContainsNull)
        case types.StructType():
            fields = [types.StructField(f.name, _plain_type(f.dataType), f.nullable, f.metadata) for f in kind]
            return types.StructType(fields)
    return kind

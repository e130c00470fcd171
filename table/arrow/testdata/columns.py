"""Writes a column of each Arrow type with pyarrow: python columns.py, from this folder."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet

noon = datetime(2024, 3, 15, 12, 0, 0, 250000, tzinfo=UTC)
columns = {
    "int": pa.array([-7, None], pa.int16()),
    "id": pa.array([2**64 - 1, None], pa.uint64()),
    "half": pa.array([0.5, None], pa.float16()),
    "single": pa.array([0.1, None], pa.float32()),
    "double": pa.array([1 / 3, float("nan")]),
    "money": pa.array([Decimal("-12.34"), None], pa.decimal128(10, 2)),
    "flag": pa.array([True, None]),
    "text": pa.array(["café", None], pa.large_string()),
    "view": pa.array(["longer than twelve bytes", None], pa.string_view()),
    "level": pa.array(["red", None]).dictionary_encode(),
    "day": pa.array([date(2024, 3, 15), None]),
    "clock": pa.array([time(18, 5), None], pa.time32("s")),
    "zoned": pa.array([noon, None], pa.timestamp("ms", "Asia/Tokyo")),
    "local": pa.array([noon.replace(tzinfo=None), None], pa.timestamp("ns")),
    "uuid": pa.array([UUID(int=0xABC).bytes, None], pa.uuid()),
    "place": pa.array([{"x": 1.5}, None]),
    "nothing": pa.nulls(2),
    "list": pa.array([[1], None]),
    "span": pa.array([timedelta(1), None]),
}
batch = pa.record_batch(columns)
with pa.ipc.new_stream("columns.arrows", batch.schema) as stream:
    stream.write_batch(batch)
with pa.ipc.new_file("columns.feather", batch.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as file:
    file.write_batch(batch)

declared = pa.table(
    {
        "shop": pa.array([7, 8]).dictionary_encode(),
        "country": pa.array(["NA", "Chad"]).dictionary_encode(),
        "zoned": columns["zoned"],
        "offset": pa.array([noon, None], pa.timestamp("ms", "+05:30")),
        "day": pa.array([date(2024, 3, 15), None]).dictionary_encode(),
    }
)
with pa.ipc.new_file("declared.feather", declared.schema) as file:
    file.write_table(declared)
pyarrow.parquet.write_table(declared, "declared.parquet")

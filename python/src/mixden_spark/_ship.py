"""Gets files to the executors."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
from pyspark import SparkContext
from pyspark.sql import DataFrame

from ._plain import arrow_schema, to_plain

# Spark serves a file from its path for as long as it runs, so this lasts until Python exits.
_store = tempfile.TemporaryDirectory(prefix="mixden-")


def ship(context: SparkContext, content: Iterable[bytes]) -> str:
    """Send a file to the executors, and return its name for SparkFiles.get.

    The name comes from the content, since Spark never replaces a file, and a model may be fitted again.
    """
    digest = hashlib.sha256()
    with tempfile.NamedTemporaryFile(dir=_store.name, delete=False) as copy:
        for block in content:
            digest.update(block)
            copy.write(block)
    path = Path(_store.name, f"mixden-{digest.hexdigest()[:24]}")
    if path.exists():
        os.remove(copy.name)
    else:
        Path(copy.name).rename(path)
    if not any(added.endswith(path.name) for added in context.listFiles):
        context.addFile(str(path))
    return path.name


def local_copy(name: str) -> str:
    """Return the driver's path of a file that was shipped."""
    return str(Path(_store.name, name))


def arrow_stream(data: DataFrame) -> Iterator[bytes]:
    """Yield a DataFrame as an Arrow stream, a partition at a time."""
    schema = arrow_schema(data)

    def serialize(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.record_batch({"batch": [batch.rename_columns(schema.names).cast(schema).serialize().to_pybytes()]})

    yield schema.serialize().to_pybytes()
    for row in to_plain(data).mapInArrow(serialize, "batch binary").toLocalIterator():
        yield row.batch

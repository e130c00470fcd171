"""What runs on the driver."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

import mixden
from mixden._binary import binary as bundled_binary
from mixden._call import Call
from mixden._flags import FORMS

from ._child import produce, run
from ._plain import arrow_schema, map_batches
from ._score import result_schema, score
from ._ship import arrow_stream, local_copy, ship

StrPath = str | os.PathLike[str]


class Mixden:
    """The mixden command, on every executor of a session.

    `binary` is a path or a name on PATH, and by default the program that came with the package. Pass
    `executor_binary` too if the executors have another operating system or processor than the driver.

    Each method takes the keywords of the function of its name in `mixden`, or the command's flags as strings.
    """

    def __init__(self, spark: SparkSession, binary: StrPath | None = None, executor_binary: StrPath | None = None):
        found = shutil.which(os.fspath(binary or bundled_binary()))
        if found is None:
            raise FileNotFoundError(f"there is no program {binary}; build cmd/mixden, and pass its path as binary")
        self._context = spark.sparkContext
        self._binary = os.path.abspath(found)
        self._shipped = self._ship(executor_binary or found)

    def predict(self, model: mixden.Model | StrPath, data: DataFrame, *flags: str, **keywords: Any) -> DataFrame:
        """Return data with the columns of `mixden predict MODEL DATA FLAGS` added.

        A wrong flag or a missing column raises MixdenError here, before any task runs.
        """
        flags += _as_flags("predict", keywords)
        _refuse(flags, "--keep", "--mixture", "--conformal", "--over", "--output", "-o", "--format", "--input-format")
        binary, shipped_model = self._shipped, self._ship(model)
        arguments = ["-", "--input-format", "arrow", "--format", "arrow", *flags]
        added = result_schema([self._binary, "predict", local_copy(shipped_model), *arguments], arrow_schema(data))
        if clashes := sorted(set(added.names) & set(data.columns)):
            raise ValueError(f"the data already has the columns {clashes}; drop or rename them")

        def partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return score([SparkFiles.get(binary), "predict", SparkFiles.get(shipped_model), *arguments], batches)

        return map_batches(data, partition, from_arrow_schema(added))

    def fit(
        self, data: DataFrame | StrPath, model: StrPath, *flags: str, members: int, **keywords: Any
    ) -> mixden.Model:
        """Write and return the model of `mixden fit DATA FLAGS --members N`, training each member as a task.

        Every member needs the same rows in the same order, which Spark doesn't promise of a DataFrame
        that is computed twice. So one is computed once, and copied to each executor. A path must name
        the same file or Parquet folder on all of them.
        """
        flags += _as_flags("fit", keywords)
        _refuse(flags, "--members", "--member", "--plan", "--plan-only", "--output", "-o", "--checkpoint", "--resume")
        if members < 1:
            raise ValueError(f"members must be 1 or more, not {members}")
        binary, is_frame = self._shipped, isinstance(data, DataFrame)
        rows = ship(self._context, arrow_stream(data)) if isinstance(data, DataFrame) else os.path.abspath(data)

        def task(*more: str) -> bytes:
            path = SparkFiles.get(rows) if is_frame else rows
            return produce([SparkFiles.get(binary), "fit", path, *flags, "--members", str(members), *more])

        plan = ship(self._context, self._context.parallelize([0], 1).map(lambda _: task("--plan-only")).collect())
        parts = self._context.parallelize(range(members), members).map(
            lambda member: task("--plan", SparkFiles.get(plan), "--member", str(member))
        )
        self._merge(parts.collect(), model, [flag for flag in flags if flag.startswith(("-q", "--quiet"))])
        return mixden.Model(Path(model).read_bytes())

    def _merge(self, parts: list[bytes], model: StrPath, flags: list[str]) -> None:
        with tempfile.TemporaryDirectory(prefix="mixden-") as folder:
            paths = [Path(folder, f"member{member}") for member in range(len(parts))]
            for path, part in zip(paths, parts, strict=True):
                path.write_bytes(part)
            run([self._binary, "merge", *map(str, paths), *flags, "-o", os.path.abspath(model)])

    def _ship(self, file: mixden.Model | StrPath) -> str:
        return ship(self._context, [bytes(file) if isinstance(file, mixden.Model) else Path(file).read_bytes()])


def _as_flags(command: str, keywords: dict[str, Any]) -> tuple[str, ...]:
    if unknown := sorted(keywords.keys() - FORMS[command].keys()):
        raise TypeError(f"{command}() got an unexpected keyword argument {unknown[0]!r}")
    call = Call(command, keywords)
    if call.attachments:
        raise ValueError("on Spark, a keyword that takes a table needs a path that every executor has")
    return tuple(call.flags)


def _refuse(flags: Iterable[str], *reserved: str) -> None:
    for flag in flags:
        if (name := flag.partition("=")[0]) in reserved:
            raise ValueError(f"{name} can't be passed on Spark; leave it out")

"""Tests on a real Spark, with two executor processes. They need mixden on PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from datetime import datetime, timedelta, timezone
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
from formats import IN_TEXT, READING, TABLE, reading_of
from pyspark.sql import SparkSession

import mixden
from mixden_spark import Mixden, MixdenError

QUESTIONS = ("--stats", "mean,sd,novelty", "--survival", "limit", "--modes", "2")
PLAIN = ("--target", "y", "--features", "x,shop,at", "--hidden", "8", "--epochs", "3")


def table(rows: int) -> pa.Table:
    """Return rows with nulls in each input, times, and a column that mixden can't read."""
    random, start = Random(0), datetime(2024, 1, 1, tzinfo=timezone.utc)
    x = [random.random() for _ in range(rows)]
    return pa.table(
        {
            "id": range(2**60, 2**60 + rows),
            "x": [value if i % 17 else None for i, value in enumerate(x)],
            "shop": [random.choice(["north", "south", None]) for _ in x],
            "at": [start + timedelta(minutes=37 * i, microseconds=i) if i % 23 else None for i in range(rows)],
            "tags": [[i] for i in range(rows)],
            "limit": x[::-1],
            "y": [value + random.gauss(0, 0.1) for value in x],
        }
    )


def command(*arguments: object) -> bytes:
    return subprocess.run(["mixden", *map(str, arguments)], check=True, capture_output=True).stdout


def answers(model: Path, data: Path, *flags: str) -> pa.Table:
    return pa.ipc.open_stream(command("predict", model, data, "--format", "arrow", *flags)).read_all()


class SparkTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        # Outside any virtual environment, the executors do without the package.
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys._base_executable)
        cls.spark = (
            SparkSession.builder.master("local-cluster[2,1,1024]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.log.level", "OFF")
            .config("spark.cores.max", "2")
            .config("spark.scheduler.minRegisteredResourcesRatio", "1")
            .config("spark.task.maxFailures", "2")
            .config("spark.sql.session.timeZone", "Asia/Tokyo")
            .config("spark.sql.execution.arrow.maxRecordsPerBatch", "5000")
            .getOrCreate()
        )
        cls.addClassCleanup(cls.spark.stop)
        cls.mixden = Mixden(cls.spark)

        cls.rows, cls.data, cls.model = table(24_000), cls.folder / "data", cls.folder / "m.mixden"
        cls.data.mkdir()
        for half in range(2):
            pq.write_table(cls.rows.slice(12_000 * half, 12_000), cls.data / f"part{half}.parquet")
        command("fit", cls.data, *PLAIN, "-o", cls.model)
        cls.frame = cls.spark.read.parquet(str(cls.data))
        cls.expected = answers(cls.model, cls.data, *QUESTIONS)

    def assert_answers(self, scored, rows: int = 24_000) -> None:
        got = scored.toArrow().sort_by("id")
        self.assertEqual(got.column_names, self.rows.column_names + self.expected.column_names)
        self.assertTrue(got.select(self.expected.column_names).equals(self.expected.slice(0, rows)))
        self.assertEqual(got.select(self.rows.column_names).to_pylist(), self.rows.slice(0, rows).to_pylist())

    def test_there_are_two_executors(self) -> None:
        # The tasks of a barrier stage run at once, and each worker's parent belongs to its executor.
        tasks = self.spark.sparkContext.parallelize(range(2), 2).barrier()
        self.assertEqual(len(set(tasks.mapPartitions(lambda _: [os.getppid()]).collect())), 2)

    def test_empty_partitions(self) -> None:
        few = self.frame.where(f"id < {2**60 + 2}").repartition(4)
        self.assert_answers(self.mixden.predict(self.model, few, *QUESTIONS), rows=2)

    def test_predictions_equal_the_commands_also_after_a_limit(self) -> None:
        scored = self.mixden.predict(self.model, self.frame, *QUESTIONS)
        self.assertEqual(len(scored.take(3)), 3)
        self.assert_answers(scored)

    def test_a_child_that_is_killed_midway_is_retried(self) -> None:
        # The first child to start is killed once it has answered some thousands of rows.
        wrapper, killed, binary = self.folder / "wrapper", self.folder / "killed", shutil.which("mixden")
        wrapper.write_text(
            "#!/bin/bash\n"
            f'mkdir "{killed}" 2>/dev/null && exec "{binary}" "$@" > >(head -c 500000; kill -KILL $$)\n'
            f'exec "{binary}" "$@"\n'
        )
        self.assert_answers(Mixden(self.spark, executor_binary=wrapper).predict(self.model, self.frame, *QUESTIONS))
        self.assertTrue(killed.exists())

    def test_odd_names_and_unused_columns_of_any_type(self) -> None:
        few = self.frame.where(f"id < {2**60 + 200}").coalesce(1).selectExpr(
            "x as `x.1`",
            "y as `y_q0.05`",
            "repeat('a', if(id % 100 = 0, 2000000, 1)) as `a ``long`` cell`",
            "make_ym_interval(1, int(id % 12)) as months",
            "array(make_ym_interval(0, 2)) as nested",
            "make_interval(0, 1, 0, 2) as calendar",
        )
        path = self.folder / "odd.mixden"
        model = self.mixden.fit(few, path, target="y_q0.05", features="x.1", hidden=8, epochs=3, quiet=True, members=1)
        scored = self.mixden.predict(model, few, quantiles=[0.1])
        self.assertEqual([f.dataType for f in scored.schema[:6]], [f.dataType for f in few.schema])
        as_text = ["string(months)", "string(nested)", "string(calendar)", "length(`a ``long`` cell`)"]
        got = scored.selectExpr("`x.1`", "`y_q0.05_q0.1`", *as_text).toArrow()
        self.assertEqual(got.columns[2:], few.selectExpr(*as_text).toArrow().columns)
        self.assertEqual(got[1], mixden.predict(path, got.select([0]), quantiles=0.1)["y_q0.05_q0.1"])

    def test_sparks_files_read_as_they_were_meant(self) -> None:
        frame = self.spark.createDataFrame(TABLE)
        frame = frame.withColumn("local", frame["local"].cast("timestamp_ntz"))  # Spark gave it the session's zone
        for name, columns, options in [
            ("parquet", list(READING), {}),
            ("parquet", list(READING), {"partitionBy": "part"}),
            ("json", IN_TEXT, {}),
            ("csv", IN_TEXT, {"header": True}),
        ]:
            with self.subTest(name, **options):
                path = self.folder / "written"
                frame.select(columns).write.save(str(path), name, "overwrite", **options)
                self.assertEqual(reading_of(path), {column: READING[column] for column in columns})

    def test_our_files_open_in_spark(self) -> None:
        few = self.folder / "few.parquet"
        pq.write_table(self.rows.slice(0, 20), few)
        want = answers(self.model, few, "--keep", "shop")
        for name, extension, options in [
            ("parquet", "parquet", {}),
            ("json", "jsonl", {}),
            ("csv", "csv", {"header": True, "inferSchema": True}),
        ]:
            with self.subTest(name):
                path = self.folder / f"ours.{extension}"
                command("predict", self.model, few, "--keep", "shop", "-o", path)
                got = self.spark.read.load(str(path), name, **options).toArrow()
                self.assertEqual(got.to_pylist(), want.to_pylist())

    def test_a_failure_has_the_childs_message(self) -> None:
        faulty = self.frame.selectExpr("shop", "at", f"if(id = {2**60 + 7000}, '12,5x', string(x)) as x")
        with self.assertRaisesRegex(Exception, r'column "x": "12,5x" is not a number'):
            self.mixden.predict(self.model, faulty).collect()

    def test_a_wrong_call_fails_on_the_driver(self) -> None:
        with self.assertRaisesRegex(MixdenError, 'no column "shop"'):
            self.mixden.predict(self.model, self.frame.drop("shop"))
        with self.assertRaisesRegex(MixdenError, "unknown flag"):
            self.mixden.predict(self.model, self.frame, "--nonsense")
        with self.assertRaisesRegex(ValueError, "y_mean"):
            self.mixden.predict(self.model, self.frame.withColumnRenamed("limit", "y_mean"))

    def test_members_merge_into_the_commands_model(self) -> None:
        small, merged, joint = self.folder / "small.parquet", self.folder / "merged", self.folder / "joint"
        pq.write_table(self.rows.slice(0, 200), small)
        default = ("--target", "y", "--features", "x,shop,at", "--effort", "0.1")
        for data, flags in [(self.spark.read.parquet(str(small)), default), (small, PLAIN)]:
            with self.subTest(flags=flags):
                self.mixden.fit(data, merged, *flags, "-q", members=3)
                command("fit", small, *flags, "--members", 3, "-o", joint)
                self.assertTrue(answers(merged, small).equals(answers(joint, small)))

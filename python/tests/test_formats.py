"""Files pass both ways between mixden and other tools, each at its defaults. Spark's are in test_spark.py."""

import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.json
import pyarrow.parquet
import xlsxwriter
from formats import IN_TEXT, IN_WORKBOOK, READING, TABLE, command, reading_of

Writer = Callable[[pa.Table, str], object]


def to_pandas(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas().set_axis([5, 3, 9])  # an index that pandas has to store


def duckdb_copy(options: str = "") -> Writer:
    return lambda table, path: duckdb.from_arrow(table).query("t", f"copy t to '{path}' {options}")


def arrow_stream(table: pa.Table, path: str) -> None:
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table)


def workbook(table: pa.Table, path: str) -> None:
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        sheet = book.add_worksheet()
        for place, name in enumerate(table.column_names):
            sheet.write_column(0, place, [name, *table[name].to_pylist()])


WRITERS: dict[str, Writer] = {
    "pandas.csv": lambda table, path: to_pandas(table).to_csv(path),
    "pandas.csv.gz": lambda table, path: to_pandas(table).to_csv(path),
    "pandas.jsonl": lambda table, path: to_pandas(table).to_json(path, orient="records", lines=True, date_format="iso"),
    "pandas.json": lambda table, path: to_pandas(table).to_json(path, date_format="iso"),
    "pandas.xlsx": lambda table, path: to_pandas(table).to_excel(path),
    "pandas.parquet": lambda table, path: to_pandas(table).to_parquet(path),
    "pandas.feather": lambda table, path: to_pandas(table).to_feather(path),
    "pandas-folder": lambda table, path: to_pandas(table).to_parquet(path, partition_cols=["part"]),
    "polars.csv": lambda table, path: pl.DataFrame(table).write_csv(path),
    "polars.json": lambda table, path: pl.DataFrame(table).write_json(path),
    "polars.jsonl": lambda table, path: pl.DataFrame(table).write_ndjson(path),
    "polars.xlsx": lambda table, path: pl.DataFrame(table).write_excel(path),
    "polars.parquet": lambda table, path: pl.DataFrame(table).write_parquet(path),
    "polars.arrow": lambda table, path: pl.DataFrame(table).write_ipc(path),
    "polars.arrows": lambda table, path: pl.DataFrame(table).write_ipc_stream(path),
    "polars-folder": lambda table, path: pl.DataFrame(table).write_parquet(path, partition_by="part"),
    "duckdb.csv": duckdb_copy(),
    "duckdb.json": duckdb_copy(),
    "duckdb.parquet": duckdb_copy(),
    "duckdb-folder": duckdb_copy("(format parquet, partition_by part)"),
    "pyarrow.csv": pyarrow.csv.write_csv,
    "pyarrow.parquet": pyarrow.parquet.write_table,
    "pyarrow.feather": pyarrow.feather.write_feather,
    "pyarrow.arrows": arrow_stream,
    "pyarrow-folder": lambda table, path: pyarrow.parquet.write_to_dataset(table, path, ["part"]),
    "xlsxwriter.xlsx": workbook,
}

READERS: dict[str, Callable[[str], Any]] = {
    "pandas.csv": pd.read_csv,
    "pandas.tsv": pd.read_table,
    "pandas.json": pd.read_json,
    "pandas.jsonl": lambda path: pd.read_json(path, lines=True),
    "pandas.parquet": pd.read_parquet,
    "pandas.feather": pd.read_feather,
    "pandas.arrow": pd.read_feather,
    "polars.csv": pl.read_csv,
    "polars.json": pl.read_json,
    "polars.jsonl": pl.read_ndjson,
    "polars.parquet": pl.read_parquet,
    "polars.arrow": pl.read_ipc,
    "polars.feather": pl.read_ipc,
    "polars.arrows": pl.read_ipc_stream,
    "duckdb.csv": duckdb.read_csv,
    "duckdb.tsv": duckdb.read_csv,
    "duckdb.json": duckdb.read_json,
    "duckdb.jsonl": duckdb.read_json,
    "duckdb.parquet": duckdb.read_parquet,
    "pyarrow.csv": pyarrow.csv.read_csv,
    "pyarrow.jsonl": pyarrow.json.read_json,
    "pyarrow.parquet": pyarrow.parquet.read_table,
    "pyarrow.feather": pyarrow.feather.read_table,
    "pyarrow.arrow": lambda path: pa.ipc.open_file(path).read_all(),
    "pyarrow.arrows": lambda path: pa.ipc.open_stream(path).read_all(),
}


def columns_in(file_name: str) -> list[str]:
    if file_name.endswith(".xlsx"):
        return IN_WORKBOOK
    return IN_TEXT if ".csv" in file_name or ".json" in file_name else list(READING)


class FormatsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_theirs_read_as_they_were_meant(self) -> None:
        for name, write in WRITERS.items():
            with self.subTest(name):
                columns = columns_in(name)
                write(TABLE.select(columns), str(self.folder / name))
                self.assertEqual(reading_of(self.folder / name), {column: READING[column] for column in columns})

    def test_ours_open_in_each(self) -> None:
        data, model = self.folder / "data.parquet", self.folder / "model"
        towns = ['Zürich, "old"', "東京"] * 10
        pyarrow.parquet.write_table(pa.table({"town": towns, "y": [i / 7 for i in range(20)]}), data)
        command("fit", data, "--target", "y", "--hidden", 0, "--epochs", 2, "-o", model)
        predict = ["predict", model, data, "--keep", "town"]
        want = pa.ipc.open_stream(command(*predict, "--format", "arrow")).read_pandas()
        self.assertEqual(list(want["town"]), towns)
        for name, read in READERS.items():
            with self.subTest(name):
                command(*predict, "-o", self.folder / name)
                got = pa.table(read(str(self.folder / name))).to_pandas()
                pd.testing.assert_frame_equal(got, want, rtol=1e-12)  # pandas parses text to within a few bits

"""Each kind of table arrives as it is, and its results are of the same kind."""

import warnings
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from common import FOLDER, SMALL, SMALL_FLAGS, TestCase, assert_same, command, houses, model, sales, saved

import mixden


class Kinds(TestCase):
    def test_a_result_is_of_the_datas_kind(self) -> None:
        rows = houses(4)
        expected = model().predict(rows).to_dict("list")
        arrow = pa.Table.from_pandas(rows)
        for data, kind in [
            (pl.from_arrow(arrow), pl.DataFrame),
            (pl.from_arrow(arrow).lazy(), pl.DataFrame),
            (arrow, pa.Table),
            (arrow.to_batches()[0], pa.Table),
            (duckdb.from_arrow(arrow), pa.Table),
            (arrow.to_pydict(), dict),
            (arrow.to_pylist(), list),
            (saved(rows, "kinds.parquet"), pd.DataFrame),
        ]:
            with self.subTest(type(data)):
                got = model().predict(data)
                self.assertIsInstance(got, kind)
                self.assertEqual(pl.DataFrame(got).to_dict(as_series=False), expected)
        self.assertEqual(model().predict(arrow.to_pylist()[0]), {name: cells[0] for name, cells in expected.items()})

    def test_a_row_of_pandas(self) -> None:
        pd.testing.assert_series_equal(model().predict(houses().iloc[3]), model().predict(houses()).iloc[3])

    def test_the_index_is_kept_and_is_no_input(self) -> None:
        rows = houses().set_axis(pd.MultiIndex.from_product([list("abc"), range(100)], names=["id", None]))
        self.assertEqual(bytes(mixden.fit(rows, target="price", **SMALL)), bytes(model()))
        pd.testing.assert_index_equal(model().predict(rows).index, rows.index)
        pd.testing.assert_index_equal(model().explain(rows[5:7]).index, rows.index[5:7])
        self.assertEqual(model().predict(rows[:0]).shape, (0, 5))

    def test_a_level_of_the_index_can_be_named(self) -> None:
        rows = houses().set_index("town")
        fitted = mixden.fit(rows, target="price", features=["area", "town"], **SMALL)
        assert_same(fitted.predict(rows).reset_index(drop=True), model().predict(houses()))

    def test_a_result_can_be_changed(self) -> None:
        got = model().predict(houses(2))
        got.iloc[0, 0] = 0
        got.columns.name = "answer"
        self.assertIsNone(model().predict(houses(2)).columns.name)

    def test_kept_columns_keep_their_types(self) -> None:
        rows = houses(3).assign(id=pd.array([2**60 + 1, None, 3], "Int64"), day=pd.period_range("2024-01", periods=3))
        assert_same(model().predict(rows, keep=["id", "day"])[["id", "day"]], rows[["id", "day"]])
        self.assertEqual(model().sample(rows, keep="id", draws=2)["id"].tolist(), rows["id"].repeat(2).tolist())
        polars = pl.from_pandas(rows.drop(columns="day"))
        self.assertTrue(model().predict(polars, keep="id")["id"].equals(polars["id"], check_dtypes=True))


def typed(rows: int = 200) -> pd.DataFrame:
    random = np.random.default_rng(0)
    whole = random.integers(0, 4, rows)
    blank = random.random(rows) < 0.1
    times = pd.Timestamp("2024-01-01", tz="Asia/Tokyo") + pd.to_timedelta(random.integers(0, 9000, rows), "h")
    return pd.DataFrame(
        {
            "category": pd.Series(pd.Categorical(whole * 10)).mask(blank),
            "nullable": pd.Series(whole, dtype="Int64").mask(blank).sample(frac=1, random_state=0).array,
            "single": random.random(rows).astype("float32"),
            "flag": random.random(rows) < 0.5,
            "maybe": pd.Series(random.random(rows) < 0.5, dtype="boolean").mask(blank),
            "zoned": pd.Series(times).mask(blank),
            "month": pd.PeriodIndex(pd.period_range("2020-01", periods=40, freq="M")[random.integers(0, 40, rows)]),
            "wait": pd.to_timedelta(random.integers(0, 500, rows), "min"),
            "money": [Decimal(int(cents)) / 100 for cents in random.integers(0, 9999, rows)],
            "y": whole + random.normal(size=rows),
        }
    )


class Types(TestCase):
    def setUp(self) -> None:
        super().setUp()
        warnings.simplefilter("ignore", mixden.MixdenWarning)

    def test_a_frame_fits_as_its_parquet_file_does(self) -> None:
        rows = typed()
        command("fit", saved(rows, "typed.parquet"), "-t", "y", *SMALL_FLAGS, "-o", FOLDER / "typed.mixden")
        fitted = mixden.fit(rows, target="y", **SMALL)
        self.assertRegex(repr(fitted), r"categories: category, flag, maybe\s+times: zoned, month")
        assert_same(fitted.predict(rows), mixden.predict(FOLDER / "typed.mixden", FOLDER / "typed.parquet"))
        means = fitted.distribution(FOLDER / "typed.parquet").mean()
        np.testing.assert_array_equal(means, fitted.predict(rows)["y_mean"])

    def test_types_that_arrow_lacks(self) -> None:
        rows = houses()
        odd = rows.assign(
            area=pd.Series([str(a) if i % 2 else a for i, a in enumerate(rows["area"])], dtype=object),
            band=pd.cut(rows["area"], 3),
            sparse=pd.arrays.SparseArray(np.arange(len(rows)) % 3),
            things=[object()] * len(rows),
        )
        assert_same(model().predict(odd), model().predict(rows))
        wide = pl.from_pandas(rows).with_columns(id=pl.lit(1, pl.Int128))
        assert_same(model().predict(wide).to_pandas(), model().predict(rows))
        self.assertIn("band", repr(mixden.fit(odd, target="price", ignore="things", **SMALL)))

    def test_odd_names(self) -> None:
        expected = mixden.fit(houses(), target="price", min=-np.inf, **SMALL).predict(houses())
        for area, price in [('a, "b"', "--p=1"), (0, 1), ("größe\n(m²)", "y.q 0.5"), ("none", "<data>")]:
            with self.subTest(area):
                rows = houses().rename(columns={"area": area, "price": price})
                fitted = mixden.fit(rows, target=price, features=[area, "town"], min={price: -np.inf}, **SMALL)
                np.testing.assert_array_equal(fitted.predict(rows), expected)

    def test_a_forecasts_labels_join_with_the_data(self) -> None:
        for times in [
            pd.date_range("2020-01-01", periods=32, freq="MS"),
            pd.date_range("2024-03-01", periods=32, freq="D", tz="Europe/Paris"),
            pd.date_range("2024-10-25 20:00", periods=32, freq="h", tz="Europe/Paris"),
            pd.date_range("2024-01-01", periods=32, freq="30min"),
        ]:
            with self.subTest(times.freq):
                history, future = sales(times[:-2]), sales(times[-2:])
                got = mixden.forecast(history, time="ds", target="y", series="unique_id", horizon=2, quiet=True)
                assert_same(got[["unique_id", "ds"]], future[["unique_id", "ds"]])

    def test_a_series_forecasts_by_its_index(self) -> None:
        times = pd.date_range("2020-01-01", periods=32, freq="D")
        got = mixden.forecast(pd.Series(np.arange(30.0), times[:-2], name="units"), horizon=2, quiet=True)
        self.assertEqual(got["time"].tolist(), times[-2:].tolist())
        np.testing.assert_allclose(got["units_q0.5"], [30, 31], atol=1)

"""Distributions agree with predict, and with SciPy's rules for shapes."""

import pickle

import numpy as np
import polars as pl
import pyarrow as pa
import scipy.stats
from common import FOLDER, SMALL, TestCase, houses, model
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import mixden


class Numbers(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.rows = houses(6, seed=1)
        self.d = model().distribution(self.rows)

    def test_methods_equal_predict(self) -> None:
        d, y = self.d, self.rows["price"]
        stats = ["mean", "sd", "variance", "median", "entropy", "log_density"]
        expected = model().predict(self.rows, stats=stats, cdf="price", survival=300, density="price")
        low, high = d.interval(0.9)
        for name, got in {
            "mean": d.mean(),
            "sd": d.std(),
            "variance": d.var(),
            "median": d.median(),
            "entropy": d.entropy(),
            "log_density": d.logpdf(y),
            "density_price": d.pdf(y),
            "cdf_price": d.cdf(y),
            "survival_300": d.sf(300),
            "q0.05": low,
            "q0.5": d.ppf(0.5),
            "q0.95": high,
        }.items():
            assert_array_equal(got, expected["price_" + name], name)
        assert_allclose(d.crps(y).mean(), model().evaluate(self.rows)["crps"], rtol=1e-4)

    def test_shapes_and_values_are_scipys(self) -> None:
        plain = {"components": 1, "transform": "none", "min": -np.inf, "max": np.inf, "posterior": "none"}
        d = mixden.fit(houses(), target="price", **plain, **SMALL).distribution(self.rows)
        for key in [slice(None), 2, -1, slice(1, 2), [4, 0, 4], np.arange(6) > 3, slice(0, 0)]:
            ours, theirs = d[key], scipy.stats.norm(d.mean()[key], d.std()[key])
            for x in [0.3, np.full(ours.shape, 0.7), np.array([[0.1], [np.nan], [0], [1], [2]])]:
                for name in "cdf", "sf", "ppf", "pdf", "logpdf":
                    at = x if name == "ppf" else 300 * x
                    assert_allclose(getattr(ours, name)(at), getattr(theirs, name)(at), 1e-6, strict=True)
            assert_allclose(ours.interval(0.8), theirs.interval(0.8), 1e-6, strict=True)
            self.assertEqual(np.shape(ours.rvs()), np.shape(theirs.mean()))
            self.assertEqual(ours.rvs((3, 2, *ours.shape)).shape, (3, 2, *ours.shape))
        self.assertIsInstance(d[0].mean(), float)

    def test_draws_are_samples(self) -> None:
        drawn = model().sample(self.rows, draws=4, seed=9).pivot(index="draw", columns="row", values="price")
        assert_array_equal(self.d.rvs((4, 6), random_state=9), drawn)
        assert_array_equal(*(self.d.rvs(random_state=np.random.default_rng(1)) for _ in range(2)))
        self.assertFalse(np.array_equal(self.d.rvs(), self.d.rvs()))

    def test_it_holds_its_own_rows(self) -> None:
        means = self.d.mean()
        self.rows.loc[0, "area"] = 1
        assert_array_equal(pickle.loads(pickle.dumps(self.d)).mean(), means)
        self.assertEqual([row.mean() for row in self.d], means.tolist())

    def test_a_file_is_read_once_as_predict_reads_it(self) -> None:
        rows = houses(100).assign(at=[f"{hour % 24}:30" for hour in range(100)], junk=["x", *range(99)])
        rows["day"] = ["03/04/2024", "04/03/2024"] * 50
        path, reading = FOLDER / "rows.csv", {"date_order": "dmy", "timezone": "Asia/Tokyo"}
        rows.to_csv(path, sep=";", decimal=",", index=False)
        fitted = mixden.fit(path, target="price", ignore="junk", **reading, **SMALL)
        expected, d = fitted.predict(path, **reading)["price_mean"], fitted.distribution(path, **reading)
        path.write_text("area;town;at;day\n1x;Ames;1:30;03/04/2024\n")
        assert_array_equal(d.mean(), expected)
        self.assertRaisesRegex(mixden.MixdenError, "rows.csv:2", fitted.distribution, path)

    def test_rows_of_string_views(self) -> None:
        views = model().distribution(pa.table(pl.from_pandas(self.rows)))
        assert_array_equal(views[[3, 1]].mean(), self.d.mean()[[3, 1]])

    def test_wrong_calls(self) -> None:
        for call, message in [
            (lambda: self.d.cdf([1, 2]), r"x\[:, None\]"),
            (lambda: self.d.rvs(100), r"size=\(1000, 6\)"),
            (lambda: self.d.interval(90), "probability"),
            (lambda: model().distribution(self.rows, target="area"), "price"),
            (lambda: model().distribution(self.rows[["town"]]), 'no column "area"'),
        ]:
            with self.subTest(message), self.assertRaisesRegex(mixden.MixdenError, message):
                call()

    def test_the_plotted_density_has_an_area_of_one(self) -> None:
        ax = self.d[:2].plot(Figure().subplots())
        assert_allclose([np.trapezoid(line.get_ydata(), line.get_xdata()) for line in ax.lines], [1, 1], atol=0.02)


class OtherTargets(TestCase):
    def test_one_of_several(self) -> None:
        both = mixden.fit(houses(), target=["price", "area"], **SMALL)
        assert_array_equal(both.distribution(houses(3), target="area").mean(), both.predict(houses(3))["area_mean"])

    def test_classes(self) -> None:
        fitted = mixden.fit(houses(), target="town", **SMALL)
        d = fitted.distribution(houses(3))
        assert_array_equal(d.pmf("Bath"), fitted.predict(houses(3))["town_p_Bath"])
        self.assertLessEqual(set(d.rvs((9, 3)).ravel()), {"Ames", "Bath", "Cork"})
        assert_allclose(sum(bar.get_height() for bar in d[0].plot(Figure().subplots()).patches), 1, 1e-3)
        for call in d.mean, d.median, lambda: d.pmf("Mars"):
            self.assertRaises(mixden.ArgumentError, call)

    def test_ordered_classes(self) -> None:
        fitted = mixden.fit(houses(), target="town", ordered=["Cork", "Ames", "Bath"], **SMALL)
        expected = fitted.predict(houses(5), stats="median", cdf="Ames")
        assert_array_equal(fitted.distribution(houses(5)).median(), expected["town_median"])
        assert_array_equal(fitted.distribution(houses(5)).cdf("Ames"), expected["town_cdf_Ames"])

    def test_a_point_mass_and_counts(self) -> None:
        rows = houses()
        rows = rows.assign(paid=rows["price"].where(rows.index % 2 == 0, 0), visits=rows.index % 5)
        paid = mixden.fit(rows, target="paid", features="area", min=0, **SMALL).distribution(rows)[0]
        assert_allclose(paid.pmf([0, 100.123]), [paid.cdf(0), 0])
        self.assertEqual([text.get_text() for text in paid.plot(Figure().subplots()).texts], [f"  {paid.cdf(0):.0%}"])
        visits = mixden.fit(rows, target="visits", features="area", step=1, min=0, **SMALL).distribution(rows)[0]
        assert_allclose(visits.pmf([0, 1, 1.5, 2]).sum(), visits.cdf(2))
        assert_allclose(sum(bar.get_height() for bar in visits.plot(Figure().subplots()).patches), 1, 1e-2)

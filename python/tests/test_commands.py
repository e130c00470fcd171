"""Each function gives the command's answer, to the last bit, and speaks of keywords."""

import contextlib
import inspect
import io
import json
import math
import os
import warnings

import numpy as np
import pandas as pd
from common import (
    FOLDER,
    SMALL,
    SMALL_FLAGS,
    TestCase,
    assert_same,
    command,
    command_table,
    houses,
    model,
    sales,
    saved,
)

import mixden
from mixden._wording import reword


class SameAsTheCommand(TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.rows = houses(50, seed=1)
        cls.files = saved(model(), "m.mixden"), saved(cls.rows, "rows.parquet")

    def test_fit(self) -> None:
        keywords = {"min": {"price": -math.inf}, "masses": [], "missing": [-1, "n/a"], "dropout": [0.1], "seed": 3}
        flags = "--min=price=-inf --masses none --missing=-1 --missing n/a --dropout 0.1 --seed 3".split()
        command("fit", saved(houses(), "train.parquet"), "-t", "price", *flags, *SMALL_FLAGS, "-o", FOLDER / "c.mixden")
        fitted = mixden.fit(houses(), target="price", **keywords, **SMALL)
        self.assertEqual(bytes(fitted), (FOLDER / "c.mixden").read_bytes())

    def test_predict(self) -> None:
        for keywords, flags in [
            ({}, ""),
            ({"quantiles": np.array([0.1, 1 / 3]), "stats": []}, f"--quantiles 0.1,{1 / 3} --stats none"),
            ({"survival": [300, "area"], "cdf": -1e-30, "modes": 2}, "--survival 300,area --cdf=-1e-30 --modes 2"),
            ({"mean_between": (None, 300), "grid": (0, 500, 3)}, "--mean-between :300 --grid 0:500:3"),
            ({"mean_between": [(1, 2), ("area", None)]}, "--mean-between 1:2,area:"),
            ({"conformal": self.rows, "coverage": 0.8}, f"--conformal {self.files[1]} --coverage 0.8"),
        ]:
            with self.subTest(flags):
                expected = command_table("predict", *self.files, *flags.split())
                assert_same(model().predict(self.rows, **keywords), expected)
                assert_same(mixden.predict(*self.files, **keywords), expected)

    def test_many_batches(self) -> None:
        rows = houses(70_000)
        assert_same(model().predict(rows), command_table("predict", self.files[0], saved(rows, "many.parquet")))

    def test_sample_explain_and_totals(self) -> None:
        drawn = command_table("sample", *self.files, "-n", 3, "--seed", 5).astype({"row": int, "draw": int})
        assert_same(model().sample(self.rows, draws=3, seed=5), drawn)
        assert_same(model().explain(self.rows, of="q0.9"), command_table("explain", *self.files, "--of", "q0.9"))
        totals = command_table("predict", *self.files, "--over", "total", "--by", "town").astype({"rows": int})
        assert_same(model().predict(self.rows, over="total", by="town"), totals)

    def test_mixtures(self) -> None:
        lines = command("predict", *self.files, "--mixture").splitlines()
        self.assertEqual(model().predict(self.rows, mixture=True), [json.loads(line) for line in lines])

    def test_results_have_the_json_and_the_text(self) -> None:
        for result, arguments in [
            (model().evaluate(self.rows), ("eval", *self.files)),
            (model().compare(model(), self.rows), ("compare", self.files[0], *self.files)),
            (model().inspect(), ("inspect", self.files[0])),
        ]:
            with self.subTest(arguments[0]):
                self.assertEqual(result, json.loads(command(*arguments, "--json")))
                self.assertEqual(repr(result), reword(command(*arguments).decode()).rstrip())
        self.assertTrue(model().drift(self.rows.assign(town="Bath"))["moved"])
        self.assertEqual(len(mixden.cross_validate(houses(), target="price", folds=2, **SMALL)["folds"]), 2)

    def test_forecast(self) -> None:
        history = sales(pd.date_range("2020-01-01", periods=30, freq="MS"))
        flags = "--time ds --series unique_id --target y --horizon 2".split()
        expected = command_table("forecast", saved(history, "sales.parquet"), *flags)
        with contextlib.redirect_stderr(io.StringIO()) as summary:
            got = mixden.forecast(history, time="ds", target="y", series="unique_id", horizon=2)
        assert_same(got.iloc[:, 2:], expected.iloc[:, 2:])
        self.assertIn("2 series", summary.getvalue())

        forecaster = mixden.fit(history, time="ds", target="y", series="unique_id", horizon=2, **SMALL)
        files = saved(forecaster, "f.mixden"), FOLDER / "sales.parquet"
        expected = command_table("forecast", *files, "--over", "total", "--span", "1:2")
        assert_same(forecaster.forecast(history, over="total", span=(1, 2)).iloc[:, -5:], expected.iloc[:, -5:])

    def test_members_merge(self) -> None:
        keywords = {"target": "price", "members": 2, **SMALL}
        plan = mixden.search(houses(), **keywords)
        parts = [mixden.fit(houses(), plan=plan, member=member, **keywords) for member in range(2)]
        assert_same(mixden.merge(*parts).predict(self.rows), mixden.fit(houses(), **keywords).predict(self.rows))

    def test_a_fit_goes_on_from_a_model(self) -> None:
        command("fit", self.files[1], "--from", self.files[0], "-o", FOLDER / "again.mixden")
        self.assertEqual(bytes(mixden.fit(self.rows, from_=model())), (FOLDER / "again.mixden").read_bytes())

    def test_files_are_relative_to_the_present_folder(self) -> None:
        self.addCleanup(os.chdir, os.getcwd())
        model().predict(self.rows)
        os.chdir(FOLDER)
        self.assertIsNone(model().predict("rows.parquet", output="-out.csv"))
        self.assertEqual((FOLDER / "-out.csv").read_bytes(), command("predict", *self.files))
        self.assertEqual(model().predict(self.rows, format="csv"), command("predict", *self.files))

    def test_a_model_shows_its_summary_also_when_loaded(self) -> None:
        self.assertRegex(repr(model()), r"Rows +300\nTarget +price")
        self.assertEqual(repr(mixden.load(self.files[0])), repr(model()))

    def test_a_report_shows_in_a_notebook(self) -> None:
        page = model().report(self.rows)._repr_mimebundle_()["text/html"]
        self.assertRegex(page, r'^<iframe [^<]*srcdoc="&lt;!(?i:doctype)[^<"]*"></iframe>$')
        self.assertIn("<svg", model().report(self.rows, figure="density")._repr_mimebundle_()["image/svg+xml"])
        picture = model().report(self.rows, figure="density", output=FOLDER / "d.png")
        self.assertEqual(picture._repr_mimebundle_(), {"image/png": (FOLDER / "d.png").read_bytes()})

    def test_every_function_of_a_model_is_a_method(self) -> None:
        for name in mixden._commands.__all__:
            function = getattr(mixden, name)
            if next(iter(inspect.signature(function).parameters)) in ("model", "model_or_data"):
                self.assertIs(getattr(mixden.Model, name, None), function)


class Messages(TestCase):
    def test_errors_name_keywords(self) -> None:
        rows = houses(5)
        for call, kind, message in [
            (lambda: mixden.fit(rows), mixden.ArgumentError, "^fit needs target=$"),
            (lambda: mixden.fit(rows, target="price", batch_size=0), mixden.ArgumentError, "^batch_size can't be 0: "),
            (lambda: mixden.fit(rows, target="price", seed=[1]), mixden.ArgumentError, r"^seed can't be \[1\]"),
            (lambda: mixden.fit(rows, target="price", wide="no"), mixden.ArgumentError, "True or False"),
            (lambda: mixden.fit(rows, target="--seed"), mixden.MixdenError, '^data: no column "--seed"'),
            (lambda: mixden.fit(rows, targt="price"), TypeError, "targt"),
            (lambda: mixden.fit(3, target="price"), mixden.ArgumentError, "not int"),
            (lambda: mixden.fit(FOLDER / "absent.csv", target="price"), FileNotFoundError, "absent.csv"),
            (lambda: model().predict(rows, keep_as_text=True), mixden.ArgumentError, "keep_as_text=True .* keep=$"),
            (lambda: model().predict(rows.assign(area=[1, 2, "x", 4, 5])), mixden.MixdenError, r'^data\[2\]: .*"x"'),
            (lambda: model().predict(rows, output="/dev/stdout"), mixden.ArgumentError, "only in this process"),
            (lambda: model().save(FOLDER / "absent" / "m"), mixden.MixdenError, "absent"),
            (lambda: model().predict(rows, cdf=rows["area"]), mixden.ArgumentError, "^cdf can't be a Series: "),
            (lambda: mixden.serve(model(), addr="bad"), mixden.ArgumentError, "^addr=.*HOST:PORT$"),
            (lambda: model().forecast(rows), mixden.MixdenError, r"use mixden\.predict"),
            (lambda: mixden.load(saved(rows, "no-model")), mixden.MixdenError, "no-model: "),
        ]:
            with self.subTest(message), self.assertRaisesRegex(kind, message), contextlib.redirect_stdout(None):
                call()

    def test_advice_is_python(self) -> None:
        for said, meant in {
            'or pass --missing "12,5x"': 'or pass missing="12,5x"',
            "pass --date-order dmy or --date-order mdy": 'pass date_order="dmy" or date_order="mdy"',
            "pass --header no, or --skip 3.": "pass header=False, or skip=3.",
            "give --masses none or --min=-inf": "give masses=[] or min=-math.inf",
            "--epochs and --stress need mixden eval": "epochs= and stress=True need mixden.evaluate",
            r'column "a \" --b <data>" has a--b': r'column "a \" --b <data>" has a--b',
        }.items():
            self.assertEqual(reword(said), meant)

    def test_notes_are_warnings_from_the_callers_line(self) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model().predict(houses(3).assign(town=["Ames", "Mars", "Ames"]))
        self.assertEqual([(w.category, w.filename) for w in caught], [(mixden.MixdenWarning, __file__)])
        self.assertIn("data[1]", str(caught[0].message))

"""The estimators keep scikit-learn's contract."""

import warnings

import numpy as np
import polars as pl
from common import SMALL, TestCase, houses, model
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import mixden
from mixden import MixdenClassifier, MixdenRegressor

EXEMPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": (
        "it gives a weight to 9 rows, and a fit needs 10. With more, the models would still differ: a weight of 2 "
        "counts as two rows in the likelihood, but two rows fall into other batches and folds than one does"
    ),
}


class Estimators(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.X, self.y = houses()[["area", "town"]], houses()["price"]

    def test_check_estimator(self) -> None:
        warnings.simplefilter("ignore")
        for kind in MixdenRegressor, MixdenClassifier:
            estimator = kind(hidden=8, epochs=100, threads=1)
            for check in check_estimator(estimator, expected_failed_checks=EXEMPTIONS, on_fail=None):
                with self.subTest(kind=kind.__name__, check=check["check_name"]):
                    self.assertNotEqual(check["status"], "failed", repr(check["exception"]))

    def test_a_regressor_is_mixdens_fit(self) -> None:
        expected = model().predict(self.X)
        for X in self.X, pl.from_pandas(self.X):
            regressor = MixdenRegressor(**SMALL).fit(X, self.y)
            assert_array_equal(regressor.predict(X, return_std=True), expected[["price_mean", "price_sd"]].T)
            assert_array_equal(regressor.distribution(X).ppf(0.95), expected["price_q0.95"])

    def test_random_state_is_the_seed(self) -> None:
        fits = [MixdenRegressor(**seed, **SMALL).fit(self.X, self.y) for seed in ({"seed": 4}, {"random_state": 4}, {})]
        self.assertEqual([bytes(fit.model_) == bytes(fits[0].model_) for fit in fits], [True, True, False])

    def test_a_weighted_fit_is_scored_without_weights(self) -> None:
        regressor = MixdenRegressor(**SMALL).fit(self.X, self.y, sample_weight=self.X["area"] / 100)
        expected = regressor.distribution(self.X).logpdf(self.y).mean()
        assert_allclose(mixden.neg_nll(regressor, self.X, self.y), expected, 1e-4)

    def test_a_target_may_have_an_inputs_name(self) -> None:
        regressor = MixdenRegressor(**SMALL).fit(self.X, self.y.rename("Area"))
        assert_array_equal(regressor.predict(self.X), model().predict(self.X)["price_mean"])

    def test_a_classifier_takes_any_labels(self) -> None:
        X = houses()[["area", "price"]]
        labels = np.where(X["price"] > 2.5 * X["area"], "NA", "")
        classifier = MixdenClassifier(hidden=8, epochs=200, threads=1).fit(X, labels)
        self.assertGreater(classifier.score(X, labels), 0.85)
        chances = classifier.predict_proba(X)[np.arange(len(X)), (labels == "NA").astype(int)]
        assert_allclose(mixden.neg_nll(classifier, X, labels), np.log(chances).mean(), 1e-3)

    def test_scorers_in_a_search_over_a_pipeline(self) -> None:
        encoder = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
        pipeline = make_pipeline(encoder, MixdenRegressor(hidden=8, threads=1))
        scoring = {"crps": mixden.neg_crps, "nll": mixden.neg_nll}
        search = GridSearchCV(pipeline, {"mixdenregressor__epochs": [1, 200]}, scoring=scoring, refit="crps", cv=2)
        search.fit(self.X, self.y)
        self.assertEqual(search.best_params_, {"mixdenregressor__epochs": 200})
        d = search.best_estimator_[-1].distribution(search.best_estimator_[0].transform(self.X))
        assert_allclose(mixden.neg_crps(search, self.X, self.y), -d.crps(self.y).mean(), 1e-4)
        assert_allclose(mixden.neg_nll(search, self.X, self.y), d.logpdf(self.y).mean(), 1e-6)

    def test_jobs_change_no_score(self) -> None:
        scores = [cross_val_score(MixdenRegressor(**SMALL), self.X, self.y, cv=2, n_jobs=jobs) for jobs in (1, 2)]
        assert_array_equal(*scores)

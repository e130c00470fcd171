"""Fit and score mixden models on Apache Spark.

Spark schedules the tasks and moves the data. Each task runs the mixden command, which does all the mathematics.
"""

import sys

from pyspark import cloudpickle

from mixden import MixdenError, _errors

from ._driver import Mixden

__all__ = ["Mixden", "MixdenError"]

# Tasks then carry this code with them, so only the driver needs the package.
cloudpickle.register_pickle_by_value(sys.modules[__name__])
cloudpickle.register_pickle_by_value(_errors)

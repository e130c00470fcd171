"""The types that signatures share."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias


class ArrowStream(Protocol):
    """A table of pandas, Polars, pyarrow, DuckDB or any library that speaks Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class Array(Protocol):
    """A NumPy array, whose columns are named x0, x1 and so on, or a pandas Series."""

    def __array__(self) -> Any: ...


Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = ArrowStream | Array | Mapping[str, Any] | Sequence[Mapping[str, Any]] | Path

Frame: TypeAlias = Any
"""A table of the same kind as the data. For a path it is pandas', if that is installed, and otherwise pyarrow's."""

Value: TypeAlias = float | str
"""A number, a class, or the name of a column that holds one for each row."""

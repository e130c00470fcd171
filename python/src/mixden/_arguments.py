"""Spells the values of keywords as flags."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any

from ._errors import ArgumentError


def flags(keyword: str, form: str, value: Any) -> list[str]:
    """Return the flags for a keyword, whose form is from _flags.FORMS."""
    flag = "--" + keyword.rstrip("_").replace("_", "-")
    try:
        return [f"{flag}={spelled}" for spelled in _SPELLINGS[form](value)]
    except TypeError as error:
        raise ArgumentError(f"{keyword} can't be {_shown(value)}: {error}") from None


def _shown(value: object) -> str:
    return f"a {type(value).__name__}" if "\n" in repr(value) else f"{value!r:.60}"


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def path(value: Any) -> str:
    """Spell a path for the child, whose folder and open files are not ours."""
    whole: str = os.path.abspath(os.path.expanduser(os.fsdecode(value)))
    if whole.startswith(("/dev/std", "/dev/fd/", "/proc/self/")):
        raise ArgumentError(f"{whole} is open only in this process; pass a table, or the name of a file")
    return whole


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def _items(value: Any) -> list[Any]:
    return list(value) if _is_many(value) else [value]


def text(value: Any) -> str:
    """Spell one value."""
    if isinstance(value, str):
        return value
    if _is_many(value) or value is None:
        raise TypeError("expected one value")
    if hasattr(value, "item"):  # of NumPy
        value = value.item()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # a search over floats can then set a count
    return str(value)


def _truth(value: Any) -> bool:
    if _is_many(value) or value not in (True, False):
        raise TypeError("expected True or False")
    return bool(value)


_NEEDS_QUOTES = re.compile(r'[,"\r\n]|^\s')


def _list(value: Any) -> list[str]:
    """A list is a line of CSV. A string is always one item, since a column's name may have a comma in it."""
    if isinstance(value, Mapping):
        texts = [f"{text(name)}={text(item)}" for name, item in value.items()]
    elif type(value).__name__ == "Series" and not all(isinstance(item, str) for item in value):
        raise TypeError("for a value in each row, add a column to the data and pass its name; otherwise pass a list")
    else:
        texts = [text(item) for item in _items(value)]
    cells = ['"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in texts]
    return [",".join(cells)] if cells else []


def _range(value: Any) -> str:
    return ":".join("" if end is None else text(end) for end in _items(value))


def _ranges(value: Any) -> list[str]:
    items = _items(value)
    return _list([_range(limits) for limits in (items if all(map(_is_many, items)) else [items])])


def _masses(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{text(target)}={_masses(masses)[0]}" for target, masses in value.items()]
    return _list(value) or ["none"]


def _seconds(value: Any) -> list[str]:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return [value if isinstance(value, str) else f"{value:.9f}s"]


_SPELLINGS: dict[str, Callable[[Any], list[str]]] = {
    "one": lambda value: [text(value)],
    "switch": lambda value: ["true"] if _truth(value) else [],
    "yes or no": lambda value: [value if isinstance(value, str) else "yes" if _truth(value) else "no"],
    "seconds": _seconds,
    "list": _list,
    "list or none": lambda value: _list(value) or ["none"],
    "repeated": lambda value: [text(item) for item in _items(value)],
    "range": lambda value: [_range(value)],
    "ranges": _ranges,
    "masses": _masses,
}

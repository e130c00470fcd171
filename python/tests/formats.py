"""One small table, and what `mixden inspect` must say of any file that holds it."""

import json
import subprocess
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

import pyarrow as pa

NOON = datetime(2024, 3, 15, 12, 0, 1)

# Each column has two values and a null, so its range or its levels give every cell.
TABLE = pa.table(
    {
        "count": [-7, 1200, None],
        "share": [0.1, 1 / 4, None],
        "money": pa.array([Decimal("-12.34"), Decimal("5.00"), None], pa.decimal128(10, 2)),
        "town": ['Zürich, "old"', "東京", None],
        "flag": [False, True, None],
        "day": [date(1969, 12, 31), date(2024, 2, 29), None],
        "local": [NOON, NOON + timedelta(hours=1), None],
        "instant": [NOON.replace(tzinfo=timezone.utc), NOON.replace(hour=13, tzinfo=timezone.utc), None],
        "wait": [timedelta(minutes=50), timedelta(days=2), None],
        "part": ["a b", "c/d", "c/d"],
    }
)

HOURS = ("time", 1, "2024-03-15T12:00:01Z", "2024-03-15T13:00:01Z")
READING: dict[str, tuple[object, ...]] = {
    "count": ("number", 1, -7, 1200),
    "share": ("number", 1, 0.1, 0.25),
    "money": ("number", 1, -12.34, 5),
    "town": ("category", 1, 'zürich, "old"', "東京"),
    "flag": ("category", 1, "false", "true"),
    "day": ("time", 1, "1969-12-31T00:00:00Z", "2024-02-29T00:00:00Z"),
    "local": HOURS,
    "instant": HOURS,
    "wait": ("number", 1, 3000, 172800),
    "part": ("category", 0, "a b", "c/d"),
}

# Text has no durations, and a workbook has no time zones either.
IN_TEXT = [name for name in READING if name != "wait"]
IN_WORKBOOK = [name for name in IN_TEXT if name != "instant"]


def command(*arguments: object) -> bytes:
    """Return the output of the mixden command that is on PATH."""
    done = subprocess.run(["mixden", *map(str, arguments)], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def reading_of(path: object) -> dict[str, tuple[object, ...]]:
    """Return how mixden reads a file, in the form of READING."""
    columns = json.loads(command("inspect", path, "--json"))["columns"]
    return {c["name"]: (c["type"], c["missing"], *_cells(c)) for c in columns if not c.get("row_names")}


def _cells(column: dict[str, Any]) -> list[object]:
    if "commonest" in column:
        return sorted(level.lower() for level in column["commonest"])  # writers differ over True and true
    return [column[key] for key in ("min", "max", "first", "last", "problem") if key in column]

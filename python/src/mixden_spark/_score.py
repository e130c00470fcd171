"""Pipes one partition's Arrow batches through `mixden predict`."""

import contextlib
import itertools
import queue
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import pyarrow as pa

from mixden._errors import MixdenError

from ._child import child, run


def result_schema(command: Sequence[str], schema: pa.Schema) -> pa.Schema:
    """Return the columns that the command adds, by asking it about no rows."""
    return pa.ipc.open_stream(run(command, schema.serialize().to_pybytes())).schema


def score(command: Sequence[str], batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield the rows of the batches, each with its answers beside it."""
    filled = (batch for batch in batches if batch.num_rows)
    if (first := next(filled, None)) is None:
        return
    feeder = _Feeder(first.schema, itertools.chain([first], filled))
    try:
        with child(command) as (stdin, stdout):
            feeder.start(stdin)
            yield from _beside(feeder.sent(), pa.ipc.open_stream(stdout))
    finally:
        # Spark may reuse this process, and its socket must have one reader by then.
        feeder.finish()


def _beside(sent: Iterator[pa.RecordBatch], answers: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Pair each batch with its answers, which come in one batch or several."""
    for batch in sent:
        done = 0
        while done < batch.num_rows:
            answer = next(answers, None)
            if answer is None or answer.num_rows > batch.num_rows - done:
                raise MixdenError("mixden did not answer each row once")
            rows = batch.slice(done, answer.num_rows)
            yield pa.RecordBatch.from_arrays(rows.columns + answer.columns, rows.schema.names + answer.schema.names)
            done += answer.num_rows


class _Feeder:
    """Writes batches to the child from a second thread, so that neither side waits for the other."""

    def __init__(self, schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> None:
        self._schema, self._batches = schema, batches
        # The pipe holds the thread back, so only a few batches ever wait here.
        self._sent: queue.SimpleQueue[pa.RecordBatch | None] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._failure: Exception | None = None

    def start(self, stdin: IO[bytes]) -> None:
        self._thread = threading.Thread(target=self._feed, args=(stdin,), daemon=True)
        self._thread.start()

    def sent(self) -> Iterator[pa.RecordBatch]:
        while (batch := self._sent.get()) is not None:
            yield batch

    def finish(self) -> None:
        """Wait for the thread, and raise any failure of Spark's to give it the batches."""
        if self._thread:
            self._thread.join()
        if self._failure:
            raise self._failure

    def _feed(self, stdin: IO[bytes]) -> None:
        try:
            writer = pa.ipc.new_stream(stdin, self._schema)
            for batch in self._batches:
                self._sent.put(batch)
                try:
                    writer.write_batch(batch)
                    stdin.flush()
                except (OSError, ValueError):  # the child is gone, and its status tells why
                    return
        except Exception as failure:
            self._failure = failure
        finally:
            self._sent.put(None)
            with contextlib.suppress(OSError):
                stdin.close()

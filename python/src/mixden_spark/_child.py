"""Runs the command as a child process."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from pyspark import TaskContext

from mixden._errors import MixdenError


@contextlib.contextmanager
def child(command: Sequence[str]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Give a command's standard input and output, then wait for it.

    Its failure is raised in place of any that it caused, such as a stream cut short.
    """
    environment = dict(os.environ)
    if task := TaskContext.get():
        environment["GOMAXPROCS"] = str(task.cpus())
    # A file can't fill up and block the child, as a pipe would.
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment)
        assert process.stdin and process.stdout
        try:
            yield process.stdin, process.stdout
            process.wait()
        except Exception:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=2)  # its output closes just before it exits
            if not process.returncode:
                raise
        finally:
            process.kill()
            process.wait()
            process.stdout.close()
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()
        log.seek(0)
        message = log.read().decode(errors="replace")
    if process.returncode < 0:
        raise MixdenError(f"{message}mixden was killed by signal {-process.returncode}")
    if process.returncode > 0:
        raise MixdenError(message.strip() or f"mixden ended with status {process.returncode}")
    sys.stderr.write(message)


def run(command: Sequence[str], given: bytes = b"") -> bytes:
    """Return the output of a command that reads all its input before it writes much."""
    with child(command) as (stdin, stdout):
        stdin.write(given)
        stdin.close()
        return stdout.read()


def produce(command: Sequence[str]) -> bytes:
    """Return the file that a command writes when given -o."""
    with tempfile.TemporaryDirectory(prefix="mixden-") as folder:
        output = Path(folder, "output")
        run([*command, "-o", str(output)])
        return output.read_bytes()

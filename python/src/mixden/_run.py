"""Runs the generated functions. There is one runner for each kind of result."""

from __future__ import annotations

import json
import pathlib
import subprocess
import sys
import tempfile
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from . import _frames, _restore
from ._binary import binary
from ._call import Call, warn
from ._errors import ArgumentError, Interrupted, MixdenError
from ._results import Report, Result
from ._saved import Saved
from ._types import Frame
from ._wording import reword

if TYPE_CHECKING:
    from ._model import Model, Plan

Values = dict[str, Any]


def table(command: str, values: Values) -> Frame:
    call = Call(command, values)
    is_arrow = not (values["output"] or values["format"] or values.get("mixture"))
    reply = call.run("--format=arrow") if is_arrow else call.run()
    if reply.text:
        print(reply.text, end="", file=sys.stderr)
    if values["output"]:
        return None
    if values.get("mixture"):
        return [json.loads(line) for line in reply.output.splitlines()]
    if not is_arrow:
        return bytes(reply.output)
    answers = _restore.counts(command, pa.ipc.open_stream(pa.py_buffer(reply.output)).read_all())
    if call.data is None:
        return _frames.for_a_path(answers)
    if command == "forecast" or values.get("over"):
        return call.data.like(_restore.labels(answers, call.data.arrow), same_rows=False)
    if values.get("keep") is not None and not values["keep_as_text"]:
        return call.data.with_kept(answers, values["keep"], answers["row"] if command == "sample" else None)
    return call.data.like(answers, same_rows=command != "sample")


def result(command: str, values: Values) -> Result:
    reply = Call(command, values).run("--json")
    content = pathlib.Path(values["output"]).expanduser().read_bytes() if values["output"] else reply.output
    return Result(json.loads(content), reply.text)


def report(command: str, values: Values) -> Report:
    with _folder() as folder:
        values["output"] = values["output"] or pathlib.Path(folder, "report.svg" if values["figure"] else "report.html")
        return Report(_produce(command, values))


def model(command: str, values: Values) -> Model:
    from ._model import Model  # which imports the generated functions, and so this module

    with _folder() as folder:
        values["output"] = values["output"] or pathlib.Path(folder, "model.mixden")
        try:
            fitted = Model(_produce(command, _with_plan_file(values, folder)))
        except KeyboardInterrupt:
            unfinished = pathlib.Path(folder, "model.interrupted.mixden")
            if unfinished.exists():
                raise Interrupted(Model(unfinished.read_bytes())) from None
            raise
    for note in fitted.notes:
        warn(note)
    return fitted


def plan(command: str, values: Values) -> Plan:
    from ._model import Plan

    with _folder() as folder:
        values["output"] = values["output"] or pathlib.Path(folder, "new.plan")
        return Plan(_produce(command, _with_plan_file(values, folder), "--plan-only"))


def foreground(command: str, values: Values) -> None:
    """Run a command that talks to people, in a process of its own, until it ends or Ctrl-C stops it."""
    with _folder() as folder:
        files = {name: _as_file(value, folder, name) for name, value in values.items()}
        line = [binary(), *Call(command, files).command_line()]
        with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as process:
            last = ""
            try:
                for last in process.stdout or ():  # a notebook doesn't show what a child writes
                    print(last, end="", flush=True)
            except BaseException:
                process.terminate()
                raise
    if process.returncode:
        message = last.removeprefix("mixden: ").partition(" (see 'mixden")[0].strip()
        raise (ArgumentError if process.returncode == 2 else MixdenError)(reword(message))


def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="mixden-")


def _produce(command: str, values: Values, *flags: str) -> bytes:
    Call(command, values).run(*flags)
    return pathlib.Path(values["output"]).expanduser().read_bytes()


def _with_plan_file(values: Values, folder: str) -> Values:
    return values | {"plan": _as_file(values["plan"], folder, "plan")} if "plan" in values else values


def _as_file(value: object, folder: str, name: str) -> object:
    if not isinstance(value, Saved):
        return value
    path = pathlib.Path(folder, name)
    path.write_bytes(bytes(value))
    return path

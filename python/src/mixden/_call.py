"""One call of a command."""

import inspect
import os
import warnings
from collections.abc import Mapping
from typing import Any

from . import _arguments, _child, _frames
from ._errors import ArgumentError, MixdenError, MixdenWarning
from ._flags import FORMS
from ._progress import ProgressLine
from ._saved import Saved
from ._wording import reword


class Call:
    """A command, with the values of a function's parameters as its arguments and flags."""

    def __init__(self, command: str, values: Mapping[str, Any], forms: Mapping[str, str] | None = None) -> None:
        self.values = {name: value for name, value in values.items() if value is not None}
        self.flags: list[str] = []
        self.arguments: list[str] = []
        self.attachments: dict[str, _child.Attachment] = {}
        self.data: _frames.Source | None = None
        """The first table among the arguments, unless that is a path."""
        self._command = command
        forms = forms or FORMS[command]
        for name, value in self.values.items():
            match forms[name]:
                case "word":
                    self.arguments.append(str(value))
                case "argument":
                    self._add_argument(name, value)
                case "file":
                    self.flags += _arguments.flags(name, "one", self._file(name, value))
                case form:
                    self.flags += _arguments.flags(name, form, value)

    def _add_argument(self, name: str, value: Any) -> None:
        if name == "parts":
            self.arguments += [self._file(f"part{i}", part) for i, part in enumerate(value)]
        elif _arguments.is_path(value):
            self.arguments.append(self._file(name, value))
            os.stat(self.arguments[-1])  # for Python's own FileNotFoundError
        elif isinstance(value, Saved):
            self.arguments.append(self._file(name if name in ("a", "b") else "model", value))
        else:
            self.data = self._source(value)
            self.arguments.append(self.attach("data", self.data.stream()))

    def _file(self, name: str, value: Any) -> str:
        if _arguments.is_path(value):
            return _arguments.path(value)
        if isinstance(value, Saved):
            return self.attach(name, bytes(value), value._key)
        return self.attach(name, self._source(value).stream())

    def _source(self, table: Any) -> _frames.Source:
        return _frames.source(table, self._wants_level)

    def _wants_level(self, name: str, holds_times: bool) -> bool:
        """A level of a pandas index becomes a column if it may be needed, but never an input unasked."""
        has_series_model = getattr(self.values.get("model"), "is_series", False)
        if self._command == "forecast" or "horizon" in self.values or has_series_model:
            return bool(name) or holds_times
        if self._command not in ("fit", "cv") or "from_" in self.values:
            return bool(name)  # a model passes over the columns that it doesn't use
        lists = [value if isinstance(value, list | tuple) else [value] for value in self.values.values()]
        return any(isinstance(word, str) and word == name for words in lists for word in words)

    def attach(self, name: str, content: Any, key: str = "") -> str:
        """Send bytes along, and return the path that stands for them."""
        path = f"<{name}>"
        self.attachments[path] = _child.Attachment(content, key)
        return path

    def command_line(self, *flags: str) -> list[str]:
        return [self._command, *self.flags, *flags, "--", *self.arguments]

    def run(self, *flags: str) -> _child.Reply:
        """Run the command with some more flags. Its notes become warnings, and its error an exception."""
        if self._command in ("fit", "cv") and not self.values.get("quiet") and ProgressLine.is_wanted():
            line = ProgressLine()
            try:
                reply = _child.run(self.command_line(*flags), self.attachments, line.show)
            finally:
                line.wipe()
        else:
            reply = _child.run(self.command_line(*flags), self.attachments)
        for note in reply.notes:
            warn(note)
        if reply.error is not None:
            raise (ArgumentError if reply.wrong else MixdenError)(reword(reply.error))
        reply.text = reply.text and reword(reply.text)
        return reply


def warn(note: str) -> None:
    """Warn in the name of the nearest caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(reword(note), MixdenWarning, stacklevel=level)

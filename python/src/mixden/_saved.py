"""What a model, a plan and a report have in common."""

import hashlib
from functools import cached_property
from typing import Any

from . import _arguments, _child
from ._errors import MixdenError
from ._types import Path


class Saved:
    """The content of a file that the program wrote. It never changes, so threads can share it."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    def __bytes__(self) -> bytes:
        return self._content

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._content,)

    @cached_property
    def _key(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    def save(self, path: Path) -> None:
        """Write the file. If that fails, any earlier one is left whole."""
        reply = _child.run(["save", "<file>", _arguments.path(path)], {"<file>": _child.Attachment(self._content)})
        if reply.error is not None:
            raise MixdenError(reply.error)

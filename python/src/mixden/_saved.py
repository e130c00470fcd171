"""What a model, a plan and a report have in common."""

import hashlib
import os
import secrets
import shutil
from functools import cached_property
from typing import Any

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
        path = os.path.realpath(path)
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            with open(path, "wb") as file:
                file.write(self._content)
            return
        unfinished = f"{path}.{secrets.token_hex(4)}.tmp"
        try:
            with open(unfinished, "xb") as file:
                if os.path.exists(path):
                    shutil.copymode(path, unfinished)
                file.write(self._content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(unfinished, path)
        except BaseException:
            if os.path.exists(unfinished):
                os.remove(unfinished)
            raise

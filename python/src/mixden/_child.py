"""The processes that run commands. The Go package internal/bridge describes what is said to them."""

import atexit
import contextlib
import io
import json
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from ._binary import binary
from ._errors import MixdenError

_FRAME = struct.Struct("<cI")
_MODELS_KEPT = 16
_ONE_WRITE = 1 << 16  # bytes; a smaller request is joined, so that the child wakes once
_SECONDS_TO_STOP = 2
_SECONDS_TO_SAVE_A_FIT = 30


@dataclass
class Attachment:
    """Bytes that stand in for a file. Those with a key stay loaded in the child."""

    content: Any
    key: str = ""


@dataclass
class Reply:
    output: bytearray = field(default_factory=bytearray)
    text: str = ""
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    wrong: bool = False
    """Whether the error is in the arguments."""


Watcher = Callable[[float, str], None]


class Child:
    """A process, which runs one command at a time, and ends when its input is closed."""

    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (unlike a pipe, it can't fill up)
        # In a group of its own, it doesn't get the Ctrl-C that is meant for other work.
        self._process = subprocess.Popen(
            [binary(), "bridge"],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=tempfile.gettempdir(),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.requests = cast(io.FileIO, self._process.stdin)
        self._replies = io.BufferedReader(cast(io.FileIO, self._process.stdout), 1 << 16)
        self._kept: dict[str, None] = {}  # the keys that it holds, from the least lately used
        _children.add(self)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, args: Sequence[str], attachments: Mapping[str, Attachment], watch: Watcher | None) -> Reply:
        try:
            self._send(args, attachments)
        except OSError:
            raise self._crash() from None
        return self._receive(watch)

    def _send(self, args: Sequence[str], attachments: Mapping[str, Attachment]) -> None:
        headers, contents = [], []
        for name, attachment in attachments.items():
            content = memoryview(b"" if attachment.key in self._kept else attachment.content)
            headers.append({"name": name, "key": attachment.key, "size": content.nbytes})
            contents.append(content)
            if attachment.key:
                self._kept.pop(attachment.key, None)
                self._kept[attachment.key] = None
        forget = list(self._kept)[: -max(_MODELS_KEPT, len(attachments))]
        for key in forget:
            del self._kept[key]
        request = json.dumps({"args": args, "attachments": headers, "forget": forget}) + "\n"
        parts = [memoryview(request.encode()), *contents]
        if sum(part.nbytes for part in parts) <= _ONE_WRITE:
            parts = [memoryview(b"".join(parts))]
        for part in parts:
            while part.nbytes:
                part = part[self.requests.write(part) :]

    def _receive(self, watch: Watcher | None) -> Reply:
        reply = Reply()
        while True:
            kind, size = _FRAME.unpack(self._read(_FRAME.size))
            content = self._read(size)
            match kind:
                case b"o":
                    reply.output += content
                case b"t":
                    reply.text += content.decode(errors="replace")
                case b"n":
                    reply.notes.append(content.decode(errors="replace"))
                case b"p":
                    done, _, description = content.decode(errors="replace").partition(" ")
                    if watch:
                        watch(float(done), description)
                case b"d":
                    return reply
                case _:
                    reply.error = content.decode(errors="replace")
                    reply.wrong = kind == b"w"
                    return reply

    def _read(self, size: int) -> bytes:
        content = self._replies.read(size)
        if len(content) < size:
            raise self._crash()
        return content

    def _crash(self) -> MixdenError:
        status = self._process.wait()
        self._log.seek(0)
        said = self._log.read(2000).decode(errors="replace").strip()
        if status < 0:
            return MixdenError(f"mixden was killed by signal {-status}, perhaps for lack of memory. {said}".strip())
        return MixdenError(f"mixden ended with status {status}. {said}".strip())

    def close(self, seconds: float = _SECONDS_TO_STOP) -> None:
        """Stop any command, and let it save or remove what it has. A second Ctrl-C doesn't wait for that."""
        _children.discard(self)
        try:
            self.requests.close()
            self._replies.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)
        finally:
            self._process.kill()
            self._process.wait()
            self._log.close()


# Each operation on these is atomic, so threads need no lock.
_children: set[Child] = set()
_idle: list[Child] = []
_inherited: list[Child] = []


def run(args: Sequence[str], attachments: Mapping[str, Attachment], watch: Watcher | None = None) -> Reply:
    """Run a command in a child that is idle, or in a new one."""
    child = _take()
    try:
        reply = child.run(args, attachments, watch)
    except BaseException:  # the pipes may be in the middle of a message
        child.close(_SECONDS_TO_SAVE_A_FIT if args[0] == "fit" else _SECONDS_TO_STOP)
        raise
    _idle.append(child)
    return reply


def _take() -> Child:
    while True:
        try:
            child = _idle.pop()
        except IndexError:
            return Child()
        if child.is_alive():
            return child
        child.close()


@atexit.register
def _close_idle() -> None:
    """A child that a daemon thread still uses sees its input close as this process ends."""
    while _idle:
        _idle.pop().close()


def _disown() -> None:
    """After a fork, leave the children to the process that started them."""
    for child in _children:
        child.requests.close()
        _inherited.append(child)  # never collected, as that would warn that it still runs
    _children.clear()
    _idle.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)

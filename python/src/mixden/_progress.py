"""Shows how a fit goes."""

import sys
import threading
import time


class ProgressLine:
    """A line on standard error that is rewritten in place, in a terminal or a notebook."""

    _BAR = 24
    _PATIENCE = 0.5  # seconds; a fit that is over sooner shows nothing

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._width = 0

    @staticmethod
    def is_wanted() -> bool:
        """Fits on other threads would fight over the line."""
        is_seen = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        return is_seen and threading.current_thread() is threading.main_thread()

    def show(self, done: float, description: str) -> None:
        seconds = time.monotonic() - self._started
        if seconds >= self._PATIENCE:
            bar = "#" * int(done * self._BAR)
            self._write(f"{done:4.0%} |{bar:{self._BAR}}| {seconds:.0f} s, {description}")

    def wipe(self) -> None:
        if self._width:
            self._write("")
            self._width = 0
            self._write("")

    def _write(self, line: str) -> None:
        print("\r" + line.ljust(self._width), end="", file=sys.stderr, flush=True)
        self._width = len(line)

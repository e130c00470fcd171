"""Results that a notebook shows."""

import html
from collections.abc import Mapping
from typing import Any

from ._saved import Saved


class Result(dict[str, Any]):
    """What a command's --json writes, as a dict. It shows as the command's text."""

    def __init__(self, content: Mapping[str, Any], text: str) -> None:
        super().__init__(content)
        self.text = text.rstrip()

    def __repr__(self) -> str:
        return self.text


class Report(Saved):
    """A page of HTML, or one figure as SVG or PNG. A notebook shows it, and save writes it to a file."""

    def __repr__(self) -> str:
        return f"<mixden.Report of {len(self._content):,} bytes; show it in a notebook, or save it>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str | bytes]:
        if self._content.startswith(b"\x89PNG"):
            return {"image/png": self._content}
        text = self._content.decode()
        if not text.lstrip().lower().startswith("<!doctype html"):
            return {"image/svg+xml": text}
        # A frame keeps the page's style and script apart from the notebook's.
        style = "width: 100%; height: 80vh; border: 0"
        frame = f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(text)}"></iframe>'
        return {"text/html": frame}

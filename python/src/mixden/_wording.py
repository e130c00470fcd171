"""Puts the program's messages in Python's terms."""

import re

from ._flags import CHOICES, FORMS, FUNCTIONS

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_PARTS = re.compile(
    rf"""invalid\ argument\ (?P<refused>{_QUOTED})\ for\ "(?:-\w,\ )?--(?P<by>[a-z0-9-]+)"\ flag
    | {_QUOTED}  # a user's text stays as it is
    | (?<![\w-])--(?P<flag>[a-z][a-z0-9-]*)(?:(?P<gap>[ =])(?P<value>{_QUOTED}|-?\w+(?:[.,/-]\w+)*))?
    | <(?P<attachment>[a-z0-9_]+)>(?::\ row\ (?P<row>\d+))?
    | \bmixden\ (?P<command>{"|".join(FUNCTIONS)})\b""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")
_FORM_OF = {keyword: form for forms in FORMS.values() for keyword, form in forms.items()}


def reword(message: str) -> str:
    """Name keywords in the place of flags, and count a frame's rows from 0."""
    return _PARTS.sub(_reword_part, message)


def _reword_part(part: re.Match[str]) -> str:
    if part["by"]:
        return f"{_keyword(part['by'])} can't be {_literal(part['refused'].strip(chr(34)))}"
    if part["flag"]:
        return _reword_flag(_keyword(part["flag"]), part["gap"] or "", part["value"] or "")
    if part["row"]:
        return f"{part['attachment']}[{int(part['row']) - 1}]"
    if part["command"]:
        return "mixden." + FUNCTIONS[part["command"]]
    return part["attachment"] or part[0]


def _keyword(flag: str) -> str:
    return flag + "_" if flag + "_" in _FORM_OF else flag.replace("-", "_")


def _literal(text: str) -> str:
    return text if _NUMBER.fullmatch(text) or text.startswith('"') else f'"{text}"'


def _reword_flag(keyword: str, gap: str, following: str) -> str:
    """The word that follows a flag may be its value, or the rest of the sentence."""
    form = _FORM_OF.get(keyword)
    if form == "switch":
        return f"{keyword}=True{gap}{following}"
    if form == "yes or no" and following in ("yes", "no"):
        return f"{keyword}={following == 'yes'}"
    if following == "none" and form in ("list or none", "masses"):
        return f"{keyword}=[]"
    if following in ("inf", "-inf"):
        return f"{keyword}={following.replace('inf', 'math.inf')}"
    is_value = gap == "=" or following[:1] in tuple('"-0123456789') or following in CHOICES.get(keyword, ())
    return f"{keyword}={_literal(following)}" if is_value else f"{keyword}={gap}{following}"

"""Quarto's and knitr's options, by which an author hides a cell's code or its output."""

import re
from typing import Final, NamedTuple

_LINE: Final = re.compile(r"(?m)^(?:#|//)\|.*\n?")
_OFF: Final = re.compile(
    r"\b(echo|include|output)\s*[:=]\s*(false|no|f|true|yes|t)\b", re.IGNORECASE
)


class Shown(NamedTuple):
    """`code` is without its options, and is empty if it is hidden."""

    code: str
    output: bool


def shown_of(code: str, *defaults: str) -> Shown:
    """`defaults` are texts with options in them, of which the later win."""
    written = " ".join((*defaults, *_LINE.findall(code)))
    on = {key.lower(): value[0] in "tTyY" for key, value in _OFF.findall(written)}
    included = on.get("include", True)
    visible = _LINE.sub("", code).strip("\n") if included and on.get("echo", True) else ""
    return Shown(visible, included and on.get("output", True))

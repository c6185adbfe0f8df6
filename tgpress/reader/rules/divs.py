"""`:::` divs, as Pandoc, Quarto, VitePress and MyST write them; and `///` blocks."""

import re
from typing import Final

from markdown_it.rules_block import StateBlock

from tgpress.reader.rules.attributes import parse_attributes
from tgpress.reader.scanning import env_of, line_of, push_title

_FENCE: Final = re.compile(r"(?::{3,}+|/{3,}+)\s*+(?:\{([^{}]*+)\}|([a-zA-Z][\w-]*+))?(.*)")
# Quarto knows a theorem by the start of its id.
THEOREMS: Final = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
}
_LAYOUT: Final = re.compile(
    r"columns?|column-.*|panel-.*|cell.*|center|grid|g-col.*|content-visible|"
)


def div(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    fence = _FENCE.fullmatch(line_of(state, start))
    if not fence:
        return False
    env = env_of(state)
    braces, word, title = fence[1], fence[2], fence[3].strip(" \t:|")
    closes = braces is None and word is None
    # Three slashes also start a comment in code that nobody fenced.
    is_code = fence[0][0] == "/" and title and "|" not in fence[3]
    if is_code or (closes and (title or not env.open_divs)):
        return False
    if silent:
        return True
    state.line = start + 1
    env.open_divs += -1 if closes else 1
    if closes:
        state.push("div_end", "", 0)
        return True
    attributes = parse_attributes(braces or "")
    classes = attributes.get("class", "").split() or [word or re.sub(r".*[#=].*", "", braces or "")]
    named = THEOREMS.get(attributes.get("id", "").partition("-")[0])
    kind = named or classes[0].strip().removeprefix("callout-").removeprefix("prf:")
    token = state.push("div_start", "", 0)
    token.attrs = {
        "kind": "" if _LAYOUT.fullmatch(kind) else kind,
        "fold": {"true": "-", "false": "+"}.get(attributes.get("collapse", ""), ""),
        "id": attributes.get("id", ""),
    }
    if kind in ("details", "dropdown", "spoiler"):
        token.attrs |= {"kind": "", "fold": "-"}
    if {"hidden", "content-hidden"} & {*classes} and "when-format" not in attributes:
        token.attrs["hidden"] = ""
    title = re.sub(r"^\[(.*)\]$", r"\1", title)
    push_title(state, attributes.get("title") or attributes.get("name") or title, start)
    return True

"""Marks of footnotes, `[^1]` and `^[in place]`, and Quarto's `@eq-line` and `@fig-plot`."""

import re
from typing import Final

from markdown_it import helpers
from markdown_it.rules_inline import StateInline

from tgpress.reader.rules.divs import THEOREMS
from tgpress.reader.scanning import BRACKET, emit, env_of

_MARK: Final = re.compile(r"\[\^([^\s\[\]]{1,100}+)\]")
_KINDS: Final = {"fig": "Figure", "tbl": "Table", "sec": "Section"} | {
    prefix: kind.capitalize() for prefix, kind in THEOREMS.items()
}
_CROSS: Final = re.compile(rf"(?<!\w)@(({'|'.join(_KINDS)})-[\w-]*\w)")
_EQUATION: Final = re.compile(r"(?<!\w)@(eq[-:][\w:-]*\w)|\[-?@(eq[-:][\w:-]*\w)\]")


def footnote_mark(state: StateInline, silent: bool) -> bool:
    found = _MARK.match(state.src, state.pos, state.posMax)
    return bool(found and emit(state, silent, "note_mark", found.end(), found[1]))


def inline_footnote(state: StateInline, silent: bool) -> bool:
    at = state.pos
    if silent or not state.src.startswith("^[", at):
        return False
    if not env_of(state).lookahead(state.src).find(BRACKET, at, state.posMax):
        return False
    end = helpers.parseLinkLabel(state, at + 1)
    # x^[2] is a power, and ^[words](address) a link.
    if end < 0 or " " not in state.src[at:end] or state.src[end + 1 : end + 2] == "(":
        return False
    limit, state.pos, state.posMax = state.posMax, at + 2, end
    state.push("note_open", "d-footnote", 1)
    state.md.inline.tokenize(state)
    state.push("note_close", "d-footnote", -1)
    state.pos, state.posMax = end + 1, limit
    return True


def equation_reference(state: StateInline, silent: bool) -> bool:
    found = _EQUATION.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    tex = f"\\eqref{{{found[1] or found[2]}}}"
    return emit(state, silent, "math_code", found.end(), tex, inner=state.pos)


def cross_reference(state: StateInline, silent: bool) -> bool:
    """Only equations are numbered, so the link to a figure reads just "Figure"."""
    found = _CROSS.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    return emit(state, silent, "wiki_link", found.end(), f"#{found[1]}", words=_KINDS[found[2]])

"""`==marked==` text."""

from typing import Final

from markdown_it.rules_inline.state_inline import Delimiter, StateInline

_MARKER: Final = ord("=")


def mark(state: StateInline, silent: bool) -> bool:
    at = state.pos
    if silent or not state.src.startswith("==", at):
        return False
    run = state.scanDelims(at, True)
    state.push("text", "", 0).content = "=" * run.length
    state.pos += run.length
    # a==b is a comparison.
    between_words = state.src[at - 1 : at].isalnum() and state.src[at + 2 : at + 3].isalnum()
    if run.length == 2 and not between_words:
        token = len(state.tokens) - 1
        state.delimiters.append(Delimiter(_MARKER, 0, token, -1, run.can_open, run.can_close))
    return True


def pair_marks(state: StateInline) -> None:
    nested = (meta["delimiters"] for meta in state.tokens_meta if meta)
    for delimiters in (state.delimiters, *nested):
        for opener in delimiters:
            if opener.marker == _MARKER and opener.end >= 0:
                first, last = state.tokens[opener.token], state.tokens[delimiters[opener.end].token]
                first.type, first.tag, first.nesting = "mark_open", "mark", 1
                last.type, last.tag, last.nesting = "mark_close", "mark", -1

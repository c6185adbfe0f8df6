"""Attribute lists, `{#id .class key=value}`. Only an id changes the page."""

import re
from typing import Final

from markdown_it.rules_inline import StateInline

from tgpress.reader.scanning import emit, env_of

_VALUE: Final = r"""(?:"[^"\n]*+"|'[^'\n]*+'|[^\s"'{}]++)"""
_ITEM: Final = re.compile(rf"([#.])([^\W\d][\w:.-]*+)|([a-zA-Z][\w-]*+)=({_VALUE})")
_ITEMS: Final = rf"(?:\s*+(?:[#.][^\W\d][\w:.-]*+|[a-zA-Z][\w-]*+={_VALUE})){{1,30}}"
_LIST: Final = re.compile(rf"\{{(?::?{_ITEMS}|:\s*(?:no_)?toc)\s*\}}")
_OF_HEADING: Final = re.compile(rf"(?<!\S)\{{(?::?{_ITEMS}|-)\s*\}}$")
_SPAN: Final = re.compile(rf"\[([^\[\]\n]*+)\](?=\{{\s*[#.]|\{{{_ITEMS}\s*\}})")
# Obsidian's name for a paragraph.
_BLOCK_ID: Final = re.compile(r"(?<!\S)\^[a-zA-Z0-9][a-zA-Z0-9-]{2,}$")


def parse_attributes(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for sign, name, key, value in _ITEM.findall(text):
        if sign == ".":
            found["class"] = f"{found.get('class', '')} {name}".strip()
        else:
            found[key or "id"] = name or value.strip("\"'")
    return found


def split_heading(content: str) -> tuple[str, str]:
    """A heading's words and its id."""
    found = content.endswith("}") and _OF_HEADING.search(content)
    if not found or content.count("$", 0, found.start()) % 2:
        return content, ""
    words = re.sub(r"\s#+$", "", content[: found.start()].rstrip())
    return words, parse_attributes(found[0]).get("id", "")


def attribute_list(state: StateInline, silent: bool) -> bool:
    at = state.pos
    found = _LIST.match(state.src, at, state.posMax)
    if not found:
        return False
    attached = at > 0 and state.src[at - 1] in ")]`*"
    marked = found[0].lstrip("{ ")[0] in "#."
    at_end = marked and env_of(state).lookahead(state.src).ends_line(found.end())
    # A set such as {x=1} in a sentence is text.
    if not (attached or at_end or found[0].startswith("{:")):
        return False
    if "toc" in found[0][:6]:
        return emit(state, silent, "toc", found.end(), "")
    return emit(state, silent, "anchor", found.end(), parse_attributes(found[0]).get("id", ""))


def bracketed_span(state: StateInline, silent: bool) -> bool:
    """Pandoc's `[words]{.class}`."""
    found = _SPAN.match(state.src, state.pos, state.posMax)
    if not found or not _LIST.match(state.src, found.end(), state.posMax):
        return False
    if not silent:
        limit, state.pos, state.posMax = state.posMax, found.start(1), found.end(1)
        state.md.inline.tokenize(state)
        state.posMax = limit
    state.pos = found.end()
    return True


def block_id(state: StateInline, silent: bool) -> bool:
    found = _BLOCK_ID.match(state.src, state.pos)
    if not found or found.end() > state.posMax:
        return False
    return emit(state, silent, "anchor", found.end(), found[0])

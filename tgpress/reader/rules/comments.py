"""`<!-- HTML -->` and `%% Obsidian %%` comments, which are private."""

import re
from typing import Final

from tgpress.reader.scanning import Lookahead, Span

_HTML_END: Final = re.compile("--!?>")
_PERCENTS: Final = re.compile("%%")
_BLANK_LINE: Final = re.compile(r"\n[ \t>]*+\n")


def html_comment_span(look: Lookahead, at: int, limit: int) -> Span | None:
    if not look.text.startswith("<!--", at):
        return None
    if closer := look.find(_HTML_END, at + 2, limit):
        return Span("comment", at, at, closer.end())
    return Span("comment_unclosed", at, at + 4, limit) if look.starts_line(at) else None


def obsidian_comment_span(look: Lookahead, at: int, limit: int) -> Span | None:
    text = look.text
    if not text.startswith("%%", at) or text[at - 1 : at].isdigit():
        return None
    alone = look.starts_line(at) and look.ends_line(at + 2)
    closer = look.find(_PERCENTS, at + 2, limit)
    if not closer:
        return Span("comment_unclosed", at, at + 2, limit) if alone else None
    # Two stray signs paragraphs apart, as in %%time or a %% b, must not hide what is between.
    if look.find(_BLANK_LINE, at, closer.start()) and not (
        look.ends_line(at + 2)
        or look.ends_line(closer.end())
        or (look.starts_line(at) and text[at + 2] == " ")
    ):
        return None
    return Span("comment", at, at, closer.end())

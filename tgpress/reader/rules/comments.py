"""Comments, which are private. One whose end is in doubt is an error, and stays hidden."""

import re
from typing import Final

from tgpress.reader.scanning import BLANK_LINE, Lookahead, Span

_HTML_END: Final = re.compile("--!?>")
_PERCENTS: Final = re.compile("%%")
# kramdown's, MDX's and Jinja's.
_BRACED: Final = {
    "{::comment}": re.compile(r"\{:/(?:comment)?\}"),
    "{/*": re.compile(r"\*/\}"),
    "{# ": re.compile(r"#\}"),
}
_FENCE: Final = re.compile("```")


def html_comment_span(look: Lookahead, at: int, limit: int) -> Span | None:
    if not look.text.startswith("<!--", at):
        return None
    if closer := look.find(_HTML_END, at + 2, limit):
        return Span("comment", at, at, closer.end())
    return Span("comment_unclosed", at, at + 4, limit)


def braced_comment_span(look: Lookahead, at: int, limit: int) -> Span | None:
    for opener, end in _BRACED.items():
        if look.text.startswith(opener, at) and (closer := look.find(end, at + 2, limit)):
            return Span("comment", at, at, closer.end())
    return None


def obsidian_comment_span(look: Lookahead, at: int, limit: int) -> Span | None:
    text = look.text
    if not text.startswith("%%", at):
        return None
    after_digit = text[at - 1 : at].isdigit()
    closer = look.find(_PERCENTS, at + 2, limit)
    if not closer:
        opens_block = look.ends_line(at + 2) and not after_digit
        return Span("comment_unclosed", at, at + 2, limit) if opens_block else None
    if after_digit and text[closer.start() - 1].isdigit():
        return None  # From 5%% to 10%%.
    is_plain = not look.find(BLANK_LINE, at, closer.start()) or (
        not after_digit
        and (
            look.ends_line(at + 2)
            or look.ends_line(closer.end())
            or (look.starts_line(at) and text[at + 2] == " ")
        )
    )
    if is_plain:
        return Span("comment", at, at, closer.end())
    # Paragraphs apart, they may be a comment or two remainders in R. %%time is neither.
    if text[at + 2] != " " or after_digit or look.find(_FENCE, at, closer.start()):
        return None
    return Span("comment_unclosed", at, at + 2, closer.end())

"""Formulas, in every spelling that people use, told apart from prices and escaped brackets."""

import re
from typing import Final

from tgpress.reader.scanning import BLANK_LINE, Lookahead, Span

_UNESCAPED: Final = r"(?<!\\)(?:\\\\)*+"
_DOLLAR: Final = re.compile(_UNESCAPED + r"\$")
_DOLLARS: Final = re.compile(_UNESCAPED + r"\$\$(?!\$[^$])")
_BACKTICK_END: Final = re.compile(r"`\$")
_CLOSERS: Final = {
    "\\(": re.compile(_UNESCAPED + r"\\\)"),
    "\\[": re.compile(_UNESCAPED + r"\\\]"),
    "\\\\(": re.compile(r"\\\\\)"),
    "\\\\[": re.compile(r"\\\\\]"),
}
_OPENERS: Final = {opener: re.compile(r"(?<!\\)" + re.escape(opener)) for opener in _CLOSERS}
_OPENER: Final = re.compile(r"\\\\?[(\[]")
_BEGIN: Final = re.compile(r"\\begin\s*\{([a-zA-Z]+\*?)\}")
_ANY_END: Final = re.compile(r"\\end\s*\{")
_REFERENCE: Final = re.compile(r"\\(?:eq|c|C|auto)?ref\{[^{}\n]{1,200}\}")
_DEFINITION: Final = re.compile(
    r"\\(?:(?:(?:re)?newcommand|DeclareMathOperator)\*?\s*[{\\]|def\\).*\}"
)

# After a blank line, any of these shows that the formula before it was never closed.
_PROSE_LINE: Final = re.compile(
    r"(?m)^[ \t>]*+(?:```|~~~|#{1,6} |[^\\\n%{]{0,200}?\b(?:[^\W\d_]{2,}+,? ){3}[^\W\d_]{2})"
)
_TWO_WORDS: Final = re.compile(r"(?<![\w\\{])[^\W\d_]{2,}+,? +[^\W\d_]{2,}+(?![\w(\[])")
_LONE_WORD: Final = re.compile(r"(?<!\S)[^\W\d_]{2,}+[,.]?(?!\S)")
# Unlike the dx of $2 dx$, or the log of $2 log n$.
_AFTER_PRICE: Final = re.compile(
    r"[.,] [^\W\d_]{2}|[ (](?!log|mod|sin|cos|exp|max|min|gcd|xor)[^\W\d_]{3,} "
)
_COMMAND: Final = re.compile(r"\$\\[a-zA-Z]{2}")
_OPERATOR: Final = re.compile(r"[=+^_<>\\*|]")
_TEX: Final = re.compile(r"\\[a-zA-Z]|[=^]|(?<!\\)_|\s[+<>]\s")
# No real formula's environments or `\text{$…$}` are sought further than this.
_REACH: Final = 40_000


def dollar_span(look: Lookahead, at: int, limit: int) -> Span | None:
    text = look.text
    if text.startswith("$$", at):
        return _double_dollars(look, at, limit)
    if text.startswith("$`", at) and (closer := look.find(_BACKTICK_END, at + 2, limit)):
        if "`" not in text[at + 2 : closer.start()][:_REACH]:
            return Span("math_code", at + 2, closer.start(), closer.end())
        return None
    closer = look.find(_DOLLAR, at + 1, limit)
    if not closer:
        return Span("lone_dollar", at, at + 1, at + 1) if _COMMAND.match(text, at) else None
    end = closer.end()
    tex = text[at + 1 : end - 1]
    if "\\text" in tex or "box" in tex:
        end = _past_nested_dollars(text, at, end, limit)
        tex = text[at + 1 : end - 1]
    if _is_formula(tex, text[at - 1 : at], text[end : end + 1]):
        return Span("math_inline", at + 1, end - 1, end)
    return None


def backslash_span(look: Lookahead, at: int, limit: int) -> Span | None:
    text = look.text
    if opener := _OPENER.match(text, at):
        return _brackets(look, opener, limit)
    if begin := _BEGIN.match(text, at):
        return _environment(look, begin, limit)
    bare = _REFERENCE.match(text, at, limit)
    if bare or (look.starts_line(at) and (bare := _DEFINITION.match(text, at, limit))):
        return Span("math_inline", at, bare.end(), bare.end())
    return None


def _is_formula(tex: str, before: str, after: str) -> bool:
    if not tex.strip() or "`" in tex or ("\n" in tex and BLANK_LINE.search(tex)):
        return False
    loose_start, loose_end = tex[0].isspace(), tex[-1].isspace()
    if after.isdigit() and (loose_end or tex[0].isdigit()):
        return False  # $5-$10
    if before.isalpha() and tex[0].isdigit() and " " in tex and not _OPERATOR.search(tex):
        return False  # CA$10, 5$
    if before.isdigit() and (loose_start or tex[0] in ",.;:)/-–") and "\\" not in tex:
        return False  # 5$, 10$
    lopsided = loose_end and not loose_start and (tex[0].isdigit() or "\\" not in tex)
    if (after.isalnum() or after == "\\") and (tex[-1] in "/:(" or lopsided):
        return False  # The second dollar opens something: $HOME/$USER, $5 for $n$.
    if "\\" in tex or not (loose_start or loose_end or tex[0].isdigit() or after.isalpha()):
        return True
    if _TWO_WORDS.search(tex):
        return False
    if len(tex.split()) < 2 or _OPERATOR.search(tex):
        return True
    return not (_LONE_WORD if loose_start or loose_end else _AFTER_PRICE).search(tex)


def _past_nested_dollars(text: str, at: int, end: int, limit: int) -> int:
    """Where `$a \\text{ if $b$}$` ends: at the first dollar outside braces."""
    depth = 0
    for token in re.compile(r"\\.|[{}$]").finditer(text, at + 1, min(limit, end + 500)):
        if token[0] == "$" and depth <= 0:
            return token.end()
        depth += (token[0] == "{") - (token[0] == "}")
    return end


def _double_dollars(look: Lookahead, at: int, limit: int) -> Span | None:
    text = look.text
    if text.startswith("$$$", at):
        return None
    closer = look.find(_DOLLARS, at + 2, limit)
    if closer and not _runs_into_prose(look, at, closer):
        end = closer.end()
        tex = text[at + 2 : end - 2]
        is_prose = text[at + 2] in " ,.)" and _TWO_WORDS.search(tex) and not _OPERATOR.search(tex)
        if look.starts_line(at) or not is_prose:
            return Span("math_dollars", at + 2, end - 2, end)
    if look.starts_line(at) or _TEX.search(text[at : at + 80].partition("\n")[0]):
        return Span("math_unclosed", at, at + 2, at + 2)
    return Span("text", at, at + 2, at + 2)


def _runs_into_prose(look: Lookahead, at: int, closer: re.Match[str]) -> bool:
    """Whether `closer` belongs to a later formula. A formula may hold blank lines, but not text."""
    blank = look.find(BLANK_LINE, at, closer.start() + 1)
    if not blank:
        return False
    if look.find(_PROSE_LINE, blank.end(), closer.start()):
        return True
    if look.text[at] != "$":
        return False
    before = look.text[max(closer.start() - 80, 0) : closer.start()].rstrip(" \t>")
    after = look.text[closer.end() : closer.end() + 80].lstrip(" \t")
    opens_block = before.endswith("\n") and before[:-1].rstrip(" \t>").endswith("\n")
    # What stands last before an opener is a sentence; before a closer, it is TeX.
    is_tex = bool(re.search(r"[\\=^_+}]", before.rstrip(" \t>\n").rpartition("\n")[2]))
    return (
        opens_block and not is_tex and after[:1] != "" and not re.match(r"\n[ \t>]*(\n|$)", after)
    )


def _brackets(look: Lookahead, opener: re.Match[str], limit: int) -> Span | None:
    text, at, start = look.text, opener.start(), opener.end()
    closer = look.find(_CLOSERS[opener[0]], start, limit)
    display = opener[0].endswith("[")
    if (
        not closer
        or look.find(_OPENERS[opener[0]], start, closer.start() if not display else start + 1)
        or _runs_into_prose(look, at, closer)
    ):
        alone = display and look.starts_line(at) and look.ends_line(start)
        return Span("math_unclosed", at, start, start) if alone else None
    end = closer.end()
    inner_end = end - len(opener[0])
    if inner_end - start > _REACH and not look.starts_line(at):
        return None
    tex = text[start:inner_end]
    has_tex = bool(_TEX.search(tex))
    if not tex.strip() or (not has_tex and _TWO_WORDS.search(tex)):
        return None
    if display:
        padded = tex[0].isspace() and tex[-1].isspace()
        alone = look.starts_line(at) and look.ends_line(end) and not tex.isdigit()
        is_index = text[at - 1 : at].isalnum() and "\\" not in tex
        if not (alone or padded or has_tex) or is_index:
            return None
    doubled = "_doubled" if len(opener[0]) == 3 else ""
    return Span(f"math_{'display' if display else 'inline'}{doubled}", start, inner_end, end)


def _environment(look: Lookahead, begin: re.Match[str], limit: int) -> Span | None:
    at, depth = begin.start(), 0
    name = re.escape(begin[1])
    if look.find(_ANY_END, at, limit) and look.find(
        re.compile(rf"\\end\s*\{{{name}\}}"), at, limit
    ):
        edges = re.compile(rf"\\(begin|end)\s*\{{{name}\}}")
        for edge in edges.finditer(look.text, at, min(limit, at + _REACH)):
            depth += 1 if edge[1] == "begin" else -1
            if depth > 8 or (depth == 0 and _runs_into_prose(look, at, edge)):
                break
            if depth == 0:
                return Span("math_display", at, edge.end(), edge.end())
    return Span("math_unclosed", at, begin.end(), begin.end()) if look.starts_line(at) else None
